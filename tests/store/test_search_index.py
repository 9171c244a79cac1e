"""Text and fields are found however they were written, with the index or without it."""

import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hookscope.model.filter_text import filter_term
from hookscope.model.ordering import Sort
from hookscope.model.source import Source
from hookscope.store import index_entry, search_index
from hookscope.store.filter_field import IndexKeys
from hookscope.store.index_entry import MAX_INDEXED, StoredRequest, block_entry
from hookscope.usecases.deliveries.delete import delete_deliveries
from hookscope.usecases.deliveries.query import Query, find_deliveries, set_note
from hookscope.usecases.indexing import update_derived_tables
from hookscope.usecases.sources.manage import change_source
from tests.support.seeding import put, request_with, signed_request
from tests.support.traffic import notta_body

FORM = [("Content-Type", "application/x-www-form-urlencoded")]
GZIP = [("Content-Encoding", "gzip")]


@pytest.fixture(params=["indexed", "not indexed"])
def logged_apart(request, workspace):
    """Logs each request in a block of its own, and returns a function from a filter to their places."""

    def log(*requests):
        ids = [fill(workspace, each) for each in requests]
        if request.param == "indexed":
            update_derived_tables(workspace)
        return lambda text, **order: [
            ids.index(each) for each in find_deliveries(workspace, Query(text, **order)) if each in ids
        ]

    return log


def fill(workspace, request, source="inbox"):
    with workspace.log.writing():
        logged = put(workspace, request, source)
        for _each in range(search_index.BLOCK):
            put(workspace, request_with(b""), "inbox")
    return logged


def found(workspace, text):
    return list(find_deliveries(workspace, Query(text)))


def test_a_name_is_found_however_it_was_written(logged_apart):
    matches = logged_apart(
        request_with('{"name":"José Muñoz"}'.encode()),
        request_with('{"name":"JOSÉ MUÑOZ"}'.encode()),
        request_with(json.dumps({"name": "José Muñoz"}).encode()),
        request_with(b"name=Jos%C3%A9+Mu%C3%B1oz", FORM),
        request_with(gzip.compress('{"name":"José Muñoz"}'.encode()), GZIP),
        request_with('{"name":"Jose\N{COMBINING ACUTE ACCENT} Mun\N{COMBINING TILDE}oz"}'.encode()),
        request_with('{"name":"José Muñoz"}'.encode("latin-1")),
        request_with(json.dumps({"pad": "x" * 3 * MAX_INDEXED, "name": "José Muñoz"}).encode()),
        request_with(bytes(range(256)) + b"<name>Jos&eacute; Mu&#241;oz</name>"),
        request_with(json.dumps({"inner": json.dumps({"name": "José Muñoz"})}).encode()),
        request_with(b"", target=b"/hook?name=Jos%C3%A9+Mu%C3%B1oz"),
        request_with(bytes(1), [("X-Name", "José Muñoz")]),
        request_with(b'{"name":"Jose Munos"}'),
    )
    for text in ("Muñoz", "munoz", "MUÑOZ", '"josé muñoz"', "oz"):
        assert matches(text) == list(range(12)), text
    assert matches("-muñoz") == [12]
    assert matches("u00f1oz") == [2, 7, 9]
    assert matches("mu%c3%b1oz") == [3, 10]
    assert matches('body.name:"jose munoz"') == matches("body.name:*Muñoz") == list(range(8))


def test_a_plus_is_a_space_only_in_a_form_or_a_query(logged_apart):
    matches = logged_apart(
        request_with(b"a=one+two", FORM), request_with(b"", target=b"/?a=one+two"), request_with(b"one+two")
    )
    assert (matches('"one two"'), matches("one+two")) == ([0, 1], [0, 1, 2])


def test_a_field_is_read_as_a_whole_parse_would_read_it(logged_apart):
    matches = logged_apart(
        request_with(b'{"a":{"b":2,"b":1}}'),
        request_with(b'{"a":5,"a":{"b":1}}'),
        request_with(b'{"a":{"b":1},"a":{}}'),
        request_with(b'{"\\u0061":{"b":[1]},"\\ud800":"\xff"}'),
        request_with(b'\xef\xbb\xbf{"a":{"b":1},"c":NaN}'),
        request_with(b'{"a":{"b":{"c":1}}}'),
        request_with('{"a\\"ñ":{"0":1}}'.encode()),
    )
    assert (matches("body.a.b:1"), matches(r"body.a\"ñ.0:1")) == ([0, 1, 3, 4], [6])


