import pytest

from hookscope.model.reply_rule import ReplyRule
from hookscope.receiver.messages import RuntimeConfig
from hookscope.usecases.timeline.cards import arrived
from hookscope.usecases.timeline.export import document_record
from hookscope.usecases.timeline.wording import findings, problem_spans, state_span
from hookscope.vendors.timeline import build_timeline
from hookscope.vendors.timeline_events import EventReader
from tests.support.documents import ago, codes, listed
from tests.support.logs import logged, request_of
from tests.support.traffic import apifact_body, cufy_body, eventually, notta_body

OPEN = {"terminal": False, "categoria": "en_proceso"}
DONE = {"terminal": True, "categoria": "aceptado", "at": ago(20)}
START = ago(60)
EMITTED = notta_body("e", "dte.emitted", at=START, **OPEN)
BETWEEN = notta_body("b", "dte.status_changed", at=ago(54), **OPEN)
CHANGED, ACCEPTED = notta_body("c", "dte.status_changed", **DONE), notta_body("a", "dte.accepted", **DONE)


@pytest.fixture
def after(workspace, add_source, receiver):
    def deliver(*bodies, vendor="notta"):
        add_source(vendor)
        for body in bodies:
            receiver.deliver(body, vendor)
        return listed(workspace)

    return deliver


@pytest.mark.parametrize(
    ("bodies", "state", "problems"),
    [
        ([EMITTED, BETWEEN, CHANGED, ACCEPTED], "Accepted", []),
        ([EMITTED, ACCEPTED, CHANGED], "Accepted", []),
        ([EMITTED, BETWEEN], "In progress", []),
        ([CHANGED, ACCEPTED, BETWEEN, EMITTED, ACCEPTED], "Accepted", ["out_of_order", "repeat"]),
        ([EMITTED, BETWEEN, ACCEPTED], "Accepted", ["not_seen"]),
        ([notta_body("e", at=ago(3 * 86400), **OPEN)], "Unfinished", ["unfinished"]),
        ([notta_body("e", at=ago(3 * 86400), terminal=False, categoria="archivistico")], "Archived", []),
        ([EMITTED, notta_body("e2", at=START, **OPEN)], "In progress", ["too_often"]),
        (
            [
                EMITTED,
                notta_body("s", "dte.status_changed", at=START, terminal=False, categoria="requiere_accion"),
            ],
            "Needs a person",
            [],
        ),
    ],
)
def test_notta_state_and_problems(after, bodies, state, problems):
    [document] = after(*bodies)
    assert (state_span(document).text, codes(document)) == (state, problems)


def test_a_test_delivery_is_no_document(after):
    assert after(notta_body(sii_status="TEST")) == []


def test_ambiguous_is_not_failed(after):
    bodies = [apifact_body(kind, f"document.{kind}", kind) for kind in ("ambiguous", "failed")]
    assert {each.id: each.outcome for each in after(*bodies, vendor="apifact")} == {
        "ambiguous": "needs_person",
        "failed": "rejected",
    }


def test_a_gap_in_versions_is_no_fault(after):
    assert codes(after(cufy_body("a", 1), cufy_body("b", 7), vendor="cufy")[0]) == []


def test_without_order_values_nothing_is_called_in_order(after):
    assert codes(after(cufy_body("a", None), vendor="cufy")[0]) == ["unordered"]


def test_a_forgery_changes_no_state_and_its_own_document_is_marked(workspace, after, receiver):
    after(EMITTED)
    receiver.deliver(ACCEPTED, secret="guess")
    receiver.deliver(notta_body(document="other"), secret="guess")
    assert [(each.id, state_span(each).text, codes(each)) for each in listed(workspace)] == [
        ("other", "Unverified", ["unverified"]),
        ("doc-1", "In progress", ["stray"]),
    ]


def test_accepted_and_then_rejected_is_in_doubt(after):
    undone = {"terminal": True, "categoria": "rechazado", "at": ago(5)}
    later = [notta_body(kind, f"dte.{kind}", **undone) for kind in ("rejected", "status_changed")]
    [document] = after(EMITTED, CHANGED, ACCEPTED, *later)
    assert (document.state, document.outcome) == ("in_doubt", "rejected")
    assert [each.text for each in findings(document).values()] == ["Accepted, then rejected"]


@pytest.mark.parametrize(
    ("subscribed", "seconds_later", "expected"),
    [
        (None, 9999, ["not_seen"]),
        ({"dte.emitted", "dte.accepted"}, 100, ["awaited"]),
        ({"dte.emitted", "dte.accepted"}, 200, ["missing"]),
        ({"dte.accepted"}, 9999, []),
    ],
)
def test_missing_needs_a_subscription_and_the_usual_delay(
    workspace, after, subscribed, seconds_later, expected
):
    after(CHANGED, ACCEPTED)
    captured = [(each, request_of(workspace, each.id)) for each in logged(workspace)]
    now = captured[0][0].received_at + seconds_later * 1000
    absences = build_timeline(EventReader(workspace.vendors.get("notta")), captured, subscribed, now).absences
    assert [each.certainty for each in absences] == expected


def test_retries_stack_on_their_event_with_the_vendors_numbers(workspace, add_source, receiver):
    add_source("apifact")
    receiver.service.apply(RuntimeConfig(rules={"apifact": ReplyRule(503, first_attempts=2)}))
    statuses = [
        receiver.deliver(apifact_body(), "apifact", headers=[("Apifact-Delivery-Attempt", n)])
        for n in (2, 3, 4)
    ]
    [document] = listed(workspace)
    [event] = document.timeline.events
    assert (statuses, [each.number for each in event.attempts], event.delivery.id) == (
        [503, 503, 204],
        [2, 3, 4],
        3,
    )


def test_the_command(cli, after):
    after(ACCEPTED, EMITTED)
    [record] = cli.json("timeline")
    assert [each["deliveries"] for each in record["events"]] == [[2], [1]]
    assert record["absent"] == [{"event_type": "dte.status_changed", "certainty": "not_seen"}]
    assert "1 out of order" in cli("timeline").stdout


def test_a_handlers_refusal_shows_on_its_card(workspace, add_source, receiver, handler):
    add_source(forward_url=handler.url)
    handler.answer = lambda request: 422
    receiver.deliver(EMITTED)

    def last_line():
        return arrived(listed(workspace)[0])[0].lines[-1].spans[0].text

    eventually(lambda: last_line() == "Handler refused it: 422")
    assert [each.text for each in problem_spans(listed(workspace)[0])] == ["1 failed at the handler"]
    assert document_record(listed(workspace)[0])["failed_at_handler"] == [1]
