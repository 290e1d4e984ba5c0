"""Working memory and context, for one conversation."""

from whilom.connection import Viewpoint


class Conversations(Viewpoint):
    pass