def test_fields_match_whole_values_patterns_and_ranges(logged_apart):
    matches = logged_apart(
        request_with(b'{"data":{"folio":336,"total":1180.00,"paid":true,"on":"2026-08-25"}}'),
        request_with(b'{"data":{"folio":3360,"total":"999.5","paid":null,"on":"2026-09-01"}}'),
        request_with(b'{"data":{"folio":"0336","total":-5,"on":""},"tags":["a","b"]}', [("X-A", "1")] * 2),
        request_with(b'[{"sku":"x"},{"sku":"y","a.b c":1}]', [("User-Agent", "Notta-Webhooks/1.0")]),
        request_with(b'{"folio":336', [("X-A", "1"), ("x-a", "2")]),
    )
    expected = {
        "body.data.folio:336": [0],
        "body.data.folio:0336,3360": [0, 1, 2],
        "-body.data.folio:336": [1, 2, 3, 4],
        "body.folio:336": [],
        "body.data.total:1180": [0],
        "body.data.total:>1000": [0],
        "body.data.total:>1180": [],
        "body.data.total:>=1180": [0],
        "body.data.total:<1000": [1, 2],
        "body.data.total:<-4.999": [2],
        "body.data.total:>-6 body.data.total:<0": [2],
        "body.data.total:<0,>1000": [0, 2],
        'body.data.total:">1000"': [],
        "body.data.on:>2026-08-31": [1],
        'body.data.on:""': [2],
        "body.data.paid:true": [0],
        "body.data.paid:null": [1],
        "body.data.paid:*": [0, 1],
        "body.tags:b": [2],
        "body.tags.0:b": [],
        "body.*.sku:y": [3],
        r"body.1.a\.b\ c:1": [3],
        "header.user-agent:Notta-*": [3],
        "Header.User-Agent:notta": [],
        "header.x-a:2": [4],
    }
    assert {text: matches(text) for text in expected} == expected
    by_total = {"sort": Sort.FIELD, "sort_field": "body.data.total"}
    assert matches("", **by_total) == [3, 4, 2, 1, 0]
    assert matches("folio", descending=True, **by_total) == [0, 1, 2, 4]


def test_the_index_rules_out_the_blocks_that_it_has_reached(workspace):
    for number in range(4):
        fill(workspace, request_with(b'{"n":%d,"word":"word%d"}' % (number, number)))
    update_derived_tables(workspace)
    for keys in (
        IndexKeys(text=index_entry.text_query(["word2"])),
        IndexKeys(fields=index_entry.value_query("body.n", "2")),
    ):
        assert search_index.candidates(workspace.log, 0, [[keys]]) == ([2], 64)


def test_notes_and_documents_can_change_after_indexing(workspace, add_source):
    add_source()
    logged = fill(workspace, signed_request(notta_body(document="doc-old", ref="doc-new")), "notta")
    update_derived_tables(workspace)
    set_note(workspace, logged, "Llamó el cliente")
    assert found(workspace, "LLAMO") == found(workspace, "doc:*old") == [logged]
    set_note(workspace, logged, "")
    change_source(workspace, Source("notta", "notta", document_field="data.ref"))
    for _pass in ("stale", "built again"):
        assert (found(workspace, "llamo"), found(workspace, "doc:*new")) == ([], [logged])
        update_derived_tables(workspace)


def test_a_body_that_is_replaced_is_searched_anew(workspace):
    logged = fill(workspace, request_with(b"before"))
    update_derived_tables(workspace)
    workspace.log.rows("UPDATE requests SET body = ? WHERE id = ?", ["después".encode(), logged])
    for _pass in ("stale", "built again"):
        assert (found(workspace, "before"), found(workspace, "despues")) == ([], [logged])
        update_derived_tables(workspace)


def trigrams(workspace):
    workspace.log.rows("CREATE VIRTUAL TABLE IF NOT EXISTS temp.v USING fts5vocab(main, search_text_0, row)")
    return {term for (term,) in workspace.log.rows("SELECT term FROM v")}


def test_deleted_text_leaves_the_index(workspace):
    gone, kept = (fill(workspace, request_with(body)) for body in ("жщю".encode(), b"kept"))
    update_derived_tables(workspace)
    assert "жщю" in trigrams(workspace)
    delete_deliveries(workspace, [gone])
    assert found(workspace, "kept") == [kept]
    update_derived_tables(workspace)
    assert "kep" in trigrams(workspace)
    assert "жщю" not in trigrams(workspace)


def test_a_delivery_deleted_during_a_step_is_not_indexed(workspace, monkeypatch):
    gone = fill(workspace, request_with("жщю".encode()))

    def delete_meanwhile(block):
        delete_deliveries(workspace, [gone])
        return block_entry(block)

    monkeypatch.setattr(search_index, "block_entry", delete_meanwhile)
    update_derived_tables(workspace)
    assert "жщю" not in trigrams(workspace)


def test_a_search_crosses_parts(workspace):
    needle = request_with(b'{"needle":5}')
    first = fill(workspace, needle)
    skip_to = 3 * search_index.PART - 2
    workspace.log.rows("UPDATE sqlite_sequence SET seq = ? WHERE name = 'deliveries'", [skip_to])
    ids = [first, *(put(workspace, needle, "inbox") for _each in range(20))]
    update_derived_tables(workspace)
    assert found(workspace, "needle") == found(workspace, "body.needle:>4") == ids
    assert list(find_deliveries(workspace, Query("needle"), last=20)) == ids[1:]


AWKWARD = st.sampled_from([*'aÑß"\\,% +&;\r\nİ1.e\N{GRINNING FACE}', chr(0)])


@settings(max_examples=25)
@given(value=st.text(AWKWARD, min_size=1, max_size=8), escaped=st.booleans())
def test_any_value_is_found_with_the_index_and_without(workspace, value, escaped):
    logged = fill(workspace, request_with(json.dumps({"v": value}, ensure_ascii=escaped).encode()))
    for _pass in ("not indexed", "indexed"):
        assert logged in found(workspace, filter_term("body.v", value))
        assert logged in found(workspace, filter_term("", value).removeprefix(":"))
        update_derived_tables(workspace)


@given(st.lists(st.text(st.sampled_from('ab,"\r\n '), max_size=12), max_size=4))
def test_a_blocks_text_keeps_every_trigram(bodies):
    text = block_entry(StoredRequest(1, None, None, b"/", b"", body.encode()) for body in bodies).text
    assert all(body[at : at + 3] in text for body in bodies for at in range(len(body) - 2))
