import itertools
import json
import random
import re
import threading
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from hookscope.model.clock import now_ms
from hookscope.usecases.expectations.check import ExpectationChecker, check_expectations, failures
from hookscope.usecases.expectations.definition import Expectation, StepTable, steps_of
from hookscope.usecases.expectations.drafting import expectation_like
from hookscope.usecases.expectations.matching import SequenceMatcher
from hookscope.usecases.timeline.board import documents_matching
from tests.support.documents import ago, invoice, listed
from tests.support.seeding import put, signed_request
from tests.support.traffic import notta_body

USUAL = ("dte.emitted", "dte.status_changed+", "dte.accepted|dte.rejected")


@pytest.fixture(autouse=True)
def source(add_source):
    return add_source()


def failed(workspace, text="", timeout=0, **keys):
    [result] = check_expectations(workspace, [Expectation("Rule", **keys)], text, timeout)
    found = {each.name: each.message for each in failures(workspace, result)}
    assert result.passed == (not found)
    return found


def of_instants(instants):
    events = [[SimpleNamespace(type=each, values={}) for each in instant] for instant in instants]
    return SimpleNamespace(partial=False, timeline=SimpleNamespace(verified=True, instants=events))


def test_matching_agrees_with_a_regular_expression_tried_on_every_order():
    chance, outcomes = random.Random(1), set()
    for _case in range(1500):
        steps = [
            (chance.sample("abc", chance.randint(1, 2)), chance.choice(["", *"+*?"]))
            for _step in range(chance.randint(1, 4))
        ]
        instants = [chance.choices("abc", k=chance.randint(1, 3)) for _instant in range(chance.randint(1, 3))]
        words = [
            "".join(map("".join, order))
            for order in itertools.product(*map(itertools.permutations, instants))
        ]
        exact = "".join(f"[{''.join(types)}]{mark}" for types, mark in steps)
        with_gaps = "".join(
            f"[{''.join(types)}]{'*' if mark in ('+', '*') else '?'}" for types, mark in steps
        )
        written = Expectation("x", sequence=tuple("|".join(types) + mark for types, mark in steps))
        mismatch = SequenceMatcher(steps_of(written)).mismatch(of_instants(instants))
        outcome = (mismatch is None, mismatch is None or mismatch.mendable)
        assert outcome == tuple(
            any(re.fullmatch(each, word) for word in words) for each in (exact, with_gaps)
        )
        outcomes.add(outcome)
    assert len(outcomes) == 3


def test_many_events_of_one_instant_need_no_search_of_every_order():
    types = [f"t{number}" for number in range(40)]
    matcher = SequenceMatcher(steps_of(Expectation("x", sequence=tuple(f"{each}*" for each in types))))
    assert matcher.mismatch(of_instants([types[::-1] * 7])) is None


def test_each_failure_says_what_was_expected_and_found(workspace):
    for folio, events in enumerate(["esca", "aacse", "esxr", "es", "sca", "escaxr", "ESCA", "escA"]):
        invoice(workspace, folio, events, age=9000)
    invoice(workspace, 8, age=9000, pace=30)
    ends = "dte.accepted or dte.rejected"
    assert failed(workspace, sequence=USUAL, within="10m", count=10) == {
        "3": f"Expected {ends} after dte.status_changed, and nothing came.",
        "4": "Expected dte.emitted first, but found dte.status_changed.",
        "5": "Expected nothing more after dte.accepted + dte.status_changed, "
        "but found dte.rejected + dte.status_changed.",
        "6": "It has no verified event.",
        "7": f"Expected {ends} after dte.status_changed, and nothing came.",
        "8": "It took 20 min, and the limit is 10m.",
        None: "Expected 10 documents, but found 9.",
    }


def test_the_limit_itself_is_within_the_limit(workspace):
    invoice(workspace, 1)
    assert (failed(workspace, within="40s"), list(failed(workspace, within="39999ms"))) == ({}, ["1"])


def test_a_step_can_require_values_and_sees_a_document_change(workspace):
    invoice(workspace, 1, total=1180.0)
    invoice(workspace, 2, "esc", total=1180)
    last = StepTable("dte.accepted", {"data": {"total": 1180, "terminal": True}, "data.sii_status": "EPR"})
    checker = ExpectationChecker(Expectation("x", sequence=(*USUAL[:2], last)))
    result = checker.check(documents_matching(workspace))
    assert (result.met, len(result.under_way)) == (1, 1)
    invoice(workspace, 2, "a", total=5)
    [reason] = checker.check(documents_matching(workspace)).failed.values()
    assert "data.total = 5" in reason.message


def test_nothing_matched_fails_and_both_filters_apply(workspace):
    invoice(workspace, 1)
    invoice(workspace, 2, "esxr")
    assert failed(workspace, "type:dte.accepted", documents="type:dte.emitted", count=1) == {}
    assert failed(workspace, "source:other", sequence=USUAL) == {None: "No document matched."}
    assert failed(workspace, documents="problem:serious", count=0) == {}


def test_it_waits_for_the_rest_even_where_the_verdict_came_first(workspace):
    invoice(workspace, 1, "ca")
    assert "under way" in failed(workspace, sequence=USUAL)["1"]
    rest = threading.Timer(0.2, lambda: [invoice(workspace, 1, "es"), invoice(workspace, 2)])
    rest.start()
    assert failed(workspace, timeout=20, sequence=USUAL, count=2) == {}
    rest.join()


def test_it_does_not_wait_for_what_cannot_mend(workspace):
    invoice(workspace, 1, "escaxr")
    invoice(workspace, 2, "es", age=86400)
    assert list(failed(workspace, timeout=3600, sequence=USUAL)) == ["1", "2"]


def test_a_draft_fits_its_example_and_those_like_it(workspace):
    invoice(workspace, 1, "esac")
    draft = expectation_like(listed(workspace)[0])
    assert draft == Expectation("Like Folio 1", "source:notta", (*USUAL[:2], "dte.accepted"), "2m")
    invoice(workspace, 2, "eca")
    invoice(workspace, 3, "esxr")
    assert list(failed(workspace, sequence=draft.sequence, within=draft.within)) == ["3"]


def test_the_command(workspace, cli, tmp_path):
    invoice(workspace, 1)
    invoice(workspace, 2, "escaxr", document="<b>\x1b\uffff")
    file, report = tmp_path / "expect.toml", tmp_path / "report.xml"
    file.write_text(f'[[expect]]\nname = "In time"\nsequence = {list(USUAL)}\nwithin = "10m"')
    assert cli("expect", file, "-name:2").stdout == "Pass  In time: 1 of 1 as expected\n"
    [failure] = map(
        json.loads, cli("expect", file, "--json", "--junit", report, status=1).stdout.splitlines()
    )
    assert (failure["document_id"], failure["rule"], failure["check"]) == (
        "<b>\x1b\uffff",
        "In time",
        "sequence",
    )
    [suite] = ElementTree.parse(report).getroot()
    assert (suite.get("failures"), suite.find("testcase/failure").get("message")) == ("1", failure["message"])


@pytest.mark.parametrize("within", [None, "10m", "7d"])
def test_what_the_board_calls_unfinished_is_not_under_way(workspace, within):
    happened = ago(3 * 86400)
    put(workspace, signed_request(notta_body("late", "dte.emitted", "doc-1", happened, folio=1)), at=now_ms())
    assert listed(workspace)[0].state == "unfinished"
    [message] = failed(workspace, sequence=USUAL, within=within).values()
    assert message.endswith("and nothing came.")
