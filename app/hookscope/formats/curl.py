"""Finds the curl commands in a text, and reads each in every way that its writer may have meant."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from hookscope.formats import bash, windows_cmd
from hookscope.formats.bash import Command
from hookscope.formats.capture import BadFile, Capture, Reading, captured, located
from hookscope.formats.curl_options import Transfer, transfer_of
from hookscope.formats.kinds import Format
from hookscope.model.progress import Progress

_PROGRAM = rb"[ \t]*+(?:[$%>][ \t]++)?(?=(?:curl(?:\.exe)?|printf|echo)[ \t]++[^\s|])"
COMMAND_LINE = re.compile(rb"^" + _PROGRAM, re.MULTILINE)
_ON_THE_SAME_LINE = re.compile(rb"&?" + _PROGRAM)
_PROSE = re.compile(rb"curl(?: [a-z]++[,:.]?){2,}(?:\s|\Z)|curl [a-z]++:\s")
_BY_MITMPROXY = re.compile(rb"""[^\n]*?"\$\(printf '[^\n]*?\\x[01]""")

_Way = Callable[[], Command]


def read(data: bytes, progress: Progress) -> Reading:
    captures: list[Capture] = []
    kind, offset, unescaped = Format.CURL, 0, False
    # Where every line ends in CRLF, it is likelier that Windows saved the file than that a body had them.
    saved_on_windows = 0 < data.count(b"\n") == data.count(b"\r\n")
    while found := _ON_THE_SAME_LINE.match(data, offset) or COMMAND_LINE.search(data, offset):
        start = found.end()
        progress(start, len(data))
        if _PROSE.match(data, start):
            offset = start + 1
            continue
        for_cmd = bool(windows_cmd.LOOKS_LIKE_CMD.match(data, start)) and data.startswith(b"curl", start)
        with located(data, start, len(captures) + 1):
            ways = _cmd_ways(data, start) if for_cmd else _bash_ways(data, start, unescaped)
            transfers, offset, first_failed = _readings(ways)
            if transfers:
                captures.append(_capture(transfers, for_cmd, saved_on_windows))
        # A stray quote makes bash read on into later commands, so doing it for each would take too long.
        unescaped = unescaped or first_failed
        kind = Format.CURL_CMD if for_cmd else kind
    return Reading(kind, captures)


def _cmd_ways(data: bytes, start: int) -> list[_Way]:
    ways: list[_Way] = [
        partial(windows_cmd.read_command, data, start, as_written=each) for each in (True, False)
    ]
    by_browser = data.find(b'^"', start, windows_cmd.end_of(data, start)) >= 0
    return ways if by_browser else ways[::-1]


def _bash_ways(data: bytes, start: int, unescaped: bool) -> list[_Way]:
    following = COMMAND_LINE.search(data, start + 1)
    limit = following.start() if following else len(data)
    as_bash = partial(bash.read_command, data, start, len(data))
    as_written = partial(bash.read_command, data, start, limit, as_written=True)
    if data.find(b"$'", start, limit) >= 0:
        return [as_written] if unescaped else [as_bash, as_written]
    return [as_written, as_bash] if _BY_MITMPROXY.match(data, start, limit) else [as_bash]


def _readings(ways: Sequence[_Way]) -> tuple[list[Transfer], int, bool]:
    """Those that make sense, where the first of them ends, and whether the likeliest way made none."""
    transfers, ends, failures = [], [], []
    for way in ways:
        try:
            command = way()
            if command.words and command.words[0].text in (b"curl", b"curl.exe"):
                transfers.append(transfer_of(command))
            ends.append(command.end)
        except BadFile as error:
            failures.append((way, error))
    if not ends:
        raise failures[0][1]
    return transfers, ends[0], bool(failures) and failures[0][0] is ways[0]


def _capture(transfers: list[Transfer], for_cmd: bool, saved_on_windows: bool) -> Capture:
    first, bodies = transfers[0], [each.body for each in transfers]
    if for_cmd:
        bodies += [body.replace(b"\n", b"\r\n") for body in bodies]
    elif saved_on_windows:
        bodies = [body.replace(b"\r\n", b"\n") for body in bodies] + bodies
    return captured(first.method, first.url, first.headers, bodies, exact=first.exact and not for_cmd)
