"""The HTTP server. It needs the `server` extra."""
