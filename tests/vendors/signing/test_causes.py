import base64
import codecs
import gzip
import hmac
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from hookscope.errors import Cancelled
from hookscope.model.request import Arrival, Request
from hookscope.model.source import Key, Secret, Source, Storage
from hookscope.model.verdict import AUTHENTIC
from hookscope.vendors.signing.causes.search import clock_causes, find_causes
from hookscope.vendors.signing.signature import sign
from hookscope.vendors.signing.verify import verify
from tests.support.plain_vendors import PLAIN_PROFILES

PROFILES = PLAIN_PROFILES
NOW = 1_790_000_000
SECRET = "whsec_" + base64.b64encode(b"made up for these tests!").decode()
OTHER = "whsec_" + base64.b64encode(b"another made-up secret!!").decode()
EVENT = {"id": "e1", "type": "a/b", "data": {"z": [1, 2.5, {}], "name": "Ñandú <&> 😀", "empty": []}}
COMPACT = json.dumps(EVENT, separators=(",", ":"), ensure_ascii=False).encode()
PRETTY = json.dumps(EVENT, indent=2, ensure_ascii=False).encode()

every_vendor = pytest.mark.parametrize("vendor", PROFILES)
timed_vendors = pytest.mark.parametrize("vendor", [n for n, each in PROFILES.items() if each.signature.timed])


def key(value=SECRET, number=1, source="own", **details):
    return Key(Secret(number, source, f"label {number}", Storage.MEMORY, "entry", 0, **details), value)


def signed(vendor, body=COMPACT, secret=SECRET, at=NOW, **scheme_changes):
    scheme = replace(PROFILES[vendor].signature, **scheme_changes)
    return sign(scheme, Request("POST", b"/s", (), body), secret, at, "k1")


def explained(vendor, request, own=None, others=(), **known):
    own, arrival = own or [key()], Arrival(request, NOW * 1000, **known)
    assert verify(arrival, Source("own", vendor), PROFILES[vendor], own).verdict not in AUTHENTIC
    found = find_causes(arrival, PROFILES[vendor], own, others, PROFILES.values())
    said = repr(found)
    assert not re.search(r"[A-Za-z0-9+/]{27}", said), "A secret or a digest is in it."
    return found


def codes(*arguments, **options):
    return [cause.code for cause in explained(*arguments, **options).causes]


