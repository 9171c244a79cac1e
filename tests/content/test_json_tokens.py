import json

from hypothesis import given
from hypothesis import strategies as st

from hookscope.content.json_tokens import compact, indented, is_json, outline
from hookscope.content.preview import BodyPreview
from hookscope.model.request import Request

TRICKY = '{"id":1152921506151679042,"t":1.00,"e":1e400,"a":1,"a":2,"s":"\\u00f1\\/ \\" ,:{","l":[[],{}]}'
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
)


def test_every_token_stays_as_sent():
    assert is_json(TRICKY.encode())
    assert compact(outline(TRICKY)) == compact(outline(indented(TRICKY))) == TRICKY


@given(VALUES)
def test_it_agrees_with_the_standard_library(value):
    text = json.dumps(value, separators=(",", ":"))
    assert indented(text) == json.dumps(value, indent=2)
    assert compact(outline(indented(text))) == text


@given(VALUES, st.integers(1, 60), st.binary(max_size=3))
def test_any_body_can_be_previewed_however_it_is_cut(value, limit, junk):
    for body in (json.dumps(value, ensure_ascii=False).encode(), json.dumps(value).encode()[:-1] + junk):
        preview = BodyPreview(Request("POST", b"/", (), body), limit)
        assert (preview.tree is not None and not preview.flaw) == preview.is_json
        assert preview.text.encode() is not None
        assert len(preview.hex.splitlines()) == -(-min(limit, len(body)) // 16)


def test_deep_nesting_is_shown_as_text():
    preview = BodyPreview(Request("POST", b"/", (), b"[" * 100_000 + b"]" * 100_000))
    assert (preview.is_json, preview.text[:3]) == (False, "[[[")
