from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookscope.model.filter_text import FilterError, filter_term
from hookscope.usecases.deliveries.completion import complete_filter
from hookscope.usecases.deliveries.query import check_filter, set_note, set_starred
from hookscope.usecases.deliveries.suggestions import suggest
from tests.support.logs import logged
from tests.support.seeding import put, request_with
from tests.support.traffic import cufy_body, notta_body

ODD = 'it\'s "50%_*" [x], \\'


@pytest.fixture
def matches(workspace, add_source, receiver):
    add_source(), add_source("cufy")
    receiver.deliver(notta_body("a", "dte.accepted", name="Two Words"))
    receiver.deliver(notta_body("a", "dte.accepted", name="Two Words"))
    receiver.deliver(notta_body("b", document=ODD), at=1)
    receiver.deliver(notta_body("c", sii_status="TEST"), headers=[("X-Trace", "needle")])
    receiver.deliver(cufy_body(), "cufy")
    receiver.post("/stray?q=1", b'\0{"total":1180.00}', method="PUT")
    set_starred(workspace, [5], True)
    set_note(workspace, 1, "ticket 77")
    return lambda text: [each.id for each in logged(workspace, text)]


def test_each_kind_of_term(matches):
    expected = {
        "": [1, 2, 3, 4, 5, 6],
        "source:notta": [1, 2, 3, 4],
        "source:cufy,inbox": [5, 6],
        "vendor:cufy": [5],
        "verdict:stale": [3],
        "Verdict:Stale": [3],
        "is:duplicate": [2],
        "is:rejected": [3],
        "is:starred": [5],
        "is:noted": [1],
        "type:dte.* -is:test": [1, 2, 3],
        "-type:dte.*": [5, 6],
        "doc:doc-1 source:notta -is:repeat": [1, 4],
        "event:a": [1, 2],
        "status:401": [3],
        "status:2xx method:put": [6],
        "id:2..3": [2, 3],
        "since:10m": [1, 2, 3, 4, 5, 6],
        "until:10m": [],
        "since:2001-01-01 until:2002-01-01": [],
        '"two words"': [1, 2],
        '"words two"': [],
        "words two": [1, 2],
        "needle": [4],
        "1180.00": [6],
        "/stray?q": [6],
        '"ticket 77"': [1],
        "%": [3],
        "'; DROP TABLE deliveries": [],
        filter_term("doc", ODD): [3],
    }
    assert {text: matches(text) for text in expected} == expected


def test_case_counts_only_where_it_tells_names_apart(workspace):
    for name in ("import/Case", "import/case", "import/Other"):
        put(workspace, request_with(b""), "inbox", into=name)
    for name, ids in {"Case": [1], "case": [2], "CASE": [1, 2], "other": [3], "O*": [3]}.items():
        assert [each.id for each in logged(workspace, f"source:import/{name}")] == ids


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("colour:red", "colour: is not a filter"),
        ("verdict:good", "such as .*too_large"),
        ("status:abc", "such as 401"),
        ("since:soon", "such as 30s"),
        ("source:", "needs a value"),
        ('"open', "never closed"),
        ("a " * 200, "at most"),
    ],
)
def test_a_mistake_is_explained(text, said):
    with pytest.raises(FilterError, match=said):
        check_filter(text)


WORDS = [
    "is:",
    "doc:",
    "body.",
    "header.a:",
    "body.a:",
    ">",
    "since:",
    "id:",
    "status:",
    '"',
    "-",
    ",",
    "*",
    "\\",
    " ",
    "9" * 20,
    "\0",
    "\ud800",
    "0001-01-01",
    "test",
    "[",
    "d",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=8).map("".join))
def test_any_text_is_a_filter_or_gets_a_message(workspace, text):
    with suppress(FilterError):
        assert logged(workspace, text) == []
    complete_filter(workspace, text, len(text))
    suggest(workspace, text, matched=False)
