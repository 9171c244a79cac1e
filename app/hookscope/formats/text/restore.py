"""A bounded search for the body that was copied. Only a signature can prove one of its guesses right."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

import msgspec

from hookscope.content.json_tokens import respelled
from hookscope.formats.text import typography
from hookscope.formats.text.flaws import is_valid_json
from hookscope.formats.text.literals import object_as_json, string_values
from hookscope.formats.text.typography import DOUBLE_QUOTES, SINGLE_QUOTES, replaced
from hookscope.formats.text.wrapping import unwrapped_forms
from hookscope.model.restoration import Reading, Restoration
from hookscope.model.wire import wire_bytes, wire_text
from hookscope.vendors.signing.causes.json_variants import json_variants

MAX_GUESSES = 2000
MAX_GUESSED_BYTES = 16 << 20

_MAX_COMBINED = 48
_MAX_GUESSES_WITHOUT_SECRET = 60
_QUOTE = f'["{DOUBLE_QUOTES}]'
# JSON's own quotes touch its punctuation. A curly quote elsewhere may be part of the sender's text.
_STRUCTURAL_QUOTE = re.compile(rf"([{{\[,:]\s*+{_QUOTE}|{_QUOTE}(?=\s*+(?:[:}}\]]|,\s*+{_QUOTE})))")
_TIGHT_QUOTE = re.compile(rf"([{{\[,:]{_QUOTE}|{_QUOTE}(?:[,:]{_QUOTE}|(?=[:}}\]])))")
_LAST_BRACKET = re.compile(r"[}\]](?=\s*\n)")


def restorations(readings: Sequence[Reading]) -> Iterator[Reading]:
    """Yields the readings, and then what each becomes as kinds of damage are undone, alone and together."""
    seen: set[int] = set()
    left = MAX_GUESSED_BYTES + sum(len(each.body) for each in readings)
    for guess in islice(_guesses(readings), MAX_GUESSES):
        if (left := left - len(guess.body)) < 0:
            return
        if hash(guess.body) not in seen:
            seen.add(hash(guess.body))
            yield guess


def likeliest(reading: Reading) -> Reading:
    """Returns the reading with the fewest repairs that make it JSON, or as it is if it needs or has none."""
    if not reading.body.lstrip().startswith((b"{", b"[")) or is_valid_json(reading.body):
        return reading
    guesses = islice(restorations([reading]), _MAX_GUESSES_WITHOUT_SECRET)
    return next((each for each in guesses if is_valid_json(each.body)), reading)


def _guesses(readings: Sequence[Reading]) -> Iterator[Reading]:
    yield from readings
    pools = []
    for reading in readings:
        pools.append(pool := [reading])
        yield from islice(_respellings(reading), 1)
        for restoration, undo in _REPAIRS:
            for each in pool[:_MAX_COMBINED]:
                for guess in _undone(each, restoration, undo):
                    pool.append(guess)
                    yield guess
                    yield from islice(_respellings(guess), 1)
    respelt: set[bytes] = set()  # Readings that differ only in their layout have the same respellings.
    for pool in pools:
        for each in pool[:_MAX_COMBINED]:
            spellings = _respellings(each)
            if (compact := next(spellings, None)) and compact.body not in respelt:
                respelt.add(compact.body)
                yield compact
                yield from spellings
            yield from _other_line_ends(each)


def _undone(
    reading: Reading, restoration: Restoration, undo: Callable[[str, Reading], Iterable[str]]
) -> Iterator[Reading]:
    text = wire_text(reading.body)
    seen = {hash(text)}
    for other in undo(text, reading):
        if hash(other) not in seen:
            seen.add(hash(other))
            with suppress(UnicodeEncodeError):  # An escape may stand for half of a character.
                yield reading.after(restoration, wire_bytes(other))


def _surrounding_text(text: str, _reading: Reading) -> Iterator[str]:
    """Yields JSON without the margin of an indented block, or the lines of a message that follow it."""
    if text.startswith(" ") or text.rstrip().endswith((" }", " ]")):
        last = text.rstrip().rpartition("\n")[2]
        yield text.strip().replace("\n" + " " * (len(last) - len(last.lstrip())), "\n") if last else text
    for bracket in islice(_LAST_BRACKET.finditer(text), 200):
        start, rest = text[: bracket.end()].lstrip(), text[bracket.end() :].lstrip()
        if rest and rest[0] not in "{[" and is_valid_json(start.encode("utf-8", "replace")):
            yield start
            return


def _invisibles(text: str, _reading: Reading) -> Iterator[str]:
    # A byte order mark at the very start is a cause: editors add it to the body that is then sent.
    yield text[:1] + typography.without_invisibles(text[1:])
    yield text[:1] + replaced(text[1:], typography.ZERO_WIDTH, "")


def _entities(text: str, _reading: Reading) -> Iterator[str]:
    if typography.HTML_MARKUP.search(text):
        yield html.unescape(text)


def _curly_quotes(text: str, _reading: Reading) -> Iterator[str]:
    if text.isascii():
        return
    straight = _with_straight_doubles(text)
    doubles = [straight]
    if straight != text:
        doubles += [
            respelled(pattern.split(text), _with_straight_doubles)
            for pattern in (_STRUCTURAL_QUOTE, _TIGHT_QUOTE)
        ]
    for each in doubles:
        yield each
        yield replaced(each, SINGLE_QUOTES, "'")


def _with_straight_doubles(text: str) -> str:
    return replaced(text, DOUBLE_QUOTES, '"')


def _escapes(text: str, reading: Reading) -> Iterator[str]:
    """Yields the text unescaped. The escapes of valid JSON are its own, and changing them is a cause."""
    if not is_valid_json(text.encode("utf-8", "replace")):
        yield from string_values(text)
    elif reading.loose:  # YAML and SQL double an apostrophe, which leaves the JSON valid.
        yield text.replace("''", "'")


def _wrapping(text: str, _reading: Reading) -> Iterator[str]:
    if "\n" in text.strip() and not is_valid_json(text.encode("utf-8", "replace")):
        yield from unwrapped_forms(text)


def _dashes(text: str, _reading: Reading) -> Iterator[str]:
    if not text.isascii():
        plain = replaced(text, typography.DASHES, "-")
        yield from (plain, text.replace("–", "-"), text.replace("—", "--").replace("–", "-"))
        yield from (plain.replace("…", "..."), text.replace("…", "..."))


def _printed_object(text: str, reading: Reading) -> Iterator[str]:
    if (
        reading.parsed
        and not is_valid_json(text.encode("utf-8", "replace"))
        and (found := object_as_json(text))
    ):
        yield found


def _respellings(reading: Reading) -> Iterator[Reading]:
    if reading.parsed and is_valid_json(reading.body):
        with suppress(ValueError):
            yield reading.after(Restoration.REFORMATTED, msgspec.json.format(reading.body, indent=-1))
        for body, _phrases in json_variants(wire_text(reading.body), False):
            yield reading.after(Restoration.REFORMATTED, body)
            yield reading.after(Restoration.REFORMATTED, body + b"\n")


def _other_line_ends(reading: Reading) -> Iterator[Reading]:
    if reading.loose:
        windows = reading.body.replace(b"\n", b"\r\n")
        for body in (reading.body.rstrip(b"\r\n"), reading.body + b"\n", windows, windows + b"\r\n"):
            yield reading.after(Restoration.LINE_ENDS, body)


# The last thing that happens to a copy is undone first.
_REPAIRS = (
    (Restoration.SURROUNDING_TEXT, _surrounding_text),
    (Restoration.HTML_ENTITIES, _entities),
    (Restoration.INVISIBLE_CHARACTERS, _invisibles),
    (Restoration.CURLY_QUOTES, _curly_quotes),
    (Restoration.DASHES, _dashes),
    (Restoration.WRAPPING, _wrapping),
    (Restoration.STRING_ESCAPES, _escapes),
    (Restoration.REFORMATTED, _printed_object),
)
