"""What a body may have been when it was signed."""

import codecs
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import msgspec

from hookscope.i18n import N_
from hookscope.model.cause import Cause, CauseCode
from hookscope.model.request import Request
from hookscope.model.sentence import Sentence
from hookscope.vendors.signing.causes.form_variants import form_variants
from hookscope.vendors.signing.causes.json_variants import json_variants
from hookscope.vendors.signing.causes.secrets import from_base64

_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class BodyGuess(NamedTuple):
    """A body that may be the one that was signed."""

    body: bytes
    causes: tuple[Cause, ...]
    """What is proved if this body gives the digest."""


def body_guesses(
    request: Request, shuffled: bool, *, respelled: bool = True, sparing: bool = False
) -> Iterator[BodyGuess]:
    """Yields each body that may have been signed once, simplest first, so each gets its plainest cause.

    Without `respelled`, it leaves out the bodies that hold the same fields, written another way. With
    `sparing`, it combines fewer of the ways of writing JSON.
    """
    seen = {hash(request.body)}
    for guess in _all_guesses(request, shuffled, respelled, sparing):
        if hash(guess.body) not in seen:
            seen.add(hash(guess.body))
            yield guess


def _all_guesses(request: Request, shuffled: bool, respelled: bool, sparing: bool) -> Iterator[BodyGuess]:
    start = BodyGuess(request.body, ())
    if request.compressed and (decoded := request.decoded_body()) is not None:
        message = N_(
            "This signature fits the body once it is decompressed. It was compressed after it was signed; "
            "decompress it before the check, or sign the bytes as sent."
        )
        yield (start := BodyGuess(decoded, (Cause(CauseCode.COMPRESSION, Sentence(message)),)))
    yield from _trailing_newlines(start)
    for simple in (_line_endings, _charsets):
        for guess in simple(start):
            yield guess
            yield from _trailing_newlines(guess)
    yield from _unwrapped(start)
    if respelled:
        yield from _form_encodings(start)
        yield from _reserializations(start, shuffled, sparing)


def _with_change(
    guess: BodyGuess, body: bytes, code: CauseCode, message: str, **values: str | list[Sentence]
) -> BodyGuess:
    return BodyGuess(body, (*guess.causes, Cause(code, Sentence(message, **values))))


def _trailing_newlines(guess: BodyGuess) -> Iterator[BodyGuess]:
    body, code = guess.body, CauseCode.TRAILING_NEWLINE
    if body.endswith((b"\n", b"\r")):
        added = N_(
            "This signature fits the body without its final newline. An editor or echo added one after "
            "it was signed; send the exact bytes."
        )
        yield _with_change(guess, body.removesuffix(b"\n").removesuffix(b"\r"), code, added)
        yield _with_change(guess, body.rstrip(b"\r\n"), code, added)
    lost = N_(
        "This signature fits the body with a newline at its end. Something trimmed it after it was "
        "signed; keep the exact bytes."
    )
    yield _with_change(guess, body + b"\n", code, lost)
    yield _with_change(guess, body + b"\r\n", code, lost)


def _line_endings(guess: BodyGuess) -> Iterator[BodyGuess]:
    if b"\n" in guess.body:
        message = N_(
            "This signature fits the body with {ending} line endings. An editor, Git or the clipboard "
            "converted them after it was signed; handle the body as bytes, not text."
        )
        unix = guess.body.replace(b"\r\n", b"\n")
        yield _with_change(guess, unix, CauseCode.LINE_ENDINGS, message, ending="LF")
        yield _with_change(
            guess, unix.replace(b"\n", b"\r\n"), CauseCode.LINE_ENDINGS, message, ending="CRLF"
        )


def _decode(body: bytes) -> tuple[str, bool]:
    """The text, and whether it was in UTF-8."""
    for charset in ("utf-16" if body.startswith(_UTF16_MARKS) else "utf-8-sig", "cp1252"):
        with suppress(UnicodeError):
            return body.decode(charset), charset == "utf-8-sig"
    return body.decode("latin-1"), False


