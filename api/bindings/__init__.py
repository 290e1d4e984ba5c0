"""Whilom as the memory of agent frameworks. Each module needs its extra."""
