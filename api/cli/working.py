"""The commands for working memory, context and procedures."""

from whilom.cli.commands import Commands


def register(commands: Commands) -> None:
    pass
