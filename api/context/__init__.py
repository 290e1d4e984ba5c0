"""Working memory, and the context that is assembled from it."""