def _with_charset(guess: BodyGuess, body: bytes, charset: str) -> BodyGuess:
    message = N_(
        "This signature fits the same text in {charset}. Something decoded the body and encoded it "
        "another way; verify the raw bytes."
    )
    return _with_change(guess, body, CauseCode.CHARSET, message, charset=charset)


def _charsets(guess: BodyGuess) -> Iterator[BodyGuess]:
    body = guess.body
    if body.startswith(codecs.BOM_UTF8):
        message = N_(
            "This signature fits the body without its byte order mark. An editor added one after it was "
            "signed; save the body as UTF-8 without a BOM."
        )
        yield _with_change(guess, body.removeprefix(codecs.BOM_UTF8), CauseCode.CHARSET, message)
    else:
        message = N_(
            "This signature fits the body with a byte order mark at its start. Reading it as text dropped "
            "the mark; verify the raw bytes."
        )
        yield _with_change(guess, codecs.BOM_UTF8 + body, CauseCode.CHARSET, message)
    if body.isascii():
        return
    text, _in_utf8 = _decode(body)
    yield _with_charset(guess, text.encode(), "UTF-8")
    for charset in ("Latin-1", "Windows-1252"):
        with suppress(UnicodeError):
            narrow = text.encode(charset)
            # UTF-8 that was read in a one-byte charset, and written out again, is undone the same way.
            yield _with_charset(guess, narrow, "UTF-8" if _decode(narrow)[1] else charset)
    yield _with_charset(guess, body.decode("latin-1").encode(), "UTF-8")
    yield _with_charset(guess, unicodedata.normalize("NFC", text).encode(), "Unicode NFC")
    yield _with_charset(guess, unicodedata.normalize("NFD", text).encode(), "Unicode NFD")


def _unwrapped(guess: BodyGuess) -> Iterator[BodyGuess]:
    if decoded := from_base64(b"".join(guess.body.split())):
        message = N_(
            "This signature fits the body once it is decoded from base64. A gateway encoded it after it was "
            "signed; decode it before the check, as isBase64Encoded asks in a Lambda event."
        )
        yield _with_change(guess, decoded, CauseCode.BASE64_BODY, message)
    with suppress(ValueError, RecursionError):
        inner = msgspec.json.decode(guess.body, type=str).encode()
        message = N_(
            "This signature fits the text inside this JSON string. Something encoded a body that was already "
            "JSON text a second time; pass the raw bytes on, without JSON.stringify or json.dumps."
        )
        yield _with_change(guess, inner, CauseCode.JSON_STRING, message)


def _form_encodings(guess: BodyGuess) -> Iterator[BodyGuess]:
    message = N_(
        "This signature fits the same form {spelling}. Something decoded its fields, and may have encoded "
        "them again, before the check; verify the raw bytes."
    )
    for body, phrases in form_variants(guess.body):
        yield _with_change(guess, body, CauseCode.FORM_ENCODING, message, spelling=phrases)


def _reserializations(guess: BodyGuess, shuffled: bool, sparing: bool) -> Iterator[BodyGuess]:
    text, in_utf8 = _decode(guess.body)
    if not in_utf8:
        guess = _with_charset(guess, guess.body, "UTF-8")
    message = N_(
        "This signature fits the same JSON {spelling}. Something parsed and rewrote the body before the "
        "check; verify the raw bytes."
    )
    newline, crlf = Sentence(N_("with a final newline")), Sentence(N_("with CRLF line endings"))
    for body, phrases in json_variants(text, shuffled, sparing):
        is_respelled = len(phrases) > 1
        forms = [(body, phrases), (body + b"\n", [*phrases, newline])]
        if body.startswith(b"["):  # SendGrid ends each batch so.
            forms.append((body + b"\r\n", [*phrases, newline]))
        if b"\n" in body and b"\r" not in body:
            forms.append((body.replace(b"\n", b"\r\n"), [*phrases, crlf]))
        for form, words in forms[:1] if sparing and is_respelled else forms:
            yield _with_change(guess, form, CauseCode.RESERIALIZED, message, spelling=words)
