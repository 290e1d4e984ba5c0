"""The commands for retention, pins, consolidation and tune."""

from whilom.cli.commands import Commands


def register(commands: Commands) -> None:
    pass
