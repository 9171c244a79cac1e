import base64
import json
import tracemalloc
from urllib.parse import quote_plus
from xml.etree.ElementTree import canonicalize

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookscope.content.preview import PREVIEW, BodyPreview
from hookscope.model.message import header_block
from hookscope.model.request import Request
from hookscope.vendors.request_fields import body_field, field_values

FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data; boundary=b"
DTE = (
    '<?xml version="1.0" encoding="ISO-8859-1"?>\r\n<DTE version="1.0"><Documento ID=\'F7>T33\'>'
    "<RznSoc>Peña &amp; Muñoz</RznSoc><MntTotal>1180.00</MntTotal><Vacío/></Documento></DTE>"
)
UBL = (
    '<AttachedDocument xmlns:cbc="urn:cbc" xmlns:ds="urn:ds"><!-- <a> --><ds:SignatureValue>QUJD\nREVG'
    "</ds:SignatureValue><cbc:Description><![CDATA[<Invoice><ID>SETP99</ID></Invoice>]]></cbc:Description>"
    "</AttachedDocument>"
)
PARTS = (
    b'--b\r\nContent-Disposition: form-data; name="event"\r\n\r\n{"a":1.0}\r\n'
    b"--b\r\nContent-Type: text/xml\r\n\r\n<a>--b</a>\r\n--b\r\n\r\n\r\n--b--\r\n"
)


def preview(body, content_type="", limit=PREVIEW):
    data = body if isinstance(body, bytes) else body.encode()
    return BodyPreview(Request("POST", b"/", ((b"Content-Type", content_type.encode()),), data), limit)


def rows(node, path=""):
    for child in node.children:
        yield f"{path}/{child.name}", child
        yield from rows(child, f"{path}/{child.name}")


def tokens(shown):
    return {path: node.token for path, node in rows(shown.tree)}


@pytest.mark.parametrize(
    ("charset", "content_type"),
    [("latin-1", "text/xml"), ("latin-1", FORM), ("utf-8", "text/xml; charset=UTF-8"), ("utf-16", "")],
)
def test_xml_is_read_in_its_charset_with_tokens_as_sent(charset, content_type):
    shown = preview(DTE.encode(charset), content_type)
    assert shown.text.splitlines()[1:] == [
        '<DTE version="1.0">',
        "  <Documento ID='F7>T33'>",
        "    <RznSoc>Peña &amp; Muñoz</RznSoc>",
        "    <MntTotal>1180.00</MntTotal>",
        "    <Vacío/>",
        "  </Documento>",
        "</DTE>",
    ]
    assert tokens(shown)["/DTE/Documento/RznSoc"] == "Peña &amp; Muñoz"
    assert dict(rows(shown.tree))["/DTE/Documento/@ID"].value == "F7>T33"
    assert (shown.flaw, shown.has_fields, shown.binary) == ("", False, False)


def test_formatted_xml_means_the_same_to_a_real_parser_and_cdata_opens():
    shown = preview(UBL)
    own, inside = shown.text.split("\n\n── cbc:Description: XML ──\n")
    assert canonicalize(own, strip_text=True) == canonicalize(UBL, strip_text=True)
    assert inside == "<Invoice>\n  <ID>SETP99</ID>\n</Invoice>"
    assert tokens(shown)["/AttachedDocument/cbc:Description/XML/Invoice/ID"] == "SETP99"
    assert shown.tree.children[0].value == UBL


def test_entities_are_not_expanded_and_no_dtd_is_fetched(handler):
    doctype = f'<!DOCTYPE a SYSTEM "{handler.url}" [<!-- it\'s ] --><!ENTITY e "]><b>expanded</b>">]>'
    assert tokens(preview(f"{doctype}<a>&e;</a>")) == {"/#doctype": doctype, "/a": "&e;"}
    assert not handler.connections


def test_broken_xml_says_so_and_loses_nothing():
    shown = preview("<a><b>1</a></c>")
    assert tokens(shown) == {"/a": "", "/a/b": "not closed", "/a/b/#text": "1", "/#": "</c>"}
    assert shown.flaw == "The XML has a tag without its partner."


