from hookscope.model.request import Request
from tests.support.seeding import put
from tests.support.traffic import notta_body
from tests.support.vectors import VECTORS


def test_show_retells_the_signature_check(cli, add_source, receiver):
    add_source()
    receiver.deliver(notta_body(), at=1_700_000_000)
    receiver.post("/unknown", b"{}")
    [shown] = cli.json("show", 1)
    steps = {each["title"]: each for each in shown["signature_steps"]}
    assert [steps[title]["passed"] for title in ("Headers", "Secret", "Clock")] == [True, True, False]
    assert steps["Signed bytes"]["evidence"] == f"1700000000.{notta_body().decode()}"
    assert ["Fail", "Clock", "Dated"] in [line.split()[:3] for line in cli("show", 1).stdout.splitlines()]
    assert cli.json("show", 2)[0]["signature_steps"] == []
    assert "Signature\n" not in cli("show", 2).stdout


def test_each_sentence_of_a_step_has_its_own_line(cli, workspace, add_source):
    vector = next(each for each in VECTORS if each.vendor == "twilio" and each.valid)
    add_source("twilio", secret=vector.secret, signed_url=vector.url)
    lines = cli("show", put(workspace, vector.request, "twilio")).stdout.splitlines()
    assert "The form's fields are signed, and not how they are written." in map(str.strip, lines)


def test_an_unsigned_handshake_fails_no_step(cli, workspace, add_source):
    add_source("dropbox")
    [shown] = cli.json("show", put(workspace, Request("GET", b"/dropbox?challenge=a", (), b""), "dropbox"))
    assert [each["passed"] for each in shown["signature_steps"]] == [None]
