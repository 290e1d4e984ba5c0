"""The `whilom` command: a thin twin of the Python API.

It may use every other package.
"""

import argparse
import errno
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import whilom
from whilom.cli import overview
from whilom.cli.command_table import Commands
from whilom.cli.commands import reads
from whilom.cli.render import upgrading
from whilom.cli.render.output import printable

# The modules with commands. `overview.GROUPS` gives each command its place in the help.
_MODULES = (
    "demo imports writes schema extraction quarantine reads recall asking conversations console exports erasure "
    "privacy minimisation retention usage mcp hooks ui serve admin"
)


def parser(verb: str = "") -> argparse.ArgumentParser:
    """Every command, unless `verb` only asks a question: loading them all takes longer than answering it."""
    top, commands = _top()
    reads.register(commands)
    if verb in commands:
        return top
    top, commands = _top()
    for module in _MODULES.split():
        import_module(f"whilom.cli.commands.{module}").register(commands)
    top.epilog = overview.text(commands.summaries())
    return top


def _top() -> tuple[argparse.ArgumentParser, Commands]:
    top = argparse.ArgumentParser(
        prog="whilom",
        usage="%(prog)s [-h] [--version] COMMAND ...",
        description=whilom.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    top.add_argument("--version", action="version", version=f"whilom {whilom.__version__}")
    return top, Commands(top, listed=False)


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    top = parser(*words[:1])
    if words and words[0].partition("=")[0] in ("--config", "--store", "--tenant", "--scope", "--json"):
        top.error(f"{words[0]} goes after the command, as in: whilom facts --store memory.db")
    args = top.parse_args(words)
    if "run" not in args:
        top.print_help()
        return 0
    try:
        with upgrading.shown():
            status: int = args.run(args) or 0
        sys.stdout.flush()
        return status
    except whilom.WhilomError as error:
        print(f"whilom: {printable(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("whilom: interrupted.", file=sys.stderr)
        return 130
    except BrokenPipeError:
        # The reader has seen enough, as `head` does.
        _drop_output()
        return 141
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        _drop_output()
        print(f"whilom: The output is cut short: {error.strerror}. Send it somewhere with room.", file=sys.stderr)
        return 1


def _drop_output() -> None:
    """Python would complain again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
