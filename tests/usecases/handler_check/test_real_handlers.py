import pytest

from hookscope.usecases.handler_check import state
from hookscope.usecases.handler_check.results import check_summary
from hookscope.usecases.handler_check.run import check_handler
from hookscope.usecases.handler_check.state import StateAddress

UNCHECKED = {"repeat_state": "skipped", "late_state": "skipped"}


@pytest.fixture
def check(workspace, add_source, monkeypatch):
    monkeypatch.setattr(state, "SETTLE_SECONDS", 0.02)
    source = add_source()
    return lambda url, *address: list(
        check_handler(workspace, source, url, state=StateAddress(*address) if address else None)
    )


def not_passed(checks):
    return {each.code: each.result for each in checks if each.result != "pass"}


def test_a_right_handler_passes_everything(check, express):
    checks = check(f"{express}/stores", f"{express}/documents/{{document}}")
    assert not_passed(checks) == {}
    assert "Not checked" not in check_summary(checks)
    assert all(each.decisive in each.exchanges for each in checks)


def test_a_handler_that_applies_repeats_and_late_events_fails(check, express):
    checks = check(f"{express}/stores-blindly", f"{express}/documents/{{document}}")
    assert not_passed(checks) == {"repeat_state": "fail", "late_state": "fail"}
    assert '{"applied": 1} → {"applied": 2}' in [each.seen for each in checks]


def test_without_its_state_the_result_says_what_was_not_checked(check, express):
    checks = check(f"{express}/stores-blindly")
    assert not_passed(checks) == UNCHECKED
    assert "Not checked: whether a repeat or a late event" in check_summary(checks)


def test_a_handler_that_works_after_it_answers_is_waited_for(check, express):
    checks = check(f"{express}/stores-repeats-later", f"{express}/documents/{{document}}", "applied")
    assert [(each.code, each.seen) for each in checks if each.result != "pass"] == [("repeat_state", "1 → 2")]


def test_a_handler_that_crashes_on_one_type_of_event_fails(check, express):
    checks = check(f"{express}/crashes-on-rejected")
    assert [(each.title, each.status) for each in checks if each.result == "fail"] == [
        ("dte.rejected gets 2xx", 500)
    ]


def test_a_crash_on_a_short_or_odd_signature_gets_advice(check, express, flask):
    advised = {**UNCHECKED, "short_signature": "advice", "odd_signature": "advice"}
    assert not_passed(check(f"{express}/no-length-check")) == advised
    in_flask = check(f"{flask}/right")  # compare_digest throws on a string outside ASCII.
    assert [each.status for each in in_flask if each.code in ("short_signature", "odd_signature")] == [
        401,
        500,
    ]


@pytest.mark.parametrize(
    ("path", "cause"), [("object", "parsed_body"), ("quoted", "secret_quoted"), ("x", "wrong_path")]
)
def test_a_refused_good_delivery_is_diagnosed(check, express, path, cause):
    good, *rest = check(f"{express}/{path}")
    assert (good.result, [each.code for each in good.causes], good.fix) == (
        "fail",
        [cause],
        good.causes[0].message,
    )
    assert {each.result for each in rest} == {"skipped"}


@pytest.mark.parametrize(
    ("address", "problem"),
    [
        (["mistyped/{document}"], "No event changed"),
        (["documents/{document}", "mistyped"], "No event changed"),
        (["documents/{document}?clock"], "changes with no event"),
    ],
)
def test_a_state_that_shows_nothing_passes_nothing(check, express, monkeypatch, address, problem):
    monkeypatch.setattr(state, "FIRST_CHANGE_SECONDS", 0.02)
    failed = [
        each for each in check(f"{express}/stores", f"{express}/{address[0]}", *address[1:]) if each.fix
    ]
    assert [(each.result, each.seen, problem in each.fix) for each in failed] == [
        ("fail", "not proved", True)
    ] * 2


def test_the_command_reads_one_field_of_the_state(cli, check, express):
    options = ["--state-url", f"{express}/documents/{{document}}?clock", "--state-field", "document.status"]
    output = cli("check", "notta", "--to", f"{express}/stores-blindly", *options, status=1).stdout
    assert 'FAIL     A late event changes nothing ("EPR" → "-11")' in output
    cli("check", "notta", "--to", express, "--state-field", "status", status=2)
    assert (
        "Give a whole URL"
        in cli("check", "notta", "--to", express, "--state-url", "ftp://x", status=1).stderr
    )
