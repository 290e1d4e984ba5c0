"""Named, versioned skills, and how they fared."""

from whilom.connection import Viewpoint


class Procedures(Viewpoint):
    pass
