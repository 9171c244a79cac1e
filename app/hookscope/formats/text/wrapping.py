"""Joins the lines of a body that was wrapped. A break inside a string may have taken a space's place."""

import re
from collections.abc import Iterator
from itertools import combinations, islice

from hookscope.content.json_tokens import is_json

_MAX_GUESSES = 200
_MAX_GUESSED_CHARACTERS = 100_000
_BREAK = re.compile(r"( ?)\r?\n[> \t]*+")
_NOT_BETWEEN_RECORDS = re.compile(r"[^}\s][ \t\r]*+\n|\n\s*+[^{]").search
_NOT_BETWEEN_TAGS = re.compile(r"[^>\s][ \t\r]*+\n").search


def unwrapped_forms(text: str) -> Iterator[str]:
    """Yields the text on one line, likeliest first. The breaks of JSON Lines and of XML are their own."""
    text = text.strip()
    if not (_NOT_BETWEEN_TAGS if text.startswith("<") else _NOT_BETWEEN_RECORDS)(text):
        return
    pieces = _BREAK.split(text)
    lines, joints = pieces[::2], [*pieces[1::2], ""]
    width, quotes, unsure = max(map(len, lines)), 0, []
    for place, line in enumerate(lines[:-1]):
        quotes += line.count('"') - line.count('\\"')
        if quotes % 2:
            unsure.append(place)
            # A line ends early only at a space, or after a hyphen.
            early = len(line) < width and not re.search(r"\w-\Z", line[-2:])
            joints[place] = joints[place] or " " * early

    def joined(flipped: tuple[int, ...]) -> str:
        chosen = joints.copy()
        for place in flipped:
            chosen[place] = "" if joints[place] else " "
        return "".join(map(str.__add__, lines, chosen))

    # A mail program splits only a word that fits on no line, and may first move it to a line of its own.
    full = [place for place in unsure if not joints[place]]
    fitting = tuple(each for each in full if len(_word_across(lines[each], lines[each + 1])) <= width)
    spaced = tuple(each for each in full if " " in lines[each])
    yield from (joined(()), "".join(lines), " ".join(lines), re.sub(r"\r?\n", "", text))
    yield from map(joined, (fitting, spaced))
    if is_json(joined(()).encode("utf-8", "replace")):
        flips = (each for count in (1, 2, 3) for each in combinations(unsure, count))
        yield from map(joined, islice(flips, min(_MAX_GUESSES, _MAX_GUESSED_CHARACTERS // len(text))))


def _word_across(line: str, following: str) -> str:
    return line.rpartition(" ")[2] + following.partition(" ")[0]
