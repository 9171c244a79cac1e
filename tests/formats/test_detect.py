import codecs
import gzip
import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hookscope.formats import detect
from hookscope.formats.capture import BadFile
from tests.support import files
from tests.support.files import SIGNED_AT, har_entry, har_of, ngrok_item, only, signed, site_item
from tests.support.traffic import notta_body, wire

BODY = files.pretty(notta_body())
SAMPLES = [write(BODY, signed(BODY)) for write in files.WRITERS]
SAMPLES += [
    (Path(__file__).parent / "version-1.hookcase").read_bytes(),
    b'curl ^"https://a.example/^" ^\n -H ^"A: b^" --data-raw ^"^{^\\^"a^\\^":1^}^"',
    b"printf 'a\\n' | curl a.example -H $'A: \\x41' -d @- <<END\nx\nEND\n",
]


@pytest.mark.parametrize("write", files.WRITERS)
@pytest.mark.parametrize(
    "save",
    [
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.decode().encode("utf-16-be"),
        lambda data: b"```json\n" + data + b"\n```\n",
        lambda data: b"\n \n" + data + b"\n\n",
        lambda data: data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(write, save):
    clean = write(BODY, signed(BODY))
    capture = only(save(clean))
    assert (capture.request, capture.received_at) == (only(clean).request, only(clean).received_at)
    assert (capture.request.body, capture.lossy) == (BODY, False)


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (SAMPLES[0].decode().encode("utf-16")[:-1], "not text, or is damaged"),
        (gzip.compress(SAMPLES[2]), "Unpack it"),
        (b" \n", "empty"),
        (b"Hello", "No request was found"),
        (notta_body(), "together with its headers"),
        (b'{"data": [{"id": 1}]}', "together with its headers"),
        (b'{"log": {"entries": []}}', "no HTTP request"),
        (SAMPLES[2][:200], "breaks off at line"),
        (b'{"log":\n {"entries": [,]}}', "broken at line 2, column 15"),
        (b'{"log":\n"\xf1"}', "Line 2 is not UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
        (har_of(har_entry(b"", []), {"request": {"method": "GET"}}), "Request 2, at line 20: .*`url`"),
        (har_of(har_entry(b"", [], time="25/08/2026")), "“25/08/2026” is not a time"),
        (har_of(har_entry(b"", [("A", "b\r\nC: d")])), "line break"),
        (har_of(har_entry(b"", [("A", "b")] * 1001)), "may have 1000 headers"),
        (b'{"format": "hookscope-case", "version": 2, "deliveries": [{}]}', "version 2.*Upgrade"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(data, complaint):
    with pytest.raises(BadFile, match=complaint):
        detect.read(data)


PIECES = st.sampled_from(
    [*(bytes([each]) for each in b"'\"\\^$|<&\n\r\0{[,:-@"), b"null", b"\\ud800", b"9" * 30]
)
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 20), PIECES | st.binary(max_size=4)), max_size=4)


@settings(max_examples=1500)
@given(st.sampled_from(SAMPLES), EDITS)
def test_a_damaged_file_is_refused_or_gives_requests_that_http_can_carry(data, edits):
    for where, length, piece in edits:
        start = int(where * len(data))
        data = data[:start] + piece + data[start + length :]
    with suppress(BadFile):
        for capture in detect.read(data).captures:
            head = capture.request.head()
            assert head.count(b"\n") == head.count(b"\r") == len(capture.request.headers) + 2


def test_har_entries_are_put_in_arrival_order_and_those_that_are_not_http_left_out():
    found = detect.read(
        har_of(
            har_entry(b"second", [(":authority", "a"), ("A", "1")], "2026-08-25T12:11:36.5-04:00", 500),
            har_entry(b"", [], url="data:image/png;base64,AAAA"),
            har_entry(b"first", [], "2026-08-25 16:11:34"),
        )
    )
    first, second = found.captures
    assert (first.request.body, first.received_at, first.answered) == (b"first", SIGNED_AT * 1000, True)
    assert (second.received_at, second.status, second.answered) == (SIGNED_AT * 1000 + 2500, 500, False)
    assert (second.request.headers, second.origin, found.skipped) == (
        ((b"A", b"1"),),
        "https://shop.example",
        1,
    )


@pytest.mark.parametrize(
    ("headers", "request_fields", "body", "lossy"),
    [
        ([], {"postData": None, "_content": {"text": "AP/+", "encoding": "base64"}}, b"\0\xff\xfe", False),
        ([], {"postData": {"text": "a=%7e", "params": [{"name": "a", "value": "~"}]}}, b"a=%7e", False),
        ([], {"postData": {"params": [{"name": "a", "value": "b c"}]}}, b"a=b+c", True),
        ([], {"postData": {"text": "Ã±"}, "bodySize": 2}, "ñ".encode(), False),
        ([], {"postData": {"text": "a\ufffd"}}, "a\ufffd".encode(), True),
        ([], {"postData": None, "_requestBodyStatus": "discarded:too-large"}, b"", True),
        ([("Content-Length", "9")], {"postData": {"text": "abc"}}, b"abc", True),
        ([("Content-Encoding", "gzip")], {"postData": {"text": "abc"}}, b"abc", True),
    ],
)
def test_a_har_body_is_in_doubt_only_where_bytes_may_be_lost(headers, request_fields, body, lossy):
    capture = only(har_of(har_entry(b"", headers, **request_fields)))
    assert (capture.request.body, capture.lossy) == (body, lossy)


def test_ngrok_lists_the_newest_first_and_may_cut_a_body_short():
    items = [
        ngrok_item(wire("/cut", b"abcdef")[:-2], response={"status_code": 502}),
        ngrok_item(wire("/whole", b"\0\xff\r\n")),
    ]
    whole, cut = detect.read(json.dumps({"requests": items}).encode()).captures
    assert (whole.request.body, whole.lossy, whole.answered) == (b"\0\xff\r\n", False, True)
    assert (cut.request.body, cut.lossy, cut.status) == (b"abcd", True, 502)


def test_webhook_site_gives_one_item_a_list_or_pages_with_times_in_utc():
    item = site_item(b"{}", [])
    page = json.dumps({"data": [item, {"type": "email", "content": "", "headers": {}}]})
    assert only(json.dumps(item)) == only(json.dumps([item])) == only(page)
    assert only(page).received_at == (SIGNED_AT + 1) * 1000
    assert len(detect.read(f"{page}\n{page}".encode()).captures) == 2
