"""What is kept out of the store."""

from whilom.connection import Viewpoint


class Minimising(Viewpoint):
    pass
