"""Decay, pins and expiry."""

from whilom.connection import Viewpoint


class Forgetting(Viewpoint):
    pass
