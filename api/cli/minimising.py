"""The commands for data minimisation."""

from whilom.cli.commands import Commands


def register(commands: Commands) -> None:
    pass
