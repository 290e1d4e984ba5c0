"""Graphiti and Mem0, each in a process and an environment of its own, where Whilom is not installed."""
