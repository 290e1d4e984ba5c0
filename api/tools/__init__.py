"""The tools that agents get, over MCP or as function definitions."""
