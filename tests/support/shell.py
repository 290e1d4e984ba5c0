"""Runs the command line in this process."""

import json
import shlex
from typing import NamedTuple

from whilom.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str


class Shell:
    def __init__(self, capsys):
        self._capsys = capsys

    def run(self, line):
        try:
            status = main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        return Ran(status, *self._capsys.readouterr())

    def __call__(self, line):
        ran = self.run(line)
        assert ran.status == 0, ran.err
        return ran.out

    def json(self, line):
        return json.loads(self(f"{line} --json"))
