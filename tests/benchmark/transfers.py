"""Importing a large HAR beside a live receiver, and exporting it in each format."""

import json
import os
import re
import threading
import time
import tracemalloc
from functools import partial

from hookscope.formats.names import Format
from hookscope.formats.registry import WRITERS, format_label
from hookscope.model.source import Source
from hookscope.usecases.deliveries.inspection import inspect_each
from hookscope.usecases.diagnosis.causes import explain
from hookscope.usecases.diagnosis.verdict_text import remarks
from hookscope.usecases.import_export.export import Export
from hookscope.usecases.import_export.import_file import import_requests
from hookscope.usecases.import_export.import_verify import VerifyWith
from hookscope.usecases.import_export.read_input import read_file, read_text
from hookscope.usecases.sources.manage import add_source
from hookscope.usecases.sources.secrets import add_secret_variable
from hookscope.usecases.workspace import Folders, Workspace
from tests.benchmark.figures import Figure, median_ms
from tests.support.commands import Commands
from tests.support.files import as_curl, har_entry, har_of, pretty, signed
from tests.support.traffic import SECRET, notta_body

LOGGED = 5_000
ENTRIES = 10_000
_VARIABLE = "HOOKSCOPE_BENCHMARK_SECRET"


def measure(folder):
    os.environ[_VARIABLE] = SECRET
    workspace = Workspace(Folders(folder / "transfers", folder / "transfers-config"))
    add_secret_variable(workspace, add_source(workspace, Source("notta", "notta")), _VARIABLE)
    path = folder / "large.har"
    path.write_bytes(har_of(*map(_entry, range(ENTRIES))))

    def import_har():
        return import_requests(workspace, read_file(path), "large", VerifyWith("notta"))

    yield Figure("Import a HAR of 10,000 entries", median_ms(import_har, 3) / 1000, "s", at_most=3)
    imported, waits = _beside_a_receiver(workspace, import_har)
    assert imported.verdicts == {"verified": ENTRIES}
    yield Figure("Slowest live reply during that import", max(waits), "ms", at_most=500)

    body = notta_body(filler="x" * 10_000)
    pasted = as_curl(pretty(body), signed(body))
    typed = median_ms(lambda: import_requests(workspace, read_text(pasted), "one", VerifyWith(secret=SECRET)))
    yield Figure("Import a 10 KB cURL command and find its cause", typed, "ms", at_most=100)

    yield from _pastes(workspace)

    for kind in WRITERS:
        yield Figure(
            f"Export 10,000 as {format_label(kind)}",
            _export_ms(workspace, imported.ids, kind, folder) / 1000,
            "s",
        )
    few, all_ = (_peak_mib(workspace, ids, folder) for ids in (imported.ids[:1000], imported.ids))
    yield Figure("Memory to export 1,000 as a case file", few, "MiB")
    yield Figure("Memory to export 10,000 as a case file", all_, "MiB", at_most=2 * few)


def _pastes(workspace):
    def import_text(text):
        imported = import_requests(workspace, read_text(text), "paste", VerifyWith(secret=SECRET))
        [first] = inspect_each(workspace, imported.ids[:1])
        return imported.verdicts, remarks(first), explain(workspace, first)

    lines = [{"sku": f"A-{number}", "name": "Caja de té verde", "price": 1190} for number in range(170)]
    body = notta_body(lines=lines)
    for outcome, secret in (("verified", SECRET), ("inconclusive", "another secret")):
        mail = _as_mailed(as_curl(body, signed(body, secret=secret)).decode())
        assert len(mail) > 10_000 and import_text(mail)[0] == {outcome: 1}
        took = median_ms(partial(import_text, mail))
        yield Figure(f"Read, restore and explain a 10 KB mail ({outcome})", took, "ms", at_most=200)

    log = b"".join(map(_log_lines, range(LOGGED)))
    assert len(log) > 5_000_000 and import_text(log)[0] == {"verified": LOGGED}
    took = median_ms(partial(import_text, log), 1) / 1000
    yield Figure(f"Import a 5 MB log of {LOGGED:,} deliveries", took, "s", at_most=5)


def _as_mailed(text):
    """Curls the quotes, wraps the lines and quotes them, as Word and a mail program would."""
    curled = re.sub(r'"([^"]*)"', r"“\1”", re.sub(r"'([^']*)'", r"‘\1’", text))
    lines = [line[start : start + 76] for line in curled.splitlines() for start in range(0, len(line), 76)]
    return "".join(f"> {line}\n" for line in lines).encode()


def _log_lines(number):
    body = notta_body(f"evt_{number}", document=f"doc-{number // 4}", filler="x" * 600)
    context = {"headers": {name.lower(): [value] for name, value in signed(body)}, "body": body.decode()}
    start = "[2026-08-25 16:11:35] production"
    return f"{start}.INFO: Webhook {json.dumps(context)}\n{start}.DEBUG: Queued job {number}\n".encode()


def _entry(number):
    body = notta_body(f"evt_{number}", document=f"doc-{number // 4}", filler="x" * 600)
    usual = [
        ("Host", "shop.example"),
        ("User-Agent", "Notta-Webhooks/1.0"),
        ("Content-Length", str(len(body))),
    ]
    return har_entry(body, [*usual, *signed(body)])


def _beside_a_receiver(workspace, work):
    commands, done, waits = Commands(), threading.Event(), []
    try:
        _process, client = commands.listen(
            env={**os.environ, "HOOKSCOPE_DATA_DIR": str(workspace.folders.data)}
        )

        def deliver():
            while not done.wait(0.01):
                waits.append(median_ms(lambda: client.deliver(notta_body(f"live_{time.time_ns()}")), 1))

        sender = threading.Thread(target=deliver)
        sender.start()
        try:
            return work(), waits
        finally:
            done.set()
            sender.join()
    finally:
        commands.end_all()


def _export_ms(workspace, ids, kind, folder):
    return median_ms(lambda: Export(workspace, ids, kind).save(folder / "export"), 1)


def _peak_mib(workspace, ids, folder):
    tracemalloc.start()
    try:
        _export_ms(workspace, ids, Format.CASE, folder)
        return tracemalloc.get_traced_memory()[1] / (1 << 20)
    finally:
        tracemalloc.stop()
