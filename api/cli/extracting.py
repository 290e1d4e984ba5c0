"""The commands for extract and work."""

from whilom.cli.commands import Commands


def register(commands: Commands) -> None:
    pass
