"""Explaining, comparing and replaying, on small inputs and on large ones."""

import json
from functools import partial

from msgspec.structs import replace

from hookscope.model.clock import now_ms
from hookscope.model.request import Arrival
from hookscope.model.source import Key, Secret, Source, Storage
from hookscope.scenarios.templates import build_requests
from hookscope.usecases.deliveries.compare import compare
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.diagnosis.causes import explain
from hookscope.usecases.replay.replay import ReplayPlan, replay
from hookscope.usecases.replay.resign import Signer
from hookscope.usecases.scenarios.catalog import built_in_scenarios
from hookscope.usecases.sources.manage import add_source
from hookscope.usecases.sources.secrets import add_secret
from hookscope.usecases.workspace import Folders, Workspace
from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.payload import is_form
from hookscope.vendors.signing.causes.search import find_causes
from hookscope.vendors.signing.signature import sign
from hookscope.vendors.signing.signed_bytes import SigningContext
from tests.benchmark import logs
from tests.benchmark.figures import Figure, median_ms
from tests.support.engine_handler import made_up_secret
from tests.support.files import pretty
from tests.support.handler import serving_handler
from tests.support.seeding import put, signed_request
from tests.support.traffic import SECRET, notta_body

_OTHER_SOURCES = 8
_SENT = 500


def invoice(size):
    """Compact JSON in which every kind of respelling changes something."""
    line = {"sku": "A/1", "name": "Ñandú <grande>", "quantity": 3, "price": 1180.0, "taxes": [19, 0]}
    return notta_body(lines=[line] * (size // len(json.dumps(line, separators=(",", ":")))))


def measure(folder):
    workspace = Workspace(Folders.chosen(logs.empty_log(folder / "log")), temporary=True)
    for number in range(_OTHER_SOURCES):
        source = add_source(workspace, Source(f"other-{number}", "stripe"))
        add_secret(workspace, source, f"whsec_{number:032}")
    yield from _explaining(workspace)
    yield _ruling_out_for_each_profile()
    yield from _comparing(workspace)
    with serving_handler() as handler:
        yield from _sending(workspace, handler)


def _explaining(workspace):
    def timed(body, expected, runs=5, **signing):
        number = put(workspace, signed_request(body, **signing))
        assert [cause.code for cause in explain(workspace, inspect(workspace, number)).causes] == expected
        return median_ms(lambda: explain(workspace, inspect(workspace, number)), runs)

    body = invoice(10_000)
    rewritten = timed(body, ["reserialized"], arrives_as=pretty(body))
    yield Figure("Cause of a 10 KB body that was pretty-printed", rewritten, "ms", at_most=100)
    yield Figure("Every cause ruled out, 10 KB, nine secrets", timed(body, [], secret="x"), "ms", at_most=100)
    for name, body in (
        ("1 MB", invoice(1_000_000)),
        ("25 MB", invoice(25_000_000)),
        ("1 MB nested 500 deep", b"[%s]" % b",".join([b"[" * 500 + b"]" * 500] * 1000)),
    ):
        yield Figure(f"Search that finds no cause, {name}", timed(body, [], runs=1, secret="x"), "ms")


def _ruling_out_for_each_profile():
    """The slowest of all profiles, on its own sample event grown to 10 KB, with nine secrets of its kind."""
    profiles, origin, times = VendorCatalog().profiles, "https://hooks.example.com", {}
    for name, profile in profiles.items():
        scheme = profile.signature
        request = build_requests(built_in_scenarios(profile)[0], {}, now_ms())[0]
        if is_form(request):
            request = replace(
                request, body=request.body + b"".join(b"&f%d=a+%%C3%%B1" % n for n in range(700))
            )
        else:
            request = replace(request, body=request.body.replace(b"{", b'{"more":%s,' % invoice(10_000), 1))
        request = sign(
            scheme, request, made_up_secret(scheme, 0), now_ms() // 1000, None, SigningContext(origin + "/")
        )
        own, *others = (
            Key(Secret(number, f"s{number}", "held", Storage.MEMORY, "", 0), made_up_secret(scheme, number))
            for number in range(1, 2 + _OTHER_SOURCES)
        )
        search = partial(
            find_causes, Arrival(request, now_ms(), origin=origin), profile, [own], others, profiles.values()
        )
        assert search().ruled_out
        times[name] = median_ms(search, 5)
    return Figure("Every cause ruled out, 10 KB, the slowest profile", max(times.values()), "ms", at_most=100)


def _comparing(workspace):
    for name, size in (("10 KB", 10_000), ("1 MB", 1_000_000), ("10 MB", 10_000_000)):
        body = invoice(size)
        pair = [
            put(workspace, signed_request(each)) for each in (body, b"18,0".join(body.rsplit(b"19,0", 1)))
        ]
        yield Figure(
            f"Compare two bodies of {name}", median_ms(lambda pair=pair: compare(workspace, *pair), 3), "ms"
        )


def _sending(workspace, handler):
    source = add_source(workspace, Source("replaying", "notta"))
    add_secret(workspace, source, SECRET)
    ids = [put(workspace, signed_request(notta_body(f"e{number}")), source.name) for number in range(_SENT)]
    plan = ReplayPlan(ids, handler.url, Signer())
    took = median_ms(lambda: list(replay(workspace, plan)), 1)
    yield Figure("Re-signed replays to one handler, each recorded", _SENT / took * 1000, "/s")
