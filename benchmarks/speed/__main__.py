"""Time the service beside its peers, and print the tables of docs/speed.md."""

import argparse
import re
import tempfile
import time
from pathlib import Path

from benchmarks.harness import hardware, table_lines
from benchmarks.speed.footprint import growth, start
from benchmarks.speed.latency import interfaces, shapes
from benchmarks.speed.neighbours import neighbours
from benchmarks.speed.soak import soak
from benchmarks.speed.stage import Report, Stage
from benchmarks.speed.throughput import rates, workers

USUAL = [rates, workers, start, neighbours, interfaces, shapes, growth]
PARTS = {part.__name__: part for part in [*USUAL, soak]}


def main() -> None:
    given = _arguments()
    print(hardware())
    with tempfile.TemporaryDirectory() as folder:
        stage = Stage(given.data, Path(folder), given.peers.expanduser().absolute(), given.minutes)
        for part in [PARTS[name] for name in given.only] if given.only else USUAL:
            print(f"\n{part.__name__}: {part.__doc__}\n")
            begun = time.monotonic()
            table = _show(part(stage))
            print(f"\nThat took {time.monotonic() - begun:.0f} s.")
            if given.update:
                _replace_table(given.update, part.__name__, table)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the public data sets: a folder with tables/california.csv")
    add("--only", nargs="+", choices=PARTS, help="the parts to run; default: all but soak")
    add("--update", type=Path, metavar="PAGE", help="also put the tables into this page")
    add("--minutes", type=float, default=10, help="the length of the soak; default: %(default)s")
    add(
        "--peers",
        type=Path,
        default="~/.cache/giveortake/peers",
        help="where to install the peers; default: %(default)s",
    )
    return parser.parse_args()


def _show(report: Report) -> str:
    table = ""
    for line in table_lines(next(report), report):
        print(line, flush=True)
        table += f"{line}\n"
    return table


def _replace_table(page: Path, name: str, table: str) -> None:
    """The one that follows the line `<!-- name -->`."""
    pattern = rf"(<!-- {name} -->\n)(\|.*\n)*"
    text, count = re.subn(pattern, lambda found: found[1] + table, page.read_text("utf-8"))
    if not count:
        raise SystemExit(f"{page} has no line <!-- {name} -->.")
    page.write_text(text, "utf-8")


main()
