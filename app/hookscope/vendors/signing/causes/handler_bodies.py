"""What a handler may hash in place of the body that it was sent."""

import base64
import json
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import Any

from hookscope.i18n import _
from hookscope.model.cause import Cause, CauseCode
from hookscope.model.request import Request
from hookscope.model.sentence import Sentence
from hookscope.vendors.signing.causes.bodies import BodyGuess, body_guesses
from hookscope.vendors.signing.causes.json_variants import MAX_RESERIALIZED, escaped_for_html

_compact = partial(json.dumps, separators=(",", ":"))


def rewritten_by_libraries(body: bytes) -> Iterator[BodyGuess]:
    """Yields the JSON as each common library writes it after parsing it, the commonest first."""
    if len(body) > MAX_RESERIALIZED:
        return
    with suppress(ValueError, ArithmeticError, RecursionError):
        for library, text in _library_texts(body):
            spelling = _("as {library} writes it").format(library=library)
            yield BodyGuess(text.encode("utf-8", "backslashreplace"), (_reserialized(spelling),))


def _library_texts(body: bytes) -> Iterator[tuple[str, str]]:
    in_python = json.loads(body)
    in_javascript = json.loads(body, parse_int=_double, parse_float=_double, object_hook=_indexes_first)
    yield "JSON.stringify", _compact(in_javascript, ensure_ascii=False)
    for ascii_only in (True, False):
        yield "json.dumps", json.dumps(in_python, ensure_ascii=ascii_only)
        yield "json.dumps", _compact(in_python, ensure_ascii=ascii_only)
    yield "flask.json.dumps", json.dumps(in_python, sort_keys=True)
    yield "json.dumps(sort_keys=True)", _compact(in_python, sort_keys=True)
    for as_array in (lambda members: members or [], dict):  # An empty object that PHP read as an array is [].
        in_php = json.loads(body, parse_float=_double, object_hook=as_array)
        yield "json_encode", _compact(in_php).replace("/", "\\/")
    yield "json.Marshal", escaped_for_html(_compact(in_javascript, ensure_ascii=False, sort_keys=True))


def _double(token: str) -> int | float:
    """Reads a number as JavaScript does, which writes 5.0 as 5, and rounds an integer past 2**53."""
    number = float(token)
    return int(Decimal(repr(number))) if number.is_integer() and abs(number) < 1e21 else number


def _indexes_first(members: dict[str, Any]) -> dict[str, Any]:
    """Orders keys as a JavaScript object does: those that are array indexes first, by value."""
    short = (key for key in members if key.isdecimal() and len(key) <= 10)
    indexes = sorted((key for key in short if str(int(key)) == key and int(key) < 2**32 - 1), key=int)
    return dict.fromkeys(indexes) | members


def _reserialized(spelling: str) -> Cause:
    message = _(
        "The handler accepted a signature over the same JSON {spelling}. It parses the body and writes it "
        "again before the check. Verify the raw bytes: express.raw() in Express, request.get_data() in "
        "Flask, await request.body() in FastAPI."
    )
    return Cause(CauseCode.RESERIALIZED, message.format(spelling=spelling))


def stand_ins(body: bytes) -> Iterator[BodyGuess]:
    """Yields what is hashed when a parsed, emptied or wrapped body is taken for the raw one."""

    def guess(text: str, what: str, fix: str, code: CauseCode = CauseCode.PARSED_BODY) -> BodyGuess:
        proved = _("The handler accepted a signature over {what} in place of the body.").format(what=what)
        return BodyGuess(text.encode("utf-8", "backslashreplace"), (Cause(code, f"{proved} {fix}"),))

    parsed = _(
        "A parser ran before the check, and its result was turned into text. Verify the raw bytes: in "
        "Express, put express.raw() on this route, ahead of express.json()."
    )
    unread = _(
        "The body had already been read, or was never read. Read the raw bytes once, before any parser, "
        "and give the same bytes to the check and to the parser."
    )
    printed = _("It hashes a printed form of the body. Join the timestamp and the raw body as bytes.")
    yield guess("[object Object]", "“[object Object]”", parsed)
    yield guess("", _("an empty text"), unread)
    for text in ("undefined", "{}", "None", "null", "[object ReadableStream]", "[object Promise]"):
        yield guess(text, f"“{text}”", unread)
    yield guess("Array", "“Array”", printed)
    if len(body) > MAX_RESERIALIZED:
        return
    yield guess(repr(body), "“b'…'”", printed)
    yield guess(_compact({"type": "Buffer", "data": list(body)}), "JSON.stringify(Buffer)", printed)
    with suppress(ValueError, RecursionError):
        document = json.loads(body)
        yield guess(str(document), "str(dict)", printed)
        if isinstance(document, list):
            yield guess(",".join(["[object Object]"] * len(document)), "“[object Object],…”", parsed)
    fix = _("It encodes the body, which is JSON text already, a second time. Hash the body as it is.")
    for ascii_only in (False, True):
        wrapped = json.dumps(body.decode(errors="replace"), ensure_ascii=ascii_only)
        yield guess(wrapped, _("a JSON string"), fix, CauseCode.JSON_STRING)
    fix = _("A gateway encodes the body on its way in. Decode it before the check.")
    yield guess(base64.b64encode(body).decode(), _("its base64 form"), fix, CauseCode.BASE64_BODY)


def altered(request: Request) -> Iterator[BodyGuess]:
    """Yields the bodies that the search for causes tries, with each cause said of the handler."""
    for guess in body_guesses(request, shuffled=False):
        yield BodyGuess(guess.body, tuple(map(_of_handler, guess.causes)))


def _of_handler(cause: Cause) -> Cause:
    values = cause.message.values if isinstance(cause.message, Sentence) else {}
    spelling = ", ".join(values.get("spelling", ()))
    if cause.code == CauseCode.RESERIALIZED:
        return _reserialized(spelling)
    changes: dict[str, str] = {
        CauseCode.COMPRESSION: _("decompressed"),
        CauseCode.TRAILING_NEWLINE: _("with a final newline added or removed"),
        CauseCode.LINE_ENDINGS: _("with other line endings"),
        CauseCode.CHARSET: _("converted to another charset"),
        CauseCode.BASE64_BODY: _("decoded from base64"),
        CauseCode.JSON_STRING: _("taken out of its JSON string"),
        CauseCode.FORM_ENCODING: _("as a form that was parsed and written again, {spelling}").format(
            spelling=spelling
        ),
    }
    message = _(
        "The handler accepted a signature over the body {change}. Something changes the body before the "
        "check. Verify the bytes exactly as they came."
    )
    return Cause(cause.code, message.format(change=changes[cause.code]))
