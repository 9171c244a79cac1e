"""The signs that a copied body is not the whole of what was sent."""

import json
import re
from typing import NamedTuple

from hookscope.content.json_tokens import is_json
from hookscope.model.wire import wire_text

_BREAK_IN_A_STRING = re.compile(rb'(?:[^"]++|"(?:[^"\\\n]++|\\.)*+")*+"').match
_ELLIPSIS = re.compile(r"(?i)(?:\.\.\.|…|truncated\W{0,3}|more (?:bytes|characters)\W?)\W{0,6}\Z").search
_HIDDEN = re.compile(
    r'(?i)\*{3}|x{5}|redacted|\[filtered\]|<hidden>|\.\.\."|…"|\[(?:Object|Array)\]'.encode()
).search


class JsonBreak(NamedTuple):
    """Where a body that starts like JSON stops being JSON."""

    line: int
    column: int
    cut_short: bool


def is_valid_json(body: bytes) -> bool:
    """Returns whether the body is JSON, with no line break inside a string as wrapping leaves one."""
    return is_json(body) and (b"\n" not in body or not _BREAK_IN_A_STRING(body))


def json_break(body: bytes) -> JsonBreak | None:
    """Returns where the JSON breaks, or None if the body is JSON, JSON Lines, or not meant as either."""
    if not body.lstrip().startswith((b"{", b"[")) or is_valid_json(body):
        return None
    if all(map(is_json, filter(bytes.strip, body.splitlines()))):
        return None
    try:
        json.loads(text := wire_text(body).rstrip())
    except json.JSONDecodeError as error:
        at_the_end = error.pos >= len(text) or error.msg.startswith("Unterminated")
        return JsonBreak(error.lineno, error.colno, at_the_end or ends_in_an_ellipsis(body))
    except (ValueError, RecursionError):
        pass
    return None


def ends_in_an_ellipsis(text: bytes) -> bool:
    return bool(_ELLIPSIS(wire_text(text[-60:])))


def has_hidden_parts(text: bytes) -> bool:
    """Returns whether someone seems to have masked or shortened a value."""
    return bool(_HIDDEN(text))


def is_flawed(body: bytes) -> bool:
    return not body or ends_in_an_ellipsis(body) or has_hidden_parts(body) or json_break(body) is not None
