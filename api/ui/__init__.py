"""The explorer: static files, and the application that serves them. It needs the `server` extra."""

from whilom.ui.serving import Door, page

__all__ = ["Door", "page"]
