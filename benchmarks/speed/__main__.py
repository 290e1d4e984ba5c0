"""Measures Whilom beside the bare database and its peers, and prints a table. Exits with 1 if a target is missed."""

import argparse
import importlib
import json
from pathlib import Path

from benchmarks.speed import ROWS


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)} (default: all)")
    parser.add_argument("--quick", action="store_true", help="use small sizes")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    args = parser.parse_args()
    if unknown := [row for row in args.rows if row not in ROWS]:
        parser.error(f"there is no row {unknown[0]}. Give any of {', '.join(ROWS)}.")

    print("| work | Whilom | beside | its figure | ratio | target |\n|" + " --- |" * 6, flush=True)
    lines = []
    for row in args.rows or ROWS:
        for line in importlib.import_module(f"benchmarks.speed.{row}").measure(args.quick):
            print(f"| {' | '.join(line.cells())} |", flush=True)
            lines.append({"row": row, **line._asdict(), "met": line.met})
            if args.json:
                args.json.write_text(json.dumps(lines, indent=1) + "\n")
    return 0 if all(line["met"] for line in lines) else 1


if __name__ == "__main__":
    raise SystemExit(main())
