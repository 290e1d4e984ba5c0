"""The commands for usage and cost."""

from whilom.cli.commands import Commands


def register(commands: Commands) -> None:
    pass
