"""The logs that the benchmark runs on, and the events in them."""

import os
import random
import shutil
import time
import uuid

from hookscope.model.request import Arrival, Request
from hookscope.model.source import Source
from hookscope.store import deliveries
from hookscope.text import rfc3339
from hookscope.usecases.sources.manage import add_source, source_named
from hookscope.usecases.sources.secrets import add_secret_variable, keys_of
from hookscope.usecases.workspace import Folders, Workspace
from hookscope.vendors.signing.verify import verify
from tests.support.traffic import SECRET, notta_body, signature_headers

MILLION = 1_000_000
os.environ["BENCHMARK_SECRET"] = SECRET

_KINDS = ["dte.emitted", "dte.status_changed", "dte.status_changed", "dte.accepted"]


def time_ordered_id(chance, moment):
    """A version 7 UUID, as the ids on Notta's page are."""
    return uuid.UUID(
        int=moment << 80 | 0x7 << 76 | chance.getrandbits(12) << 64 | 0b10 << 62 | chance.getrandbits(62)
    )


def random_id(chance, _moment):
    return uuid.UUID(int=chance.getrandbits(128), version=4)


def events(count, chance, start, new_id=time_ordered_id):
    """Distinct Notta events of 300 bytes, four to a document, a millisecond apart."""
    for number in range(count):
        if number % 4 == 0:
            document = str(new_id(chance, start + number))
        event, at = f"evt_{new_id(chance, start + number)}", rfc3339(start + number)
        data = {"tipo_dte": 33, "folio": number // 4, "terminal": False, "categoria": "en_proceso"}
        yield notta_body(event, _KINDS[number % 4], document, at, **data).ljust(300)


def empty_log(folder, **settings):
    shutil.rmtree(folder, ignore_errors=True)
    workspace = Workspace(Folders.chosen(folder))
    add_secret_variable(
        workspace, add_source(workspace, Source("notta", "notta", **settings)), "BENCHMARK_SECRET"
    )
    workspace.log.disconnect()
    return folder


def million_log(folder):
    """A fresh copy. Each row was judged and flagged as the receiver does it; 2% are repeats or forged."""
    original = folder.parent.parent / "million"
    if not (original / "done").exists():
        filled_log(original, MILLION)
        (original / "done").touch()
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(original, folder)
    os.sync()
    return folder


def read_into_memory(folder):
    """Some virtual machines drop a file's idle pages within a minute, however much memory is free."""
    with (folder / "log.sqlite3").open("rb") as file:
        while file.read(1 << 20):
            pass


def drop_from_memory(folder):
    os.sync()  # Pages that are yet to be written would stay.
    with (folder / "log.sqlite3").open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def filled_log(folder, count):
    workspace = Workspace(Folders.chosen(empty_log(folder)))
    source, chance = source_named(workspace, "notta"), random.Random(1)
    profile, held = workspace.vendors.get("notta"), keys_of(workspace, source)
    start, previous = int(time.time() - 86400) * 1000, None
    workspace.log.db.execute("PRAGMA cache_size = -400000")
    with workspace.log.writing() as db:
        for number, fresh in enumerate(events(count, chance, start)):
            luck = chance.random()
            body = previous = previous if previous and luck < 0.01 else fresh
            signature = signature_headers(
                "notta", body, "guess" if luck > 0.99 else SECRET, (start + number) // 1000
            )
            headers = [
                ("Host", "example.com"),
                ("User-Agent", "Notta-Webhooks/1.0"),
                ("Content-Type", "application/json"),
            ]
            pairs = tuple((name.encode(), value.encode()) for name, value in headers + signature)
            arrival = Arrival(Request("POST", b"/notta", pairs, body), start + number)
            verification = verify(arrival, source, profile, held)
            response = verification.response
            deliveries.append_all(
                db.conn,
                [deliveries.new_row("notta", arrival, verification, response.status, response.ok, False)],
            )
    workspace.log.disconnect()
    return folder
