"""The features that have no goal of their own, each as a whole command, on a small log and on a million."""

import subprocess

from hookscope.text import rfc3339
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.indexing import update_derived_tables
from hookscope.usecases.workspace import Folders, Workspace
from tests.benchmark import logs
from tests.benchmark.figures import Figure, median_ms
from tests.support.commands import HOOKSCOPE
from tests.support.runtimes import serving

_SMALL = 2_000


def measure(folder):
    with serving("flask") as handlers:
        for size, data in (
            (f"{_SMALL:,}", logs.filled_log(folder / "small", _SMALL)),
            ("a million", logs.million_log(folder / "million")),
        ):
            workspace = Workspace(Folders.chosen(data))
            update_derived_tables(workspace)
            start = inspect(workspace, 1).arrival.received_at
            workspace.log.disconnect()
            yield from figures(data, size, handlers, start)


def figures(data, size, handlers, start):
    def run(*arguments):
        command = [*HOOKSCOPE, "--data-dir", data, *arguments]
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, cwd=data.parent)
        assert done.returncode == 0, (arguments, done.stderr)

    def timed(name, *arguments, runs=3):
        return Figure(f"{name}, on {size}", median_ms(lambda: run(*arguments), runs), "ms")

    for name, since in (("first", start), ("second", start + 1000)):
        run("runs", "add", name, f"since:{rfc3339(since)} until:{rfc3339(since + 1000)}")
    yield timed("`diagnose` a handler with a quoted secret", "diagnose", "5", "--to", f"{handlers}/quoted")
    yield timed("`check` a sound handler", "check", "notta", "--to", f"{handlers}/right")
    yield timed("`send` a scenario", "send", "notta", "accepted", "--to", f"{handlers}/right")
    yield timed("`show --customer-reply`", "show", "5", "--customer-reply", "es")
    yield timed("`forward list`", "forward", "list")
    yield timed("`traffic`", "traffic")
    yield timed("`incidents`", "incidents")
    yield timed("`runs compare`, 1,000 in each", "runs", "compare", "first", "second")
    yield timed("`report` of a run", "report", "report.html", "run:first")
    yield timed("`report` of the whole log", "report", "report.html", runs=1)
    yield timed("`timeline --csv`", "timeline", "--csv", runs=1)
    yield timed("`snippet`", "snippet", "notta", "--for", "express")
    yield timed("a run as JSON Schemas", "export", "run:first", "--format", "json-schema", "-o", size, runs=1)
    yield timed("`setup export`", "setup", "export")
    yield timed("`backup`", "backup", f"{size}.sqlite3", runs=1)
    yield timed("`delete` 1,000", "delete", "run:second", "--yes", runs=1)
