"""From stored turns to claims, inline or from the queue."""

from whilom.connection import Viewpoint


class Extracting(Viewpoint):
    pass