CHANGES = {
    "pretty-printed": (COMPACT, PRETTY, ["reserialized"]),
    "pretty-printed into a file": (COMPACT, PRETTY.replace(b"\n", b"\r\n") + b"\r\n", ["reserialized"]),
    "minified": (PRETTY, COMPACT, ["reserialized"]),
    "tabs": (json.dumps(EVENT, indent="\t").encode(), COMPACT, ["reserialized"]),
    "Python's default": (json.dumps(EVENT).encode(), PRETTY, ["reserialized"]),
    "unescaped": (COMPACT, json.dumps(EVENT).encode(), ["reserialized"]),
    "sorted": (json.dumps(EVENT, sort_keys=True, indent=4).encode(), COMPACT, ["reserialized"]),
    "sorted after signing": (
        COMPACT,
        json.dumps(EVENT, sort_keys=True, ensure_ascii=False).encode(),
        ["reserialized"],
    ),
    "spaced by hand": (b'{ "a": [ 1, 2 ] }', b'{"a":[1,2]}', ["reserialized"]),
    "PHP": (rb'{"u":"a\/\u00f1"}', '{"u":"a/ñ"}'.encode(), ["reserialized"]),
    ".NET": (rb'{"u":"\u00D1"}', '{"u":"Ñ"}'.encode(), ["reserialized"]),
    "Go": (b'{"u":"\\u003cb\\u003e"}\n', b'{"u":"<b>"}', ["reserialized"]),
    "number tokens kept": (b'{"a":1180.00,"a":1e400}', b'{ "a": 1180.00, "a": 1e400 }', ["reserialized"]),
    "numbers shortened": (b'{"a":5,"b":"5.0"}', b'{"a":5.0,"b":"5.0"}', ["reserialized"]),
    "newline added": (COMPACT, COMPACT + b"\n", ["trailing_newline"]),
    "CRLF added": (b"a=1", b"a=1\r\n", ["trailing_newline"]),
    "newline trimmed": (PRETTY + b"\n", PRETTY, ["trailing_newline"]),
    "to CRLF": (PRETTY, PRETTY.replace(b"\n", b"\r\n"), ["line_endings"]),
    "to LF": (PRETTY.replace(b"\n", b"\r\n"), PRETTY, ["line_endings"]),
    "both": (b"a\nb", b"a\r\nb\r\n", ["line_endings", "trailing_newline"]),
    "to Latin-1": ("Ñandú".encode(), "Ñandú".encode("latin-1"), ["charset"]),
    "from Latin-1": ("Ñandú".encode("latin-1"), "Ñandú".encode(), ["charset"]),
    "encoded twice": (COMPACT, COMPACT.decode("latin-1").encode(), ["charset"]),
    "BOM": (COMPACT, codecs.BOM_UTF8 + COMPACT, ["charset"]),
    "UTF-16": (COMPACT, COMPACT.decode().encode("utf-16"), ["charset"]),
    "Latin-1 and spaces": ('["ñ",1]'.encode(), '["ñ", 1]'.encode("latin-1"), ["charset", "reserialized"]),
    "still base64": (COMPACT, base64.b64encode(COMPACT), ["base64_body"]),
    "base64 in lines": (COMPACT, base64.encodebytes(COMPACT), ["base64_body"]),
    "in a JSON string": (PRETTY, json.dumps(PRETTY.decode()).encode(), ["json_string"]),
    "form through Java": (b"text=2%2A3+%7E&u=a%2Fb", b"text=2*3+%7E&u=a%2Fb", ["form_encoding"]),
    "form through querystring": (b"text=it%27s+%C3%B1", b"text=it's%20%C3%B1", ["form_encoding"]),
    "form through .NET": (b"url=https%3A%2F%2Fa", b"url=https%3a%2f%2fa", ["form_encoding"]),
    "form decoded": (b"text=1%2B1+%26+%C3%B1&u=a%2Fb", "text=1+1 & ñ&u=a/b".encode(), ["form_encoding"]),
    "form changed": (b"text=2%2A3", b"text=2*4", []),
    "batch": (b'[{"a":[{},{}]},\r\n{"b":"},{"}]\r\n', b'[{"a":[{},{}]},{"b":"},{"}]', ["reserialized"]),
    "batch of one": (b'[{"a":1}]\r\n', b'[{"a": 1}]', ["reserialized"]),
    "tampered": (COMPACT, COMPACT.replace(b"2.5", b"3.5"), []),
}


@every_vendor
@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_body(vendor, change):
    original, arrived, expected = CHANGES[change]
    assert codes(vendor, replace(signed(vendor, original), body=arrived)) == expected


def test_the_sentence_says_what_fits_and_the_fix():
    [cause] = explained("notta", replace(signed("notta"), body=PRETTY)).causes
    assert cause.message == (
        "This signature fits the same JSON without spaces. Something parsed and rewrote the body before the "
        "check; verify the raw bytes."
    )


@every_vendor
def test_a_body_compressed_after_signing(vendor):
    request = replace(signed(vendor), body=gzip.compress(COMPACT)).with_header(b"Content-Encoding", b"gzip")
    assert codes(vendor, request) == ["compression"]


@every_vendor
def test_another_sources_secret_is_named(vendor):
    found = explained(vendor, signed(vendor, secret=OTHER), others=[key(OTHER, 7, "staging")])
    assert [cause.code for cause in found.causes] == ["other_secret"]
    assert "“label 7” of staging" in found.causes[0].message
    assert found.secret_id == 7


@every_vendor
def test_two_mistakes_at_once(vendor):
    request = replace(signed(vendor, secret=OTHER), body=PRETTY)
    assert codes(vendor, request, others=[key(OTHER, 7, "staging")]) == ["other_secret", "reserialized"]


def test_a_secret_that_two_sources_hold_is_not_called_anothers():
    request = replace(signed("notta"), body=PRETTY)
    assert codes("notta", request, others=[key(SECRET, 7, "staging")]) == ["reserialized"]


@every_vendor
def test_a_retired_secret(vendor):
    own = [key(OTHER, 2), key(retired_at=(NOW - 60) * 1000)]
    assert codes(vendor, signed(vendor), own) == ["retired_secret"]


