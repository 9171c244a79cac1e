"""Finds the curl commands in a text, and reads each in every way that its writer may have meant."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from hookscope.formats import bash, windows_cmd
from hookscope.formats.bash import Command
from hookscope.formats.capture import BadFile, Capture, ParsedFile, as_copied, captured, located
from hookscope.formats.curl_options import Transfer, transfer_of
from hookscope.formats.file_format import TextReader
from hookscope.formats.names import Format
from hookscope.model.progress import Progress

_PROGRAM = rb"[ \t]*+(?:[$%>][ \t]++)?(?=(?:curl(?:\.exe)?|printf|echo)[ \t]++[^\s|])"
COMMAND_LINE = re.compile(rb"^" + _PROGRAM, re.MULTILINE)
_ON_THE_SAME_LINE = re.compile(rb"&?" + _PROGRAM)
_PROSE = re.compile(rb"curl(?: [a-z]++[,:.]?){2,}(?:\s|\Z)|curl [a-z]++:\s")
_BY_MITMPROXY = re.compile(rb"""(?>[^\n]*?"\$\(printf ')[^\n]*?\\x[01]""")

_Parser = Callable[[int], Command]


class _Dialect(NamedTuple):
    """The shell syntaxes that a command may be written in."""

    parsers: list[_Parser]
    """Each parses the command at an offset. They are listed likeliest first."""
    until: int
    for_cmd: bool = False


def _find(data: bytes) -> int | None:
    command = COMMAND_LINE.search(data)
    return command.start() if command else None


def _read(data: bytes, progress: Progress) -> ParsedFile:
    captures: list[Capture] = []
    kind, offset, dialect = Format.CURL, 0, _Dialect([], 0)
    while found := _ON_THE_SAME_LINE.match(data, offset) or COMMAND_LINE.search(data, offset):
        start = found.end()
        progress(start, len(data))
        if _PROSE.match(data, start):
            offset = start + 1
            continue
        if start >= dialect.until:
            dialect = _dialect_at(data, start)
            kind = Format.CURL_CMD if dialect.for_cmd else kind
        with located(data, start, len(captures) + 1):
            transfers, offset = _parse_transfers(data, start, dialect)
            if transfers:
                captures.append(_capture(transfers, data[start:offset], dialect.for_cmd))
    return ParsedFile(kind, captures)


def _dialect_at(data: bytes, start: int) -> _Dialect:
    if data.startswith(b"curl", start) and windows_cmd.LOOKS_LIKE_CMD.match(data, start):
        until = windows_cmd.end_of(data, start)
        by_browser = data.find(b'^"', start, until) >= 0
        as_written_order = (by_browser, not by_browser)
        return _Dialect(
            [partial(windows_cmd.read_command, data, as_written=each) for each in as_written_order],
            until,
            True,
        )
    # A quote left unescaped would run on into the next command, and might even be closed there.
    following = COMMAND_LINE.search(data, start + 1)
    until = following.start() if following else len(data)
    as_bash = partial(bash.read_command, data, limit=until)
    as_written = partial(as_bash, as_written=True)
    if data.find(b"$'", start, until) >= 0:
        return _Dialect([as_bash, as_written], until)
    return _Dialect([as_written, as_bash] if _BY_MITMPROXY.match(data, start, until) else [], until)


def _parse_transfers(data: bytes, start: int, dialect: _Dialect) -> tuple[list[Transfer], int]:
    """Parses a command with each of the dialect's parsers, or as plain bash if none succeeds.

    Returns the transfers, and the offset at which the first ends.
    """
    parsed, failures = [], []
    for parse in dialect.parsers:
        try:
            parsed.append(_transfer_and_end(parse(start)))
        except BadFile as error:
            failures.append(error)
    if not parsed and dialect.for_cmd:
        raise failures[0]
    parsed = parsed or [_transfer_and_end(bash.read_command(data, start, len(data)))]
    return [transfer for transfer, _end in parsed if transfer], parsed[0][1]


def _transfer_and_end(command: Command) -> tuple[Transfer | None, int]:
    is_curl = command.words and command.words[0].text in (b"curl", b"curl.exe")
    return transfer_of(command) if is_curl else None, command.end


def _capture(transfers: list[Transfer], text: bytes, for_cmd: bool) -> Capture:
    first, bodies = transfers[0], [each.body for each in transfers]
    line_ends, in_body = text.count(b"\r\n"), first.body.count(b"\r\n")
    if for_cmd:
        bodies += [body.replace(b"\n", b"\r\n") for body in bodies]
    elif 0 < in_body < line_ends == text.count(b"\n"):
        # The command's own lines end in CRLF, so those of its body are likelier Windows's than the sender's.
        plain = text.replace(b"\r\n", b"\n")
        bodies = [each.body for each in _parse_transfers(plain, 0, _dialect_at(plain, 0))[0]] + bodies
    exact = first.exact and not for_cmd
    return as_copied(captured(first.method, first.url, first.headers, bodies, exact=exact), text)


READER = TextReader(_find, _read)
