"""Searches of a million deliveries, in the window and on the command line, once a receiver has been idle."""

import subprocess
import time
from functools import partial

from hookscope.store import deliveries
from hookscope.usecases.indexing import update_derived_tables
from hookscope.usecases.workspace import Folders, Workspace
from tests.benchmark import logs
from tests.benchmark.figures import Figure, median_ms
from tests.benchmark.window import probing
from tests.support.commands import HOOKSCOPE

IDLE_SECONDS = 90


def searches(log):
    """The filters behind each figure. The ids are those of a delivery far from either end."""
    (row,) = deliveries.read(log, [123_457])
    return {
        "free text, rare or absent": [
            "nowhere-to-be-found",
            "xyz",
            "source:notta ñandú",
            r'"folio\":12345,"',
            row.document_id,
            row.event_id[-8:],
        ],
        "a body field's value": [
            "body.data.folio:336",
            "body.data.folio:33",
            f"body.id:{row.event_id}",
            "body.data.folio:>249990",
            "body.data.total:>1000",
            "header.user-agent:Cufy-*",
        ],
        "the end of a document's id": [f"doc:*{row.document_id[-length:]}" for length in (4, 12)],
    }


def measure(folder):
    data = logs.million_log(folder / "million")
    workspace = Workspace(Folders.chosen(data))
    log = workspace.log
    size = log.path.stat().st_size
    with subprocess.Popen(
        [*HOOKSCOPE, "--data-dir", data, "listen", "--port", "0"], stdout=subprocess.DEVNULL
    ) as receiver:
        started, built = time.monotonic(), float("inf")
        while (idle := time.monotonic() - started) < IDLE_SECONDS:
            if log.value(f"SELECT total(next_id - (part << 16)) >= {logs.MILLION} FROM search_parts"):
                built = min(built, idle)
            time.sleep(0.5)
        receiver.terminate()
    yield Figure("an idle receiver indexes a million", built, "s", at_most=IDLE_SECONDS)
    yield Figure("the derived tables' size", (log.path.stat().st_size - size) / 1e6, "MB")
    yield from measure_indexed(data)
    update_derived_tables(workspace)  # The board's tables come after the search index.
    with probing(data, "timeline") as window:
        yield from (Figure(*figure) for figure in iter(window.read, None))


def measure_indexed(data):
    def command_ms(*terms):
        command = [*HOOKSCOPE, "--data-dir", data, "log", *terms]
        return median_ms(partial(subprocess.run, command, capture_output=True, check=True), 5)

    for name, texts in searches(Workspace(Folders.chosen(data)).log).items():
        over_bare = max(command_ms(text) for text in texts) - command_ms()
        yield Figure(f"{name}, over a bare `log`, the slowest of {len(texts)}", over_bare, "ms", at_most=100)
    with probing(data, "search") as window:
        yield from (Figure(*figure) for figure in iter(window.read, None))
        yield Figure("memory of window and receiver after those", window.megabytes(), "MB", at_most=250)
