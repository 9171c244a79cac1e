import csv
import io

import pytest
from click.testing import CliRunner

from hookscope.cli.timeline import timeline_command
from tests.support.documents import invoice
from tests.support.traffic import eventually, notta_body


@pytest.fixture
def timeline(add_source, workspace):
    add_source()
    invoice(workspace, 10, "escaxr")
    invoice(workspace, 9, "esca", pace=2, age=100)
    invoice(workspace, 200, "eesca")
    return lambda *arguments: CliRunner().invoke(timeline_command, arguments)


@pytest.mark.parametrize(
    ("sort", "folios"),
    [("newest", "10 9 200"), ("worst", "9 200 10"), ("name", "9 10 200"), ("took", "200 10 9")],
)
def test_sorting_puts_the_most_last_in_the_table_and_in_csv(timeline, sort, folios):
    table = timeline("--sort", sort).stdout.splitlines()[1:]
    assert [line.split()[2] for line in table] == folios.split()
    rows = csv.DictReader(io.StringIO(timeline("--sort", sort, "--csv", "--last", "2").stdout))
    assert [row["name"] for row in rows] == folios.split()[1:]


def test_csv_has_each_documents_state_and_problems(timeline):
    [row] = csv.DictReader(io.StringIO(timeline("name:10", "--csv").stdout))
    assert (row["state"], row["problems"], row["events"], row["took_seconds"]) == (
        "in_doubt",
        "contradictory",
        "6",
        "50.0",
    )
    assert timeline("--csv", "--totals").exit_code == 2


def test_each_total_is_the_count_of_its_filter(timeline, cli):
    count, _headings, *rows = timeline("--totals").stdout.splitlines()
    totals = {row.split()[1]: int(row.split()[0]) for row in rows}
    assert (count, totals["state:accepted"], totals["problem:repeat"], len(totals)) == (
        "3 documents",
        2,
        1,
        6,
    )
    for term, total in totals.items():
        assert len(timeline(term, "--json").stdout.splitlines()) == total
    [record] = cli.json("timeline", "--totals")
    assert (record["states"], record["problems"]) == (
        {"accepted": 2, "in_doubt": 1},
        {"contradictory": 1, "repeat": 1},
    )
    assert [each["count"] for each in record["sequences"]] == [2, 1]


def test_a_handlers_refusal_shows_among_the_problems(cli, add_source, receiver, handler):
    add_source(forward_url=handler.url)
    handler.answer = lambda request: 422
    receiver.deliver(notta_body())
    assert eventually(lambda: "1 failed at the handler" in cli("timeline").stdout)
