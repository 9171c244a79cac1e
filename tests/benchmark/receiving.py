"""The receiver's rate beside its peers'. The rounds take turns, and each figure is their median."""

from collections import defaultdict
from contextlib import contextmanager
from statistics import median

from hookscope.usecases.backup import check_long_log
from hookscope.usecases.deliveries.overview import overview
from hookscope.usecases.workspace import Folders, Workspace
from tests.benchmark import load, logs, peers
from tests.benchmark.figures import Figure
from tests.benchmark.window import probing
from tests.support.handler import serving_handler

ROUNDS = 5


@contextmanager
def _opened(data):
    workspace = Workspace(Folders.chosen(data))
    yield workspace
    workspace.log.disconnect()


def _verified(data):
    with _opened(data) as workspace:
        return overview(workspace).count(
            lambda total: total.verdict == "verified" and not total.flags.codes.count("duplicate")
        )


def _checked(flood, data, port):
    before = _verified(data)
    result = flood(port)
    assert _verified(data) - before >= result.answered, (
        "A delivery was answered, but is not verified in the log."
    )
    return result


def measure(folder):
    peers.require_debian_programs()
    floods, stalls = defaultdict(list), []
    million = logs.million_log(folder / "million")
    with _opened(million) as workspace:
        check_long_log(workspace)  # A copy is checked once, which would take up the first round.
    for _round in range(ROUNDS):
        flood = load.prepare(folder)
        for name, peer in (("mitmproxy", peers.mitmproxy), ("webhook", peers.webhook)):
            with peer(folder) as port:
                floods[name].append(flood(port))
        logs.read_into_memory(million)
        for name, data in (("empty", logs.empty_log(folder / "empty")), ("million", million)):
            with peers.hookscope(data) as port:
                floods[name].append(_checked(flood, data, port))
        with probing(data := logs.empty_log(folder / "empty"), "watch") as window:
            floods["window"].append(_checked(flood, data, window.read()))
            stalls.append(window.ask())
        with serving_handler() as handler:
            data = logs.empty_log(folder / "empty", forward_url=handler.url)
            with peers.hookscope(data) as port:
                floods["forwarding"].append(_checked(flood, data, port))
            assert len(handler.received) > 100, "It hardly forwarded."
        flood = load.prepare(folder, logs.time_ordered_id)
        with peers.hookscope(data := logs.empty_log(folder / "empty")) as port:
            floods["ordered"].append(_checked(flood, data, port))
        flood = load.prepare(folder)
        logs.drop_from_memory(million)
        with peers.hookscope(million) as port:
            floods["cold"].append(_checked(flood, million, port))
    rate = {name: median(each.rate for each in results) for name, results in floods.items()}
    yield Figure("Hookscope: verified, flagged, durable deliveries with random ids", rate["empty"], "/s")
    yield Figure("mitmproxy", rate["mitmproxy"], "/s")
    yield Figure("adnanh/webhook", rate["webhook"], "/s")
    yield Figure("Hookscope beside mitmproxy", rate["empty"] / rate["mitmproxy"], "×", at_least=10)
    yield Figure("the same with the window open", rate["window"] / rate["mitmproxy"], "×", at_least=8)
    yield Figure("the same with no window and time-ordered ids", rate["ordered"] / rate["mitmproxy"], "×")
    yield Figure("the same with no window, while it forwards", rate["forwarding"] / rate["mitmproxy"], "×")
    yield Figure("Hookscope beside adnanh/webhook", rate["empty"] / rate["webhook"], "×")
    yield Figure(
        "99th percentile of reply time", median(each.p99_ms for each in floods["empty"]), "ms", at_most=50
    )
    yield Figure(
        "rate with 1,000,000 stored deliveries, relative to an empty log",
        100 * rate["million"] / rate["empty"],
        "%",
        at_least=70,
    )
    yield Figure("the same with none of the log in memory at first", 100 * rate["cold"] / rate["empty"], "%")
    yield Figure("longest stall of the window in any flood", max(stalls), "ms", at_most=50)
