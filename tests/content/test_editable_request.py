import gzip

from hypothesis import given
from hypothesis import strategies as st

from hookscope.content.editable_request import MAX_EDITED, EditableRequest, as_bytes, as_text
from hookscope.model.request import Request

awkward = st.sampled_from([b"\r\n", b"\n", b"\r", "⟦0d⟧".encode(), "⟦⟧\n".encode(), "\xa0\u2029".encode()])
bodies = st.lists(awkward | st.binary(max_size=5) | st.just(b"x" * 999), max_size=12).map(b"".join)


@given(bodies)
def test_any_bytes_survive_as_short_printable_lines(body):
    text = as_text(body)
    assert as_bytes(text) == body
    assert all(len(line) < 10_000 and line.replace("\t", "").isprintable() for line in text.split("\n"))


@given(bodies)
def test_an_edit_changes_only_what_was_typed(body):
    draft = EditableRequest(Request("POST", b"/", ((b"X-A", b"\xe9"),), body))
    edited = draft.edited(draft.headers + "\nx-a:2\n", "!" + draft.body)
    assert (edited.headers, edited.body) == (((b"X-A", b"\xe9"), (b"x-a", b"2")), b"!" + body)


def test_a_compressed_body_is_edited_as_text_and_compressed_again():
    request = Request("POST", b"/", ((b"Content-Encoding", b"gzip"),), gzip.compress(b"one", 1))
    draft = EditableRequest(request)
    assert draft.edited(draft.headers, "one") == request
    assert gzip.decompress(draft.edited(draft.headers, "two").body) == b"two"
    assert draft.edited("", "two").body == b"two"


def test_a_body_too_large_to_edit_is_sent_as_it_is():
    request = Request("POST", b"/", (), b"x" * (MAX_EDITED + 1))
    assert EditableRequest(request).body is None
    assert EditableRequest(request).edited("A: 1", None).body == request.body
