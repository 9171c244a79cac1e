"""The demo's QA run: 200 of Notta's invoices, with six different faults planted among them.

The run lies in the past, so it cannot be sent. Each delivery is signed, and verified as of its arrival.
"""

import random
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.filter_text import filter_term
from hookscope.model.request import Arrival, Request
from hookscope.model.source import Source
from hookscope.scenarios.compose import sign_as_vendor
from hookscope.scenarios.templates import Scenario, build_requests
from hookscope.store import deliveries
from hookscope.text import rfc3339
from hookscope.usecases.expectations.definition import Expectation
from hookscope.usecases.expectations.saved import save_expectation
from hookscope.usecases.runs.manage import add_run
from hookscope.usecases.scenarios.catalog import scenario_named
from hookscope.usecases.sources.secrets import live_keys
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.signing.verify import verify

_FOLIOS = range(1001, 1201)
_MINUTE = 60_000

# The six faults, each by the folio that has it.
_SLOW = 1023
_LOST_AN_EVENT = 1042
_GIVEN_THE_FOLIO_BEFORE = 1089
_WRONGLY_SIGNED = 1107
_NEVER_FINISHED = 1155
_ACCEPTED_THEN_REJECTED = 1161

# What any run has, and a sound handler absorbs.
_REJECTED = (1017, 1064, 1098, 1133, 1170, 1188)
_REPEATED = (1030, 1075, 1121, 1149, 1194)
_OUT_OF_ORDER = (1052, 1121, 1140, 1177)


class _Sent(NamedTuple):
    at: int
    request: Request
    genuine: bool = True


def add_sample_run(workspace: Workspace, source: Source) -> None:
    """Adds the run to a Notta source that has a secret, with an expectation that suits it."""
    profile, keys = workspace.vendors.require(source.vendor), live_keys(workspace, source)
    accepted, rejected = (scenario_named(workspace, source, name) for name in ("accepted", "rejected"))
    chance, start = random.Random(1), now_ms() - 120 * _MINUTE
    sent = [each for folio in _FOLIOS for each in _invoice(folio, start, accepted, rejected, chance)]
    rows = []
    for at, request, genuine in sorted(sent, key=lambda each: each.at):
        secret = keys[0].value if genuine else None
        addressed = replace(request, target=f"/{source.name}".encode())
        arrival = Arrival(sign_as_vendor(profile, addressed, secret or "another secret", at // 1000), at)
        verification = verify(arrival, source, profile, keys)
        response = verification.response
        rows.append(
            deliveries.new_row(source.name, arrival, verification, response.status, response.ok, False)
        )
    with workspace.log.writing() as db:
        deliveries.append_all(db.conn, rows)
    times = [each.at for each in sent]
    period = f"since:{rfc3339(min(times))} until:{rfc3339(max(times) + 1)}"
    add_run(workspace, _("Sample run"), f"{period} {filter_term('source', source.name)}")
    sequence = ("dte.emitted", "dte.status_changed+", "dte.accepted|dte.rejected")
    save_expectation(
        workspace, Expectation(_("Finished in time"), filter_term("source", source.name), sequence, "10m")
    )


def _invoice(
    folio: int, run_start: int, accepted: Scenario, rejected: Scenario, chance: random.Random
) -> Iterator[_Sent]:
    """Yields one invoice's deliveries: emitted, an intermediate state, and the verdict's pair."""
    start = run_start + (folio - _FOLIOS.start) * 20_000
    scenario = rejected if folio in _REJECTED else accepted
    between, verdict = chance.randint(4, 9), 47 * 60 if folio == _SLOW else chance.randint(28, 75)
    timed = list(zip(scenario.events, (0, between, verdict, verdict), strict=True))
    if folio == _NEVER_FINISHED:
        del timed[2:]
    elif folio == _LOST_AN_EVENT:
        del timed[3]
    elif folio == _ACCEPTED_THEN_REJECTED:
        timed += [(event, 95) for event in rejected.events[2:]]
    events = [replace(event, at=seconds) for event, seconds in timed]
    values = {"folio": str(folio - (folio == _GIVEN_THE_FOLIO_BEFORE))}
    requests = build_requests(replace(scenario, events=events), values, start + timed[-1][1] * 1000)
    for place, (request, (_event, seconds)) in enumerate(zip(requests, timed, strict=True)):
        at = start + seconds * 1000 + chance.randint(900, 1500) + place * 600
        if folio in _OUT_OF_ORDER and place == 1:
            at = start + (verdict + 12) * 1000
        yield _Sent(at, request, genuine=folio != _WRONGLY_SIGNED)
        if folio in _REPEATED and place == 0:
            yield _Sent(at + 11_000, request)
