"""Summaries and proposed procedures, made off the request path."""

from whilom.connection import Viewpoint


class Consolidation(Viewpoint):
    pass
