"""The JSON that PHP's print_r or var_dump may have been given, after json_decode."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, combinations, islice

START = r"(?:Array|stdClass Object)\s++\(\n|(?:array|object\(stdClass\)#[0-9]++ )\([0-9]++\) \{\n"

_MAX_GUESSES = 200
_LINE = re.compile(r'\s*+(?:\["?(?P<key>[^\]\n]*?)"?\] ?=>(?:\n\s*+| ?))?(?P<value>[^\n]*+)\n?')
_OPENS = re.compile(r"Array|stdClass Object|(?:array|object)\(.*\{").fullmatch
_TYPED = re.compile(r'string\([0-9]++\) "(?P<text>.*)"|(?:int|float|bool)\((?P<bare>.*)\)|NULL').fullmatch
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?").fullmatch


def read_dump(text: str, start: int) -> tuple[list[str], int]:
    """Returns the JSON texts that the dump at `start` may stand for, likeliest first, and where it ends."""
    pieces: list[list[str]] = []
    closers: list[str] = []
    alike: dict[tuple[str, str], list[int]] = defaultdict(list)
    for line in _LINE.finditer(text, start):
        key, value = line["key"], line["value"]
        if key is None and value in (")", "}") and closers:
            opened = closers.pop()
            pieces.append([opened] if opened else ["[]", "{}"])
            if not closers:
                return list(islice(_guesses(pieces, alike.values()), _MAX_GUESSES)), line.end()
            continue
        if key is not None and closers:
            if closers[-1]:
                pieces.append([","])
            else:  # Only its first key tells a list from an object.
                closers[-1] = "]" if key == "0" else "}"
                pieces.append(["[" if key == "0" else "{"])
            pieces.append([f"{_string(key)}:" if closers[-1] == "}" else ""])
        elif closers and value != "(":
            break
        if _OPENS(value):
            closers.append("")
        elif key is not None:
            alike[key, value].append(len(pieces))
            pieces.append(_spellings(value))
    return [], start


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _spellings(value: str) -> list[str]:
    """Returns the JSON tokens that print so: print_r writes true as 1, and null and false as nothing."""
    if typed := _TYPED(value):
        return [typed["bare"] or ("null" if typed["text"] is None else _string(typed["text"]))]
    if not value:
        return ["null", "false", '""']
    return [value, *["true"] * (value == "1"), _string(value)] if _NUMBER(value) else [_string(value)]


def _guesses(pieces: list[list[str]], alike: Iterable[list[int]]) -> Iterator[str]:
    """Yields the text with each piece's first spelling, then with one field spelt otherwise, and so on.

    `alike` holds the places of the fields that print the same. Those in a list's items change together.
    """
    likeliest = [piece[0] for piece in pieces]
    together = [(places, each) for places in alike for each in pieces[places[0]][1:]]
    alone = [([place], each) for place, piece in enumerate(pieces) for each in piece[1:]]
    for others in (together, alone) if len(alone) > len(together) else (together,):
        for chosen in chain.from_iterable(combinations(others, count) for count in range(4)):
            spelt = likeliest.copy()
            for places, spelling in chosen:
                for place in places:
                    spelt[place] = spelling
            yield "".join(spelt)
