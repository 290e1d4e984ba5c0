"""The tools that agents get, over MCP or as function definitions."""

from whilom.tools.toolbox import ToolResult, Tools

__all__ = ["ToolResult", "Tools"]
