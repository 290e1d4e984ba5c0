"""The commands for serve and token."""

from whilom.cli.commands import Commands


def register(commands: Commands) -> None:
    pass
