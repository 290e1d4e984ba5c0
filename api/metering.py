"""What the tenant has used."""

from whilom.connection import Viewpoint
from whilom.engine import times, usage
from whilom.engine.times import Time
from whilom.engine.usage import Usage


class Metering(Viewpoint):
    def usage(self, month: Time | None = None) -> Usage:
        """The whole tenant's usage in a month such as "2024-06", by default this one. It reads every record."""
        time = None if month is None else times.instant(month, "month")
        self._connection.meter.waiting.flush()
        tenant = self._caller.tenant
        return self._read("usage", lambda tx, now: usage.of_month(tx, tenant, now if time is None else time, now))
