"""Each row's last results, with when and on what they were taken, and their tables in docs/measurements.md."""

import json
import platform
import re
from datetime import UTC, datetime
from pathlib import Path

import apsw
import psutil

from benchmarks.speed import ROWS, plot
from benchmarks.speed.lines import Figure, Growth, Ratio

FILE = Path(__file__).with_name("results.json")
PAGE = Path(__file__).parents[2] / "docs/measurements.md"
HEADING = ("work", "Whilom", "beside", "its figure", "ratio", "target")

_KINDS = {kind.__name__: kind for kind in (Ratio, Figure, Growth)}
_GENERATED = re.compile(r"(?s)(?<=<!-- results -->\n).*(?=<!-- end of results -->)")


def read(file=FILE):
    kept = json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
    return {row: kept[row] for row in ROWS if row in kept}


def keep(row, lines, seconds, file=FILE):
    run = {"day": datetime.now(UTC).date().isoformat(), "machine": machine(), "seconds": round(seconds)}
    run["lines"] = [{"kind": type(line).__name__, **line._asdict()} for line in lines]
    file.write_text(json.dumps(read(file) | {row: run}, indent=1, sort_keys=True) + "\n", encoding="utf-8")


def machine():
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", details.read_text()) if details.exists() else None
    return (
        f"{psutil.cpu_count()} logical cores of {named[1] if named else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, "
        f"Python {platform.python_version()}, SQLite {apsw.sqlite_lib_version()}"
    )


def markdown(cells):
    return f"| {' | '.join(cells)} |"


def table(heading, rows=()):
    return "\n".join(map(markdown, (heading, ["---"] * len(heading), *rows)))


def publish(file=FILE, page=PAGE):
    """Rewrites the part of the page between its two markers, and the plot beside it."""
    runs, text = read(file), page.read_text(encoding="utf-8")
    if not _GENERATED.search(text):
        raise SystemExit(f"{page} needs the lines <!-- results --> and <!-- end of results -->. Put them back.")
    lines = [_line(**line) for run in runs.values() for line in run["lines"]]
    ratios = [line for line in lines if isinstance(line, Ratio)]
    figures = [(*line.cells()[:2], line.cells()[-1]) for line in lines if isinstance(line, Figure)]
    taken = {}
    for row, run in runs.items():
        taken.setdefault((run["day"], run["machine"]), []).append(f"`{row}`")
    parts = []
    if ratios:
        plot.draw(ratios, picture := page.with_suffix(".svg"))
        parts += [f"![Each ratio of the table below, against its target]({picture.name})"]
        parts += [table(HEADING, (line.cells() for line in ratios))]
    if figures:
        parts += [table(("figure", "Whilom", "target"), figures)]
    if growths := [line for line in lines if isinstance(line, Growth)]:
        parts += [_by_size(growths)]
    parts += [f"Measured on {day}, on {hardware}: {', '.join(rows)}." for (day, hardware), rows in taken.items()]
    page.write_text(_GENERATED.sub(lambda _: "".join(f"\n{part}\n" for part in parts) + "\n", text), encoding="utf-8")


def _by_size(growths):
    """A column for each store and size, with the cost among that many users and its ratio to that among fewer."""
    columns, rows = {}, {}
    for line in growths:
        heading = f"{line.store}, {line.users:,} users against {line.fewer:,} (at most {line.at_most:g})"
        columns[heading] = None
        _, cost, _, _, ratio, _ = line.cells()
        rows.setdefault(line.work, {})[heading] = f"{cost}, {ratio}" + ("" if line.met else ": MISSED")
    cells = ((work, *(row.get(heading, "") for heading in columns)) for work, row in rows.items())
    return table(("one user's call", *columns), cells)


def _line(kind, **fields):
    return _KINDS[kind](**fields)
