"""The commands for review and share."""

from whilom.cli.commands import Commands


def register(commands: Commands) -> None:
    pass
