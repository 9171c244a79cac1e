import socket
import time
from xml.etree import ElementTree

import pytest

from hookscope.usecases.handler_check.results import STATE_CODES
from hookscope.usecases.handler_check.run import check_handler
from hookscope.usecases.sources.secrets import add_secret
from hookscope.vendors.signing.signature import random_secret
from tests.support.handlers import vendor_handler
from tests.support.plain_vendors import PLAIN_PROFILES


@pytest.fixture
def not_passed(workspace, add_source, handler):
    def check(vendor, fault=None):
        source = add_source(
            vendor, **({"company_id": "acme", "environment": "test"} if vendor == "cufy" else {})
        )
        if vendor == "cufy":
            add_secret(workspace, source, "newer", key_id="k2")
        handler.answer = vendor_handler(
            vendor, fault, {"k2": "newer", **({None: "newer"} if fault == "one_key" else {})}
        )
        checks = list(check_handler(workspace, source, handler.url))
        assert all(each.fix for each in checks if each.result != "pass")
        return {
            each.code: each.result
            for each in checks
            if each.result != "pass" and each.code not in STATE_CODES
        }

    return check


@pytest.mark.parametrize("vendor", ["notta", "apifact", "cufy"])
def test_a_correct_handler_passes(not_passed, vendor):
    assert not_passed(vendor) == {}


@pytest.mark.parametrize(
    ("vendor", "fault", "failing"),
    [
        ("notta", "reserializes", ["spacing"]),
        ("notta", "latin_1", ["non_ascii"]),
        ("notta", "never_compares", ["wrong_signature", "altered_body", "short_signature", "odd_signature"]),
        ("notta", "compares_a_prefix", ["short_signature"]),
        ("notta", "skips_when_absent", ["missing_header"]),
        ("notta", "ignores_clock", ["old_timestamp", "future_timestamp"]),
        ("notta", "allows_future", ["future_timestamp"]),
        ("notta", "refuses_repeats", ["repeat"]),
        ("notta", "refuses_late", ["late"]),
        ("notta", "refuses_test", ["test_delivery"]),
        ("apifact", "guesses_version", ["unknown_version"]),
        ("cufy", "any_company", ["other_company", "other_environment"]),
        ("cufy", "one_key", ["rotation"]),
    ],
)
def test_each_fault_is_named_and_nothing_else(not_passed, vendor, fault, failing):
    assert not_passed(vendor, fault) == dict.fromkeys(failing, "fail")


@pytest.mark.parametrize(
    ("fault", "advised"),
    [("reads_any_size", {"too_large"}), ("says_400", {"wrong_signature", "altered_body"})],
)
def test_what_is_only_recommended_is_advice(not_passed, fault, advised):
    assert not_passed("cufy", fault) == dict.fromkeys(advised, "advice")


def test_refusing_by_a_crash_gets_advice(not_passed):
    assert set(not_passed("notta", "crashes").values()) == {"advice"}


def test_a_handler_that_accepts_nothing_is_not_credited_with_refusing(not_passed, handler):
    results = not_passed("notta", "redirects")
    assert results.pop("good") == "fail"
    assert set(results.values()) == {"skipped"}
    assert len(handler.received) == 2  # The second is the diagnosis.


@pytest.mark.parametrize("vendor", ["notta", "apifact"])
def test_every_type_of_event_is_sent(workspace, not_passed, handler, vendor):
    not_passed(vendor)
    bodies = b" ".join(each.body for each in handler.received).decode()
    assert [kind for kind in workspace.vendors.get(vendor).api.events if f'"{kind}"' not in bodies] == []


def test_a_slow_handler_fails(workspace, add_source, handler):
    workspace.folders.vendors.mkdir(parents=True)
    (workspace.folders.vendors / "notta.toml").write_text("transport.timeout = 1")
    handler.answer = lambda request: time.sleep(1.3) or 204
    first = next(check_handler(workspace, add_source(), handler.url))
    assert (first.result, "did not answer within 1 s" in first.seen) == ("fail", True)


@pytest.mark.parametrize("vendor", PLAIN_PROFILES)
def test_our_own_receiver_passes_for_every_vendor(workspace, add_source, receiver, vendor):
    secret = random_secret(workspace.vendors.get(vendor).signature)
    source = add_source(vendor, secret=secret, company_id="acme", environment="test")
    results = {
        each.code: each.result for each in check_handler(workspace, source, f"{receiver.url}/{vendor}")
    }
    assert {code for code, result in results.items() if result != "pass"} == {
        *STATE_CODES,
        *["rotation"] * (vendor == "cufy"),
    }


def test_json_and_junit_cannot_share_standard_output(cli, add_source, handler):
    add_source()
    refused = cli("check", "notta", "--to", handler.url, "--json", "--junit", "-", status=2)
    assert "cannot both write to stdout" in refused.stderr
    assert handler.received == []


def test_the_command_reports_as_text_json_and_junit(cli, add_source, handler):
    add_source()
    handler.answer = vendor_handler("notta")
    assert {each["result"] for each in cli.json("check", "notta", "--to", handler.url)} == {"pass", "skipped"}
    handler.answer = vendor_handler("notta", "reserializes")
    assert "Verify the raw bytes" in cli("check", "notta", "--to", handler.url, status=1).stdout
    [suite] = ElementTree.fromstring(
        cli("check", "notta", "--to", handler.url, "--junit", "-", status=1).stdout_bytes
    )
    assert (suite.get("failures"), suite.get("tests")) == ("1", str(len(suite)))
    assert [case.get("classname") for case in suite if case.find("failure") is not None] == [
        "hookscope.spacing"
    ]


def test_nothing_listening_is_a_failure(cli, add_source):
    add_source()
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        result = cli("check", "notta", "--to", f"http://127.0.0.1:{unlistening.getsockname()[1]}", status=1)
    assert "Could not connect" in result.stdout
