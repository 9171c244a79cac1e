import pytest

from hookscope.errors import HookscopeError
from hookscope.usecases.expectations.definition import (
    Expectation,
    StepTable,
    expectations_toml,
    limit_of,
    read_expectations,
)
from hookscope.usecases.expectations.drafting import read_sequence_lines, sequence_lines
from hookscope.usecases.expectations.saved import delete_expectation, save_expectation, saved_expectations

AWKWARD = Expectation(
    'Señor "X"\x7f😀',
    'source:notta "a b"',
    ("a|b+", StepTable("c?", {"data.total": 1.5, "header:X-Id": 'a, "b" where', "ok": True})),
    "1h30m",
    0,
)


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ('sequence = ["dte.*"]', r"expect\[0\].sequence\[0\]: Expected whole event types"),
        ('sequence = ["a", "b+|c"]', r"sequence\[1\]"),
        ('sequence = ["a, b"]', "whole event types"),
        ('sequence = "a"', "sequence"),
        ('sequence = [{ type = "a", where = { on = 2026-01-01 } }]', "true or false for on"),
        ('within = "10"', "such as 90s"),
        ('within = "-5m"', "such as 90s"),
        ('count = 1\ndocuments = "verdict:nope"', "documents: verdict"),
        ('count = 1\nwhithin = "1m"', "whithin"),
        ("sequence = []", "expects nothing"),
        ('count = 1\n[[expect]]\nname = "x"\ncount = 2', "Another expectation is named x"),
    ],
)
def test_a_mistake_is_named_with_its_key(tmp_path, keys, complaint):
    (tmp_path / "e.toml").write_text(f'[[expect]]\nname = "x"\n{keys}')
    with pytest.raises(HookscopeError, match=complaint):
        read_expectations(tmp_path / "e.toml")


def test_an_empty_file_cannot_pass(tmp_path):
    (tmp_path / "e.toml").touch()
    with pytest.raises(HookscopeError, match="at least one"):
        read_expectations(tmp_path / "e.toml")


def test_times_as_people_write_them():
    written = ["90s", "1m 30s", "1.5m", "90000ms", "1.5 min", "90S"]
    assert {limit_of(Expectation("x", within=each)) for each in written} == {90_000}


def test_the_file_and_the_editor_lose_nothing(tmp_path):
    (tmp_path / "e.toml").write_text(expectations_toml([AWKWARD]), "utf-8-sig", newline="\r\n")
    assert read_expectations(tmp_path / "e.toml") == [AWKWARD]
    assert read_sequence_lines(sequence_lines(AWKWARD)) == AWKWARD.sequence


def test_saving_keeps_the_order_and_overwrites_no_other(workspace):
    second, renamed = Expectation("second", count=2), Expectation("renamed", count=1)
    for each in (AWKWARD, second):
        save_expectation(workspace, each)
    with pytest.raises(HookscopeError, match="named second"):
        save_expectation(workspace, second, replacing=AWKWARD.name)
    assert saved_expectations(workspace) == [AWKWARD, second]
    save_expectation(workspace, renamed, replacing=AWKWARD.name)
    assert saved_expectations(workspace) == [renamed, second]
    delete_expectation(workspace, "second")
    assert saved_expectations(workspace) == [renamed]