@pytest.mark.parametrize("text", ["<!DOCTYPE html><p>Error<br></p>", "<ana@example.com>", "<3", "tru", ""])
def test_other_text_stays_as_it_is(text):
    assert (preview(text).tree, preview(text).text) == (None, text)


@pytest.mark.parametrize(
    ("value", "name"),
    [
        (DTE, "XML"),
        (base64.b64encode(DTE.encode("latin-1")).decode(), "XML, from base64"),
        (base64.encodebytes(DTE.encode("latin-1")).decode(), "XML, from base64"),
        ("data:text/xml;base64," + base64.b64encode(DTE.encode("utf-16")).decode(), "XML, from base64"),
    ],
)
def test_xml_inside_json_opens_even_where_the_preview_cuts_it(value, name):
    body = json.dumps({"data": {"xml": value}})
    for limit in (PREVIEW, *range(len(body) - 12, len(body))):
        shown = preview(body, limit=limit)
        assert tokens(shown)[f"/data/xml/{name}/DTE/Documento/RznSoc"] == "Peña &amp; Muñoz"
        assert f"── data.xml: {name} ──" in shown.text


def test_json_inside_a_string_or_a_form_field():
    inner = '{"total":1180.00}'
    assert tokens(preview(json.dumps({"Message": inner})))["/Message/JSON/total"] == "1180.00"
    assert tokens(preview(json.dumps(inner)))["/JSON/total"] == "1180.00"
    assert tokens(preview(f"payload={quote_plus(inner)}", FORM))["/payload/JSON/total"] == "1180.00"
    assert list(tokens(preview('{"a":"[1","b":"{name}","c":"[]"}'))) == ["/a", "/b", "/c"]


def test_a_form_shows_each_field_as_sent_and_decoded():
    shown = preview("a=%2A+Pe%F1a&a=1&flag", f"{FORM}; charset=ISO-8859-1")
    assert shown.text == "a=%2A+Pe%F1a\n  → * Peña\na=1\nflag"
    assert [(path, node.token) for path, node in rows(shown.tree)] == [
        ("/a", "%2A+Pe%F1a"),
        ("/a/decoded", "* Peña"),
        ("/a", "1"),
        ("/flag", ""),
    ]


def test_a_large_file_hides_no_later_part():
    files = {"pdf": ("f.pdf", b"%PDF\0" * 200_000), "dte": ("f.xml", DTE.encode("latin-1"), "text/xml")}
    sent = httpx.Request("POST", "http://test/", data={"folio": "7"}, files=files)
    shown = preview(sent.read(), sent.headers["content-type"])
    found = tokens(shown)
    assert (found["/folio"], found["/pdf"]) == ("7", "Binary, 976.6 KiB")
    assert found["/dte/XML/DTE/Documento/RznSoc"] == "Peña &amp; Muñoz"
    assert (shown.flaw, shown.binary) == ("", False)
    assert shown.note.startswith("A preview of each part.")


@pytest.mark.parametrize("ending", [b"\r\n", b"\n"])
def test_parts_with_either_line_ending(ending):
    body = PARTS.replace(b"\r\n", ending)
    found = tokens(preview(body, MULTIPART))
    assert (found["/event/JSON/a"], found["/Part 2/XML/a"], found["/Part 3"]) == ("1.0", "--b", "")
    assert preview(body[:-8], MULTIPART).flaw == "The last part has no closing boundary."


def test_a_preview_does_not_give_its_count_as_the_arrays():
    body = json.dumps({"done": [1, 2], "items": [100] * 1000})
    found = tokens(preview(body, limit=39))
    assert (found["/done"], found["/items"], found["/items/2"]) == ("[2]", "[at least 3]", "10…")
    assert tokens(preview(body))["/items"] == "[1000]"


