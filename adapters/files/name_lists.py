"""Reads a list of names, one on each line, such as the subjects of an erasure job."""

import csv
import re

from whilom.adapters.files import decoding, sources
from whilom.engine import names
from whilom.engine.errors import FileError, InputError, shown

_HEADER = re.compile(
    r"(.*[ _-])?((user)?name|subject|person|people|user|customer|e-?mail|address(es)?|id|request|list)s?"
    r"|.*:|```.*"
)


def read(path: sources.Path) -> list[str]:
    """A wrong name erases the wrong records, or none, so a line that may not be just a name stops the job."""
    text = decoding.decode(sources.read(path)[0], None, {})
    found: list[str] = []
    for line, content in enumerate(text.split("\n"), 1):
        if not content.strip(' \t\xa0,;"'):
            continue
        try:
            found.append(_name(content.strip(), first=not found))
        except InputError as error:
            raise FileError(f"Line {line}: {error} Nothing was erased.", line) from None
    if not found:
        raise FileError("The file names no subject. Put one on each line.")
    return found


def _name(content: str, *, first: bool) -> str:
    names.name(content, "The subject")
    quoted = content.startswith('"')
    cells = next(csv.reader([content])) if quoted else [content]
    if len(cells) > 1 or (
        not quoted and (content.startswith(("#", "sep=")) or any(mark in content for mark in ",;\t|"))
    ):
        raise InputError(
            f"{shown(content)} may be a comment or several columns. Keep one name on each line, and put double "
            "quotes around one that has a comma or starts with #."
        )
    if first and not quoted and _HEADER.fullmatch(names.fold(content)):
        raise InputError(
            f"{shown(content)} looks like a header. Remove it or, if it is a name, put it in double quotes."
        )
    return names.name(cells[0], "The subject")
