"""Strings and objects as programming languages print them. They are parsed, and nothing is run."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress

import pyjson5

from hookscope.content.json_tokens import respelled

STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'"""

_MAX_OBJECT = 256 << 10
_ESCAPE = re.compile(
    r"(\\(?:(?:x[0-9a-fA-F]{2}|[0-3][0-7]{2})(?:\\x[0-9a-fA-F]{2}|\\[0-3][0-7]{2})*+"
    r"|u[0-9a-fA-F]{4}(?:\\u[0-9a-fA-F]{4})*+|U000[0-9a-fA-F]{5}|[nrt\\/\"'`$]))"
)
_LETTERS = {"n": "\n", "r": "\r", "t": "\t"}
_CONCATENATION = re.compile(r"""(?<!\\)["']\s*+(?:\+\s*+|\n\s*+b?)["']""")
# Ruby, Elixir and PHP print `=>` between a key and its value. Node prints a class's name before an object.
_NOT_JSON5 = re.compile(rf"({STRING}|\\.)|(=>)|(\bnil\b)|:(?=\w++\s*+=>)|%(?=\{{)|\[Object: null prototype\]")


def unescaped(text: str) -> str:
    """Undoes the backslash escapes that JSON, JavaScript, Python, Go, Java and web servers' logs share."""
    if "\\" not in text:
        return text
    try:
        return str(json.loads(f'"{text}"', strict=False))
    except ValueError:
        return respelled(_ESCAPE.split(text), _meaning)


def _meaning(escapes: str) -> str:
    """Returns what one escape stands for, or a run of escaped bytes or of UTF-16 units."""
    kind = escapes[1]
    if kind in "x0123":
        codes = escapes.split("\\")[1:]
        data = bytes(int(code[1:], 16) if code[0] == "x" else int(code, 8) for code in codes)
        try:
            return data.decode()
        except UnicodeDecodeError:  # In a string that is not of bytes, each escape is a character.
            return data.decode("latin-1")
    if kind == "u":
        return str(json.loads(f'"{escapes}"'))
    return chr(int(escapes[2:], 16)) if kind == "U" else _LETTERS.get(kind, kind)


def string_values(text: str) -> Iterator[str]:
    """Yields what the inside of a string may stand for, in each language whose escapes it shows."""
    if "\\" in text:
        yield (once := unescaped(text))
        yield text.replace('\\"', '"')
        yield unescaped(_CONCATENATION.sub("", text))
        yield unescaped(once)
        yield text.replace("'\\''", "'")
    if '`"' in text:  # PowerShell
        plain = re.sub(r"`(.)", lambda escape: _LETTERS.get(escape[1], escape[1]), text)
        yield re.sub(r"\$\(\[char\]([0-9]{1,4})\)", lambda code: chr(int(code[1])), plain)
    if '^"' in text:  # cmd
        yield unescaped(re.sub(r"\^(.)", r"\1", text))
    for quote in "\"'":  # CSV, SQL, YAML and C#
        if quote * 2 in text:
            yield text.replace(quote * 2, quote)


def object_as_json(text: str) -> str | None:
    """Returns an object that JavaScript, Python or Ruby printed as compact JSON, or None if it is not one."""
    if len(text) > _MAX_OBJECT or not text.startswith(("{", "[")):
        return None
    for parse in (_parse_json5, ast.literal_eval):
        with suppress(
            ValueError, TypeError, SyntaxError, RecursionError, MemoryError, pyjson5.Json5Exception
        ):
            return json.dumps(parse(text), ensure_ascii=False, separators=(",", ":"))
    return None


def _parse_json5(text: str) -> object:
    plain = _NOT_JSON5.sub(lambda found: found[1] or (":" if found[2] else "null" if found[3] else ""), text)
    return pyjson5.decode(plain)
