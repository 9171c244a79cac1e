"""What a format tells the registry: its name, how it is recognised and read, and how it is written."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from hookscope.formats.capture import Capture, ParsedFile
from hookscope.formats.export_item import ExportItem
from hookscope.formats.names import Format
from hookscope.model.progress import Progress


class TextReader(NamedTuple):
    """Reads a format that is plain text."""

    find: Callable[[bytes], int | None]
    """Returns the offset of the first request. Of several formats, the one that starts first is read."""
    read: Callable[[bytes, Progress], ParsedFile]


class JsonEntryReader(NamedTuple):
    """Reads a format whose requests are the entries of a JSON file."""

    read: Callable[[object, Mapping[str, object]], Capture | None]
    """Takes an entry and the members that precede its list. Returns None for one that is no request."""
    list_key: str | None = None
    """The key of a list that holds only this format's entries."""
    identifying_keys: frozenset[str] = frozenset()
    """The keys that identify an entry that is outside such a list."""


class FormatWriter(NamedTuple):
    """Writes a format, piece by piece."""

    suffix: str
    write: Callable[[Iterable[ExportItem]], Iterator[bytes]]


class FileFormat(NamedTuple):
    """One format that Hookscope reads, writes, or both."""

    name: Format
    label: str
    """Its name for users, not yet translated."""
    reader: TextReader | JsonEntryReader | None = None
    writer: FormatWriter | None = None