def test_json_that_was_cut_before_it_came_says_so():
    shown = preview('{"a":[1,2],"b":"x')
    assert (shown.flaw, shown.has_fields) == ("The JSON stops before its end.", False)
    assert tokens(shown)["/b"] == '"x…'


def offered(node, steps=()):
    for child in node.children:
        if child.step:
            yield from [] if child.nests else [((*steps, child.step), child.value)]
            yield from offered(child, (*steps, child.step))


@pytest.mark.parametrize(
    ("body", "content_type", "count"),
    [
        ('{"a":1,"\\u0061":2,"":3,"b.c":[true,{"d":"\\u00f1"}],"e":"{\\"f\\":1}","g":1234}', "", 5),
        ("a=1&a=2&b%5B0%5D=x+y&=3&c&p=%7B%22f%22%3A1%7D&n=Pe%F1a", FORM, 6),
        (PARTS.decode(), MULTIPART, 0),
        (UBL, FORM, 0),
    ],
)
def test_a_filter_finds_every_value_that_has_steps_however_the_preview_is_cut(body, content_type, count):
    headers = header_block(((b"Content-Type", content_type.encode()),))
    assert len(list(offered(preview(body, content_type).tree))) == count
    # Of a key that comes twice, a preview that ends before the second cannot know.
    for limit in range(18, len(body) + 1):
        shown = preview(body, content_type, limit)
        for steps, value in offered(shown.tree) if shown.has_fields else ():
            assert value in next(field_values([body_field(steps)], headers, body.encode()))


@pytest.mark.parametrize(
    "body", [DTE, UBL, json.dumps({"a": [-1.5e-9, True, None, "ñ😀\\"], "b": json.dumps({"c": UBL})})]
)
def test_every_cut_of_a_sound_body_has_a_tree_and_no_flaw(body):
    for limit in range(20, len(body)):
        shown = preview(body, limit=limit)
        assert (shown.tree is not None, shown.flaw) == (True, ""), limit
        assert shown.text.encode()


PIECES = "<a> </a> <b </ /> > \" ' <!-- <![CDATA[ ]]> <!D [ ] <? { } : , \\ = & % --b\n --b-- \n PGE+PC9hPg"


@given(
    st.sampled_from(["<a>", '{"a":"', "a=", "--b\n", "["]),
    st.lists(st.sampled_from(PIECES.split(" ")).map(str.encode) | st.binary(max_size=2), max_size=20),
    st.sampled_from(["", FORM, MULTIPART, "text/xml; charset=punycode"]),
    st.integers(1, 80),
)
def test_any_body_shows(start, pieces, content_type, limit):
    shown = preview(start.encode() + b"".join(pieces), content_type, limit)
    assert shown.readable.encode()
    assert all(isinstance(node.value, str) for _path, node in (rows(shown.tree) if shown.tree else ()))


@given(st.lists(st.sampled_from(PIECES.split(" ")[:14]), max_size=20))
def test_formatting_xml_changes_only_blanks(pieces):
    body = "<r></r>" + "".join(pieces)
    assert "".join(preview(body).text.split("\n\n──")[0].split()) == body


@pytest.mark.parametrize(
    ("piece", "content_type"),
    [(b"<a>", ""), (b"<a><![CDATA[", ""), (b"a=1&", FORM), (b"--b\n\nx\n", MULTIPART)],
)
def test_memory_follows_the_preview_and_not_the_body(piece, content_type):
    body = piece * 500_000
    tracemalloc.start()
    shown = preview(body, content_type, 8 << 10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert shown.tree
    assert peak < 4 << 20


def test_a_dense_body_gets_a_shorter_preview_and_says_so():
    shown = preview(b"[" + b"0," * 100_000 + b"0]")
    assert (shown.tree.token, shown.note) == (
        "[at least 2,048]",
        "A preview of the first 4 KiB of 195.3 KiB.",
    )


def test_an_empty_array_or_object_is_shown_as_it_is_written():
    assert tokens(preview('{"a":[],"b":{},"c":[7]}')) == {"/a": "[]", "/b": "{}", "/c": "[1]", "/c/0": "7"}
