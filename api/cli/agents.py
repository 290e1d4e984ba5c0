"""The commands for mcp."""

from whilom.cli.commands import Commands


def register(commands: Commands) -> None:
    pass
