"""The ways in which common libraries write one URL-encoded form."""

import re
import string
from collections.abc import Iterator
from itertools import product

from hookscope.i18n import N_
from hookscope.model.sentence import Sentence
from hookscope.model.wire import form_decoded

_MAX_FORM = 256 << 10
_STARTS_AS_FORM = re.compile(rb"[\w.%\[\]-]+=")
_NEXT_FIELD = re.compile(rb"&(?=[\w.%\[\]-]+=)")  # In a form that was decoded, a value may hold an &.
_STILL_ENCODED = re.compile(rb"[\w.~*!'()%+=&-]*")
_ALWAYS_BARE = f"{string.ascii_letters}{string.digits}-_."
# What else is left bare by: Python and RFC 3986; Java and URLSearchParams; PHP; encodeURIComponent; .NET.
_BARE_SIGNS = ("~", "*", "", "~*!'()", "*!()")


def form_variants(body: bytes) -> Iterator[tuple[bytes, list[Sentence]]]:
    """Yields other encodings of a form, each with the phrases that describe it."""
    if len(body) > _MAX_FORM or not _STARTS_AS_FORM.match(body):
        return
    as_written = [field.partition(b"=") for field in _NEXT_FIELD.split(body.rstrip(b"\r\n"))]
    decoded = [(form_decoded(name), equals, form_decoded(value)) for name, equals, value in as_written]
    readings = [decoded] if _STILL_ENCODED.fullmatch(body) else [decoded, as_written]
    for fields, space, signs, escape in product(readings, ("+", "%20"), _BARE_SIGNS, ("%{:02X}", "%{:02x}")):
        table = {byte: escape.format(byte) for byte in range(256) if chr(byte) not in _ALWAYS_BARE + signs}
        table[ord(" ")] = space
        encoded = (_encoded(name, table) + equals + _encoded(value, table) for name, equals, value in fields)
        yield b"&".join(encoded), _phrases(body, space, signs, lower_case=escape.endswith("x}"))
    yield b"&".join(map(b"".join, decoded)), [Sentence(N_("with its fields decoded"))]


def _encoded(text: bytes, table: dict[int, str]) -> bytes:
    return text.decode("latin-1").translate(table).encode()


def _phrases(body: bytes, space: str, signs: str, *, lower_case: bool) -> list[Sentence]:
    """Describes an encoding by what it does to the characters on which libraries disagree."""
    written = {" ": space} | {sign: sign if sign in signs else f"%{ord(sign):02X}" for sign in "*~!'()"}
    present = form_decoded(body)
    phrases = [
        Sentence(N_("with “{sign}” written as {written}"), sign=sign, written=text)
        if text != sign
        else Sentence(N_("with “{sign}” not escaped"), sign=sign)
        for sign, text in written.items()
        if sign.encode() in present and text.encode() not in body
    ]
    if lower_case:
        phrases.append(Sentence(N_("with its escapes in lower case")))
    return phrases or [Sentence(N_("with other characters escaped"))]
