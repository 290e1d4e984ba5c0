"""What the tenant has used."""

from whilom.connection import Viewpoint


class Metering(Viewpoint):
    pass
