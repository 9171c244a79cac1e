import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookscope.formats import detect, headers_and_body
from hookscope.formats.capture import BadFile
from tests.support.files import only, pretty
from tests.support.traffic import wire

BODY = b'{"a":1,"b":[2]}'


@given(st.lists(st.binary() | st.sampled_from([b"a\r\n", b"\n", b"GET / HTTP/1.1\r\n\r\n"]), min_size=1))
def test_requests_as_on_the_wire_are_cut_by_their_length(bodies):
    captures = detect.read(b"".join(wire("/h", body) for body in bodies)).captures
    assert [each.request.body for each in captures] == bodies
    assert not any(each.lossy for each in captures)


@pytest.mark.parametrize(
    "after", [b"", b"\n", b"\n\n\n", b"\n```\nThanks!", b"\n\nRegards,\nSupport", b"\n-- Support"]
)
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("body", [BODY, pretty(BODY), b"a=1&b=2"])
def test_pasting_changes_line_ends_and_adds_lines(body, line_end, after):
    text = b"It fails:\n\n" + wire("/h?a=%2F", body).replace(b"\r\n", b"\n") + after
    capture = only(text.replace(b"\n", line_end))
    assert (capture.request.target, capture.request.body, capture.lossy) == (b"/h?a=%2F", body, False)


def test_the_length_restores_crlf_that_pasting_lost():
    assert only(wire("/", b"a\r\nb\r\nc").replace(b"\r\n", b"\n")).request.body == b"a\r\nb\r\nc"


def test_a_body_that_grew_after_sending_is_kept_whole_and_in_doubt():
    capture = only(wire("/", BODY).replace(BODY, pretty(BODY)) + b"\n")
    assert (capture.request.body, capture.lossy) == (pretty(BODY), True)


def test_a_response_gives_the_status():
    refusal = b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 401 Unauthorized\r\nContent-Length: 3\r\n\r\nno\n"
    captures = detect.read(wire("/1", BODY) + refusal + wire("/2", BODY)).captures
    assert [(each.status, each.answered) for each in captures] == [(401, False), (None, True)]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_chunks_are_joined(line_end):
    text = b"POST / HTTP/1.1\nTransfer-Encoding: chunked\n\n2\nab\n3;x=y\ncde\n0\n\n".replace(b"\n", line_end)
    assert (only(text).request.body, only(text).lossy) == (b"abcde", False)
    assert only(text.partition(b"de")[0]).lossy


def test_a_body_straight_after_the_headers_is_refused():
    with pytest.raises(BadFile, match=r"at line 2: .*An empty line goes before the body"):
        only(b'\nPOST / HTTP/1.1\nA: b\n{"a": 1}')


@pytest.mark.parametrize(
    "head",
    [
        b"A: 1\r\n\r\nX-Sig: t=1,v1=ab\r\n",
        b"A\t1\nX-Sig\tt=1,v1=ab",
        b"A:\n1\nX-Sig:\nt=1,v1=ab",
        b"  A: 1\n  X-Sig: t=1,v1=ab",
        b'{"A": 1, "X-Sig": ["t=1,v1=ab"]}',
        b"POST / HTTP/1.1\nA: 1\nX-Sig: t=1,v1=ab",
    ],
)
def test_headers_pasted_apart(head):
    [capture] = headers_and_body.read(head, b"a\r\n\xc2\xa0").captures
    assert capture.request.headers == ((b"A", b"1"), (b"X-Sig", b"t=1,v1=ab"))
    assert capture.request.body == b"a\r\n\xc2\xa0"


def test_signed_headers_need_no_request_line():
    assert only(b"\nA: b\r\nX-Signature: 1\r\n\r\n" + BODY + b"\r\n").request.body == BODY
    with pytest.raises(BadFile, match="No request was found"):
        only(b"From: a\nDKIM-Signature: 1\n\nHello")


@pytest.mark.parametrize(("method", "target"), [(b"POST", b"/h?a=b c"), (b"post", b"/h"), (b"-", b"-")])
def test_every_request_line_that_the_receiver_logs_is_read_back(method, target):
    odd = wire("/h", BODY).replace(b"POST /h", b"%s %s" % (method, target))
    captures = detect.read(b"\r\n".join([odd, wire("/h", BODY), odd])).captures
    assert [each.request.body for each in captures] == [BODY] * 3
    assert captures[2].request.method == method.decode()
