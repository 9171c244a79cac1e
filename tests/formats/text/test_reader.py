import base64
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hookscope.formats import detect
from hookscope.formats.capture import BadFile
from hookscope.formats.text.restore import MAX_GUESSES, restorations
from hookscope.vendors.catalog import VendorCatalog
from tests.support.files import only
from tests.support.shapes import BODY, HEADERS, LINES, SHAPES, SIGNATURE, SIGNED_AT, URL, headers_for


@pytest.mark.parametrize(
    "shape",
    ["go map", "java map", "spring request log", "php var_dump", "markdown table", "asp.net http logging"],
)
def test_all_the_headers_are_found_and_nothing_else(shape):
    found = {name.decode().title(): value.decode() for name, value in only(SHAPES[shape]).request.headers}
    assert found == HEADERS


@pytest.mark.parametrize("shape", ["fetch", "okhttp log", "c# client", "html mail", "webhook.site csv"])
def test_the_url_is_kept(shape):
    capture = only(SHAPES[shape])
    assert capture.origin + capture.request.target.decode() == URL


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        (SHAPES["go logfmt"], 1),
        (SHAPES["nginx access log"], 1),
        (SHAPES["webhook.site csv"], 1),
        (f"Headers:\nDate: Sat, 02 Jan 2027 12:00:03 GMT\n{LINES}\nBody: {BODY}", 3),
        (f"POST / HTTP/1.1\nDate: Sat, 02 Jan 2027 09:00:03 -0300\n{LINES}\n\n{BODY}", 3),
        (f"[2027-01-02 12:20:00] Notta-Signature: {SIGNATURE} body: {BODY}", 1200),
        (SHAPES["spring request log"], None),  # It is on time in Santiago, and three hours early in UTC.
        (SHAPES["quoted-printable mail"], None),  # The mail's date is not the request's.
        (SHAPES["curl verbose"], None),  # Nor is the event's.
    ],
)
def test_the_arrival_time_is_taken_only_where_the_text_settles_it(text, seconds):
    assert only(text).received_at == (seconds and (SIGNED_AT + seconds) * 1000)


@pytest.mark.parametrize(
    "record", ["INFO {headers}\nINFO body: {body}\n", "payload={body} headers={headers}\nsaved {{'id': 1}}\n"]
)
def test_each_request_of_a_log_gets_its_own_body_and_lines(record):
    bodies = [BODY.replace("912", str(number)) for number in (1, 2, 2, 3)]
    records = [record.format(headers=json.dumps(headers_for(body)), body=body) for body in bodies]
    captures = detect.read("".join(records).encode()).captures
    assert [each.request.body.decode() for each in captures] == bodies
    assert all(each.paste.text.count(b"Signature") == 1 for each in captures)


def test_signature_headers_come_from_the_profiles(tmp_path):
    text = b"log: {'HTTP_X_SELLO': 'ab12ab12ab12ab12ab12ab12'} body={\"a\":1}"
    with pytest.raises(BadFile, match="no signature header"):
        detect.read(text)
    (tmp_path / "acme.toml").write_text('[signature]\nheader = ["X-Sello"]\n')
    [capture] = detect.read(text, vendors=VendorCatalog(tmp_path)).captures
    assert (capture.request.header(b"x-sello"), capture.request.body) == (b"ab12" * 6, b'{"a":1}')


def test_code_in_a_paste_is_never_run(tmp_path):
    call = f"{{'a': open({str(tmp_path / 'ran')!r}, 'w')}}"
    list(restorations(only(f"Notta-Signature = {SIGNATURE}\n{call}").readings))
    assert not (tmp_path / "ran").exists()


PIECES = st.sampled_from(
    [
        *"'\"`\\{}[]()<>:=,\n\r\0“’\u200bİ",
        "\n> ",
        "\\ud800",
        "\\x",
        "&#0;",
        "=\n",
        "9" * 5000,
        "Notta-Signature",
    ]
)
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 40), PIECES | st.text(max_size=3)), max_size=5)


@settings(max_examples=300)
@given(st.sampled_from(sorted(SHAPES)), EDITS)
def test_damaged_text_is_refused_or_gives_requests_that_http_can_carry(shape, edits):
    text = SHAPES[shape]
    for where, length, piece in edits:
        start = int(where * len(text))
        text = text[:start] + piece + text[start + length :]
    with suppress(BadFile):
        for capture in detect.read(text.encode()).captures:
            head = capture.request.head()
            assert head.count(b"\n") == head.count(b"\r") == len(capture.request.headers) + 2
            assert len(list(restorations(capture.readings))) <= MAX_GUESSES


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("order", [1, -1])
def test_a_queues_message_holds_its_body_in_base64(order, indent):
    fields = [("data", base64.b64encode(BODY.encode()).decode()), ("attributes", HEADERS)]
    envelope = {"message": dict(fields[::order]), "subscription": "projects/shop/subscriptions/hooks"}
    capture = only(json.dumps(envelope, indent=indent))
    assert (capture.request.body, capture.restored) == (BODY.encode(), ("base64",))


@pytest.mark.parametrize("quoting", ["", "> "])
@pytest.mark.parametrize("gap", ["\n", " \n", "\n  "])
def test_the_headers_around_a_wrapped_signature_are_kept(gap, quoting):
    text = f"Headers:\nHost: a.example\nNotta-Signature:{gap}{SIGNATURE}\nAccept: */*\n\n{BODY}"
    found = only(quoting + text.replace("\n", f"\n{quoting}")).request.headers
    assert found == ((b"Host", b"a.example"), (b"Notta-Signature", SIGNATURE.encode()), (b"Accept", b"*/*"))


@pytest.mark.parametrize("write", [json.dumps, repr, lambda each: json.dumps(each, indent=2)])
@pytest.mark.parametrize("key", ["name", "Key"])
def test_a_record_may_put_the_value_before_the_name(key, write):
    body = '{"fields":[{"value":"1","name":"folio"}]}'
    records = [{"value": value, key: name} for name, value in HEADERS.items()]
    request = only(write({"headers": records, "body": body})).request
    assert {name.decode(): value.decode() for name, value in request.headers} == HEADERS
    assert request.body == body.encode()


def test_a_wikis_markup_is_not_taken_for_the_body():
    text = f"{{code:java}}\n{LINES}\n{{code}}\nh3. Body\n{{noformat}}\n{BODY}\n{{noformat}}"
    assert only(text).request.body == BODY.encode()


def test_a_printed_object_that_holds_the_raw_body_is_not_taken_for_it():
    assert only(f"{json.dumps(HEADERS)} {{ rawBody: {json.dumps(BODY)} }}").request.body == BODY.encode()
