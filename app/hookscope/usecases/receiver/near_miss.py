"""Guesses which source a request in the inbox was meant for."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from urllib.parse import unquote

from hookscope.model.origin import ORIGIN
from hookscope.model.source import NAME_PATTERN

_LONGEST_PATH = 500
_SIMILARITY = 0.8


def probable_source(target: str, source_names: Iterable[str]) -> str | None:
    """Returns the source whose name is in the path, or else one that is misspelt there."""
    names = {name.lower(): name for name in source_names}
    path = unquote(ORIGIN.sub("", target[:_LONGEST_PATH]).partition("?")[0]).lower()
    segments = re.findall(NAME_PATTERN, path)
    for word in (*segments, *re.split("[^a-z0-9]+", path)):
        if word in names:
            return names[word]
    for segment in segments:
        for close in get_close_matches(segment, names, 1, _SIMILARITY):
            return names[close]
    return None
