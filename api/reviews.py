"""Quarantine: what waits there, its review, and sharing."""

from whilom.connection import Viewpoint


class Reviews(Viewpoint):
    pass
