import json

import pytest

from hookscope.errors import HookscopeError
from hookscope.scenarios.twists import Twist
from hookscope.usecases.scenarios import play
from hookscope.usecases.scenarios.catalog import scenario_named, scenarios_for
from hookscope.usecases.scenarios.record import save_as_scenario
from hookscope.vendors.signing.signature import random_secret
from tests.support.logs import flags, logged, verdicts
from tests.support.plain_vendors import PLAIN_PROFILES
from tests.support.traffic import notta_body


@pytest.mark.parametrize("vendor", PLAIN_PROFILES)
def test_every_scenario_verifies_with_no_flag(cli, workspace, add_source, receiver, vendor):
    secret = random_secret(workspace.vendors.get(vendor).signature)
    source = add_source(vendor, secret=secret, company_id='a "quoted" id', environment="prod")
    names = scenarios_for(workspace, source).scenarios.keys()
    assert {"accepted", "rejected"} <= names
    for name in names:
        cli("send", vendor, name, "--to", f"{receiver.url}/{vendor}")
    assert set(verdicts(workspace)) == {"verified"}
    assert set(flags(workspace)) <= {"", "test"}
    assert all(each.event_id and each.event_type for each in logged(workspace))


@pytest.mark.parametrize("vendor", PLAIN_PROFILES)
def test_every_vendor_is_recognised_in_the_inbox_and_flagged(cli, workspace, add_source, receiver, vendor):
    add_source(vendor, secret=random_secret(workspace.vendors.get(vendor).signature))
    cli("send", vendor, "accepted", "--to", f"{receiver.url}/elsewhere", "--twist", "duplicate")
    assert {(each.source, each.vendor) for each in logged(workspace)} == {("inbox", vendor)}
    assert flags(workspace).count("duplicate") == 1


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("twist", "sign", "count"),
    [
        ("shuffle", "is:out_of_order", 4),
        ("duplicate", "is:duplicate", 5),
        ("drop", "verdict:verified", 3),
        ("delay", "is:out_of_order", 4),
        ("tamper", "verdict:bad_signature", 4),
        ("stale", "verdict:stale", 4),
    ],
)
def test_each_twist_shows_in_the_log(
    cli, workspace, add_source, receiver, monkeypatch, twist, sign, count, seed
):
    monkeypatch.setattr(play, "DELAY_SECONDS", 0)
    add_source("apifact")
    cli("send", "apifact", "accepted", "--to", f"{receiver.url}/apifact", "--twist", twist, "--seed", seed)
    assert logged(workspace, sign)
    assert len(logged(workspace)) == count


def test_a_seed_repeats_its_twists(workspace, add_source):
    scenario = scenario_named(workspace, add_source(), "accepted")
    config = [
        [(move.number, move.twist) for move in play.plan_scenario(scenario, {}, set(Twist), seed)]
        for seed in (7, 7, 8)
    ]
    assert config[0] == config[1] != config[2]


def test_values_can_be_changed(cli, add_source, handler):
    add_source()
    cli("send", "notta", "accepted", "--to", handler.url, "--set", "folio=9", "--set", 'document=a"b')
    assert {
        (data["folio"], data["dte_id"])
        for each in handler.received
        for data in [json.loads(each.body)["data"]]
    } == {(9, 'a"b')}
    assert (
        "It has: document"
        in cli("send", "notta", "accepted", "--to", handler.url, "--set", "nope=1", status=1).stderr
    )


def test_a_value_that_breaks_the_json_is_refused_before_sending(cli, add_source, handler):
    add_source()
    result = cli("send", "notta", "accepted", "--to", handler.url, "--set", "folio=abc", status=1)
    assert "Give a number" in result.stderr
    assert handler.received == []


def test_send_fails_when_a_tampered_delivery_is_accepted(cli, add_source, handler):
    add_source()
    assert (
        "not as they should be: 1"
        in cli("send", "notta", "accepted", "--to", handler.url, "--twist", "tamper", status=1).stderr
    )


@pytest.mark.parametrize("command", [["send", "notta", "accepted"], ["check", "notta"]])
def test_going_beyond_this_machine_asks_first(cli, add_source, command):
    add_source()
    assert "--yes" in cli(*command, "--to", "https://handler.invalid/hook", status=1).stderr


def test_a_captured_sequence_plays_again_with_its_repeats_and_disorder(cli, workspace, add_source, receiver):
    add_source()
    for event, at in (("b", "16:12:14"), ("a", "16:11:34"), ("b", "16:12:14")):
        receiver.deliver(
            notta_body(event, at=f"2026-08-25T{at}Z", text="{{braces}} a"),
            headers=[("Authorization", "hush")],
        )
    path = save_as_scenario(workspace, [1, 2, 3], "mine")
    cli("send", "notta", "mine", "--to", f"{receiver.url}/notta")
    assert flags(workspace) == ["", "out_of_order", "duplicate"] * 2
    again = logged(workspace, "id:4..6")
    assert len({each.document_id for each in again} - {"doc-1"}) == 1
    assert again[0].order_value - again[1].order_value == 40e6
    assert json.loads(cli("show", 4, "--body").stdout)["data"]["text"] == "{{braces}} a"
    assert "hush" not in path.read_text()
    with pytest.raises(HookscopeError, match="exists already"):
        save_as_scenario(workspace, [1], "mine")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'vendor = "notta"\n[scenarios.x]\nevents = [{ body = "{{who}}" }]',
            "scenarios.x.events[0]: Expected a value for `who`",
        ),
        ('vendor = "notta"\n[scenarios.x]\nevents = [{}]', "Expected a `body`"),
        ('vendor = "notta"\n[scenarios.x]\nevents = [{ repeats = 1 }]', "an earlier event"),
        ("vendor = ", "is not TOML"),
        ('vendor = "nota"\n[scenarios.x]\nevents = [{ body = "" }]', "vendor: There is no vendor named nota"),
    ],
)
def test_a_bad_file_is_named_and_the_others_still_work(workspace, add_source, text, message):
    workspace.folders.scenarios.mkdir(parents=True)
    (workspace.folders.scenarios / "bad.toml").write_text(text)
    offer = scenarios_for(workspace, add_source())
    assert "accepted" in offer.scenarios
    assert "bad.toml" in offer.problems[0]
    assert message in offer.problems[0]
