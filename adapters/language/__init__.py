"""Language models behind their makers' SDKs, and extraction through them."""
