"""The local extractor, which needs no key."""