@every_vendor
def test_quotes_on_either_side(vendor):
    assert codes(vendor, signed(vendor), [key(f'"{SECRET}"')]) == ["secret_quoted"]
    assert codes(vendor, signed(vendor, secret=f"'{SECRET}'", key="text")) == ["secret_quoted"]


@every_vendor
def test_a_key_made_another_way(vendor):
    decodes = PROFILES[vendor].signature.key == "base64"
    opposite = {"key": "text", "key_prefix": ""} if decodes else {"key": "base64", "key_prefix": "whsec_"}
    assert codes(vendor, signed(vendor, **opposite)) == ["key_encoding"]
    assert codes(vendor, signed(vendor, key="text", key_prefix="whsec_")) == ["key_encoding"]
    if not decodes:
        assert codes(vendor, signed(vendor), [key(SECRET.removeprefix("whsec_"))]) == ["key_encoding"]
        assert codes(vendor, signed(vendor, secret="c0ffee", key="hex"), [key("c0ffee")]) == ["key_encoding"]


@every_vendor
@pytest.mark.parametrize("digest", ["hex", "HEX", "base64", "base64url"])
def test_a_digest_written_another_way(vendor, digest):
    request, profile = signed(vendor, digest=digest), PROFILES[vendor]
    if verify(Arrival(request, NOW * 1000), Source("s", vendor), profile, [key()]).secret_id is None:
        assert codes(vendor, request) == ["digest_encoding"]
    else:
        assert digest == profile.signature.digest or profile.signature.grammar == "lenient"


@every_vendor
@pytest.mark.parametrize("held", ["v1,{}", "WEBHOOK_SECRET={}", 'secret: "{}",', "Bearer {}", "<{}>", "{};"])
def test_a_secret_held_with_text_around_it(vendor, held):
    [cause] = explained(vendor, signed(vendor), [key(held.format(SECRET))]).causes
    assert (cause.code, "enter the secret alone" in cause.message) == ("key_encoding", True)


def test_a_padded_secret_keeps_its_padding_when_the_text_around_it_goes():
    assert codes("github", signed("github", secret="c2VjcmV0cw=="), [key('KEY="c2VjcmV0cw==";')]) == [
        "key_encoding"
    ]


def test_a_form_says_which_character_was_rewritten():
    [cause] = explained("slack", replace(signed("slack", b"text=a%2Ab+c"), body=b"text=a*b+c")).causes
    assert "the same form with “*” written as %2A." in cause.message


def test_only_what_was_hashed_is_ruled_out():
    said = " ".join(explained("github", signed("github", b"one line", OTHER), [key("plain!")]).ruled_out)
    assert "a final newline" in said
    assert "with quotes around it" in said
    for untried in ("line endings", "JSON", "its prefix", "from hex", "from base64", "text around", "recipe"):
        assert untried not in said


def test_a_right_digest_in_a_header_of_the_wrong_form():
    assert codes("github", signed("github", format="{digest}")) == ["header_format"]
    assert codes("apifact", signed("apifact", format="v1={digest}, t={timestamp}")) == ["header_format"]


@timed_vendors
def test_another_scheme_in_the_right_headers(vendor):
    assert codes(vendor, signed(vendor, signed="{body}")) == ["other_scheme"]
    other = "{timestamp}:{body}" if vendor != "paddle" else "{timestamp}.{body}"
    assert codes(vendor, signed(vendor, signed=other)) == ["other_scheme"]


@every_vendor
def test_another_hash(vendor):
    assert codes(vendor, signed(vendor, hash="sha1")) == ["other_scheme"]


@every_vendor
@pytest.mark.parametrize("sender", PROFILES)
def test_a_delivery_of_another_vendor(vendor, sender):
    if sender != vendor:
        found = explained(vendor, signed(sender))
        assert [cause.code for cause in found.causes] == ["other_scheme"]
        assert PROFILES[sender].title in found.causes[0].message
        assert found.secret_id == 1


def test_an_unknown_key_id():
    held = [key(OTHER, key_id="k0")]
    assert codes("cufy", signed("cufy"), held) == ["unknown_key_id"]
    assert codes("cufy", signed("cufy"), [key(key_id="k0")]) == ["other_secret", "unknown_key_id"]
    assert codes("cufy", signed("cufy"), [key(OTHER, key_id="k1")]) == []
    assert codes("cufy", signed("cufy"), [key(OTHER)]) == []


