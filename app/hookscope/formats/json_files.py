"""Finds the requests in a JSON file. Entries are parsed one by one, so a huge file can be cancelled."""

import json
import re
from collections.abc import Iterator, Mapping, Set
from typing import Any

from hookscope.formats import case_file
from hookscope.formats.capture import BadFile, Capture, ParsedFile, line_at, located
from hookscope.formats.names import Format
from hookscope.formats.registry import JSON_READERS
from hookscope.i18n import _
from hookscope.model.progress import Progress

_LISTS: dict[str, Format | None] = {
    "data": None,  # A page of entries, in whatever format.
    **{reader.list_key: name for name, reader in JSON_READERS.items() if reader.list_key},
}
_OWN_START = re.compile(
    rb'\s*+\{\s*+(?:"log"\s*+:\s*+\{|"format"\s*+:\s*+"hookscope|.{0,4000}?"(?:body_base64|raw": ?"UE9T))'
)
_SPACE = re.compile(r"[ \t\r\n]*")
_parse_at = json.JSONDecoder().raw_decode


class BrokenJsonFormat(BadFile):
    """The file is in one of the JSON formats, and breaks its rules. No other reader should guess at it."""


def read(data: bytes, progress: Progress) -> ParsedFile:
    reader = _JsonReader(progress)
    try:
        _read_all(reader, data)
    except BadFile as error:
        if reader.captures or _OWN_START.match(data):
            raise BrokenJsonFormat(str(error)) from None
        raise
    return ParsedFile(
        reader.format or Format.JSONL, _in_arrival_order(reader.format, reader.captures), reader.skipped
    )


def _read_all(reader: "_JsonReader", data: bytes) -> None:
    try:
        reader.read_all(data.decode())
    except UnicodeDecodeError as error:
        problem = _("Line {line} is not UTF-8, which JSON must be. Save the file as UTF-8.")
        raise BadFile(problem.format(line=line_at(data, error.start))) from None
    except json.JSONDecodeError as error:
        if error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated"):
            problem = _("The JSON breaks off at line {line}, column {column}. Get the whole file.")
        else:
            problem = _("The JSON is broken at line {line}, column {column}.")
        raise BadFile(problem.format(line=error.lineno, column=error.colno)) from None
    except (RecursionError, ValueError):
        raise BadFile(_("The JSON is nested too deeply, or holds a number of thousands of digits.")) from None


def _in_arrival_order(kind: Format | None, captures: list[Capture]) -> list[Capture]:
    times = [each.received_at for each in captures if each.received_at is not None]
    if kind in (Format.CASE, Format.JSONL) or len(times) < max(2, len(captures)):
        return captures
    # Times may be in whole seconds, so those that tie must keep the direction of their list.
    newest_first = kind is Format.NGROK or (kind is Format.WEBHOOK_SITE and times[0] > times[-1])
    return sorted(captures[::-1] if newest_first else captures, key=lambda each: each.received_at or 0)


def _identified(keys: Set[str]) -> Format | None:
    for name, reader in JSON_READERS.items():
        if reader.identifying_keys and reader.identifying_keys <= keys:
            return name
    return None


class _JsonReader:
    """Steps through a JSON text and collects its requests, one entry at a time."""

    def __init__(self, progress: Progress) -> None:
        self._text, self._progress, self._offset = "", progress, 0
        self.format: Format | None = None
        self.captures: list[Capture] = []
        self.skipped = 0

    def read_all(self, text: str) -> None:
        """Reads every top-level value.

        The text may hold many values, as JSON Lines does, or pages of a list saved one after another.
        """
        self._text = text
        while mark := self._peek():
            start = self._offset
            if mark == "[":
                self._read_list(None, {})
            elif mark != "{" or self.format is Format.JSONL:
                self._add_entry(self._read_value(), self.format, start, {})
            elif (bare := self._read_object()) is not None:
                self._add_entry(bare, None, start, {})

    def _read_object(self) -> dict[str, Any] | None:
        """Reads an object and collects the requests that it lists. If it lists none, it is returned."""
        members: dict[str, Any] = {}
        listed = False
        for _member in self._items("}"):
            if self._peek() != '"':
                raise json.JSONDecodeError("name", self._text, self._offset)
            key = self._read_value()
            self._expect(":")
            if key == "log" and self._peek() == "{":
                listed = self._read_object() is None
            elif key in _LISTS and self._peek() == "[":
                if key == "deliveries" and "version" in members:
                    case_file.check_version(members)
                self._read_list(_LISTS[key], members)
                listed = True
            else:
                members[key] = self._read_value()
        if self.format is Format.CASE:
            case_file.check_version(members)
        return None if listed else members

    def _read_list(self, kind: Format | None, head: Mapping[str, object]) -> None:
        for _item in self._items("]"):
            start = self._offset
            self._add_entry(self._read_value(), kind, start, head)

    def _add_entry(self, item: object, kind: Format | None, start: int, head: Mapping[str, object]) -> None:
        keys = item.keys() if isinstance(item, dict) else set()
        kind = kind or self.format or _identified(keys)
        if kind is None and {"verdict", "received_at"} <= keys:
            raise BadFile(_("This is a list from “hookscope log”, without bodies. Use “hookscope export”."))
        if kind is None:
            raise BadFile(
                _(
                    "This JSON is not HAR, a case file, or from ngrok or webhook.site. If it is the body of "
                    "a delivery, import it together with its headers."
                )
            )
        with located(self._text, start, len(self.captures) + self.skipped + 1):
            if self.format not in (None, kind):
                raise BadFile(_("It is in another format than those before it. Import each file by itself."))
            self.format, capture = kind, JSON_READERS[kind].read(item, head)
        if capture:
            self.captures.append(capture)
        else:
            self.skipped += 1

    def _items(self, closer: str) -> Iterator[None]:
        """Stops before each item of the list or object that opens here."""
        self._offset += 1
        first = True
        while self._peek() != closer:
            if not first:
                self._expect(",")
            first = False
            yield
        self._offset += 1

    def _peek(self) -> str:
        space = _SPACE.match(self._text, self._offset)
        self._offset = space.end() if space else self._offset
        return self._text[self._offset : self._offset + 1]

    def _expect(self, mark: str) -> None:
        if self._peek() != mark:
            raise json.JSONDecodeError(mark, self._text, self._offset)
        self._offset += 1
        self._peek()

    def _read_value(self) -> Any:
        self._progress(self._offset, len(self._text))
        value, self._offset = _parse_at(self._text, self._offset)
        return value
