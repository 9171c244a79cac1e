import json

import pytest

from tests.support.seeding import put, signed_request
from tests.support.traffic import notta_body


@pytest.fixture(autouse=True)
def deliveries(workspace, add_source):
    add_source()
    for folio in (336, 1000):
        put(workspace, signed_request(notta_body(f"e{folio}", folio=folio, host="example.com:8080")))


def ids(result):
    return [json.loads(line)["id"] for line in result.stdout.splitlines()]


def test_a_filter_is_saved_used_and_removed(cli):
    cli("filters", "save", "Año nuevo", "-body.data.folio:336", "source:Notta")
    assert cli("filters", "show", "AÑO NUEVO").stdout == "-body.data.folio:336 source:Notta\n"
    assert ids(cli("log", "--saved", "año nuevo", "--json")) == [2]
    assert "already named Año nuevo" in cli("filters", "save", "AÑO nuevo", "id:1", status=1).stderr
    assert "is not a filter" in cli("filters", "save", "Año nuevo", "a:b", "--replace", status=1).stderr
    assert "source:Notta" in cli("filters", "list").stdout
    cli("filters", "save", "Año nuevo", "id:1", "--replace")
    assert json.loads(cli("filters", "list", "--json").stdout) == {"name": "Año nuevo", "filter": "id:1"}
    cli("filters", "remove", "Año nuevo")
    assert "No saved filter is named" in cli("log", "--saved", "Año nuevo", status=1).stderr


@pytest.mark.parametrize(
    ("typed", "meant", "status"),
    [
        ("data.folio:336", "write body.data.folio:336", 0),
        ("-data.folio:336", "write body.data.folio:336", 0),
        ("folio=336", "write body.data.folio:336", 0),
        ("dte_id:doc-1", "write body.data.dte_id:doc-1", 0),
        ("Content-Type:*json", "write header.content-type:*json", 0),
        ("order.total:5", "write body.order.total:5", 0),
        ("body.data.foilo:336", "mean body.data.folio:336?", 0),
        ("source:nota", "mean source:notta?", 0),
        ("type:emitted", "mean type:dte.emitted?", 0),
        ("folio:>5", "mean body.data.folio:>5?", 1),
        ("sorce:notta", "mean source:notta?", 1),
        ("verdict:stael", "mean verdict:stale?", 1),
        ("header:X-Id:7", "mean header.x-id:7?", 1),
        ("body.data.folio:>1,000", "such as >1000", 1),
        ("body.data.folio:>many", "such as >1000", 1),
    ],
)
def test_a_term_that_misses_gets_a_suggestion(cli, typed, meant, status):
    assert meant in cli("log", typed, status=status).stderr


@pytest.mark.parametrize("typed", ["example.com:8080", '"data.folio:1"', "body.data.folio:1", "status:401"])
def test_a_sound_term_gets_none(cli, typed):
    assert cli("log", typed, "--json").stderr == ""


def test_a_wait_that_finds_nothing_suggests_too(cli):
    assert "body.data.folio:336" in cli("wait", "data.folio:336", "--timeout", "0", status=1).stderr