@timed_vendors
def test_the_clock(vendor):
    [cause] = clock_causes(Arrival(signed(vendor, at=NOW - 3600), NOW * 1000), PROFILES[vendor])
    assert cause.code == "clock_skew"
    assert "60 min (3600 s) before" in cause.message
    late = replace(signed(vendor, at=NOW - 3600), body=PRETTY)
    assert codes(vendor, late) == ["reserialized", "clock_skew"]
    assert codes(vendor, late, timed=False) == ["reserialized"]


@timed_vendors
def test_milliseconds(vendor):
    if not PROFILES[vendor].signature.future_allowed:
        assert codes(vendor, signed(vendor, at=NOW * 1000 + 123)) == ["timestamp_unit"]


def test_milliseconds_in_the_header_only():
    digest = hmac.digest(SECRET.encode(), b"%d.%s" % (NOW, COMPACT), "sha256").hex()
    request = Request("POST", b"/", ((b"Notta-Signature", f"t={NOW}123,v1={digest}".encode()),), COMPACT)
    assert codes("notta", request) == ["timestamp_unit"]


@every_vendor
def test_with_no_proof_it_says_what_was_ruled_out_and_what_was_not_tried(vendor):
    found = explained(vendor, signed(vendor, secret=OTHER), others=[key(None, 7, "staging")])
    assert (found.causes, found.secret_id) == ((), None)
    # With no timestamp in the headers, there is no other recipe to try.
    assert len(found.ruled_out) == 4 + PROFILES[vendor].signature.timed
    assert found.untried == ("“label 7” of staging cannot be read now, so it was not tried.",)


def test_nothing_is_ruled_out_without_a_signature():
    found = explained("notta", Request("POST", b"/", (), COMPACT))
    assert (found.causes, found.ruled_out) == ((), ())
    assert "no whole signature" in found.untried[0]


@pytest.mark.parametrize("depth", [60, 900, 100_000])
def test_deep_nesting_is_not_indented_without_bound(depth):
    body = b"[" + b",".join([b"[" * depth + b"]" * depth] * (200_000 // depth)) + b"]"
    found = explained("github", replace(signed("github"), body=body))
    assert (found.causes, "indent" in " ".join(found.ruled_out)) == ((), False)


def test_a_large_body_is_explained_and_admits_its_limits():
    body = json.dumps([EVENT] * 20_000).encode()
    compact = json.dumps([EVENT] * 20_000, separators=(",", ":")).encode()
    assert codes("github", replace(signed("github", compact), body=body)) == ["reserialized"]
    found = explained("github", signed("github", body, OTHER))
    assert "too large" in found.untried[0]
    assert not any("JSON" in sentence for sentence in found.ruled_out)


def test_the_search_can_be_cancelled():
    def cancel(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        find_causes(Arrival(signed("notta"), 0), PROFILES["notta"], [key(OTHER)], progress=cancel)


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters(exclude_characters="\x7f")),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("añ/😀"), inner, max_size=3),
    max_leaves=8,
)
styles = st.fixed_dictionaries({"indent": st.sampled_from([None, 2, 4, "\t"]), "ensure_ascii": st.booleans()})


@given(values, styles, styles, st.booleans())
def test_any_json_that_python_rewrites_is_explained(value, before, after, sort_keys):
    original = json.dumps([value], sort_keys=sort_keys, **before).encode("utf-8", "backslashreplace")
    arrived = json.dumps([value], **after).encode("utf-8", "backslashreplace")
    if original != arrived:
        assert codes("github", replace(signed("github", original), body=arrived)) == ["reserialized"]


@settings(max_examples=200)
@given(st.sampled_from(list(PROFILES)), st.binary(max_size=40), st.binary(max_size=40), st.integers(0, 90))
def test_noise_proves_nothing(vendor, body, noise, place):
    request = signed(vendor, body, OTHER)
    headers = tuple((name, value[:place] + noise + value[place:]) for name, value in request.headers)
    assert codes(vendor, replace(request, headers=headers)) == []


def test_of_a_body_with_many_keys_only_the_outermost_are_shuffled():
    data = dict.fromkeys("zyxwvutsrq", 1)
    original, arrived = json.dumps({"id": 1, "data": data}), json.dumps({"data": data, "id": 1})
    assert codes("github", replace(signed("github", original.encode()), body=arrived.encode())) == [
        "reserialized"
    ]
