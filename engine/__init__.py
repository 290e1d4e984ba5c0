"""The model and its rules: time, timeline, lineage, trust, writes, and the ports."""
