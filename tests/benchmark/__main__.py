"""The benchmark. It prints a Markdown table, and marks each figure that misses its goal."""

import argparse
import compileall
import importlib
import os
import platform
import shutil
import sqlite3
import tempfile
from pathlib import Path

PARTS = [
    "receiving",
    "forwarding",
    "window",
    "search",
    "commands",
    "board",
    "chart",
    "causes",
    "transfers",
    "features",
    "features",
]


def row(figure):
    goal, missed = "", False
    if figure.at_most is not None:
        goal, missed = f"≤ {round(figure.at_most, 1):,}", figure.value > figure.at_most
    elif figure.at_least is not None:
        goal, missed = f"≥ {figure.at_least:,}", figure.value < figure.at_least
    value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
    return f"| {figure.name} | {value} {figure.unit} | {goal}{' **missed**' * missed} |"


def main():
    parser = argparse.ArgumentParser(prog="dev.py bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)}")
    parser.add_argument("--folder", type=Path, help="keep the big log here, to save building it again")
    arguments = parser.parse_args()
    compileall.compile_dir("app", quiet=1)  # An installed Hookscope does not compile itself at each start.
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}", end=", ")
    print(f"SQLite {sqlite3.sqlite_version}\n")
    print("| what | measured | goal |\n| --- | --- | --- |")
    # Not the system's temporary folder, which may be in memory and so make every commit free.
    Path("build").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir="build") as scratch:
        folder = (arguments.folder or Path(scratch)).absolute()
        os.environ["HOOKSCOPE_CONFIG_DIR"] = str(Path(scratch, "config").absolute())
        for name in arguments.parts or PARTS:
            shutil.rmtree(folder / name, ignore_errors=True)
            (folder / name).mkdir(parents=True)
            for figure in importlib.import_module(f"tests.benchmark.{name}").measure(folder / name):
                print(row(figure), flush=True)


if __name__ == "__main__":
    main()
