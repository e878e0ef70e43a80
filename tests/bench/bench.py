"""Runs perfhost and its peers side by side on the same files, and prints the tables of docs/speed.md."""

import argparse
import os
import re
import tempfile
from pathlib import Path

import costs
import every_plugin
import gate
import growth
import live
import races
import soak
from inputs import ROOT, Inputs, Unavailable
from measuring import Rows
from suite import Suite


def tables(suite: Suite) -> dict[str, Rows]:
    return {
        races.HEADING: races.rows(suite),
        live.HEADING: live.rows(suite),
        live.KEEPING_UP_HEADING: live.keeping_up_rows(suite),
        every_plugin.HEADING: every_plugin.rows(suite),
        **costs.tables(suite),
        **growth.tables(suite),
        soak.HEADING: soak.rows(suite),
        gate.HEADING: gate.rows(suite),
    }


def print_table(heading: str, rows: Rows) -> None:
    print(f"\n| {heading} |\n|{' --- |' * (heading.count('|') + 1)}")
    for name, cells in rows.items():
        try:
            print(f"| {' | '.join([name, *cells()])} |", flush=True)
        except Unavailable as reason:
            print(f"| {name} | skipped: {reason} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the rows that match this regular expression")
    parser.add_argument("--perfhost", type=Path, default=ROOT / "build/release/bin/perfhost")
    parser.add_argument("--recordings", type=Path, help="where they are kept (default: build/bench-SCALE)")
    arguments = parser.parse_args()
    scale = int(os.environ.get("SCALE", "1"))
    inputs = Inputs((arguments.recordings or ROOT / f"build/bench-{scale}").resolve(), scale)
    inputs.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        # No tool may use the user's cache, or wait for a server.
        os.environ.update(XDG_CACHE_HOME=f"{scratch}/cache", DEBUGINFOD_URLS="")
        for heading, rows in tables(Suite(arguments.perfhost.resolve(), inputs, Path(scratch))).items():
            if chosen := {name: cells for name, cells in rows.items() if re.search(arguments.pattern, name)}:
                print_table(heading, chosen)


if __name__ == "__main__":
    main()
