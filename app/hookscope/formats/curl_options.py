"""The request that curl would make of its options."""

import base64
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote_plus

from hookscope.formats.bash import Command, Word
from hookscope.formats.capture import BadFile, quoted, split_url
from hookscope.i18n import _

_SHORT = {
    b"A": b"user-agent",
    b"b": b"cookie",
    b"d": b"data",
    b"e": b"referer",
    b"F": b"form",
    b"g": b"globoff",
    b"G": b"get",
    b"H": b"header",
    b"I": b"head",
    b"K": b"config",
    b"T": b"upload-file",
    b"u": b"user",
    b"X": b"request",
}
_SHORT_WITH_VALUE = b"AbcCdDeEFHKmoPQrtTuUwxXyYz"
_DATA = {b"data", b"data-ascii", b"data-binary", b"data-raw", b"data-urlencode", b"json"}
_NOT_IN_THE_COMMAND = {b"form", b"form-string", b"upload-file", b"config"}
_AS_HEADER = {b"user-agent": b"User-Agent", b"cookie": b"Cookie", b"referer": b"Referer"}
_LONG_WITH_VALUE = {
    *_DATA,
    *_NOT_IN_THE_COMMAND,
    *_AS_HEADER,
    *(b"header", b"request", b"request-target", b"url", b"user", b"oauth2-bearer"),
    *(b"proxy", b"preproxy", b"doh-url", b"output", b"write-out"),
}
_HAS_SCHEME = re.compile(rb"https?://", re.IGNORECASE).match
_ONLY_EXPANSION = re.compile(rb"\$\{?\w+\}?|\$\(.*\)|`.*`", re.DOTALL).fullmatch


class Transfer(NamedTuple):
    """The request that one curl command sends."""

    method: bytes
    url: bytes
    headers: list[tuple[bytes, bytes]]
    body: bytes
    exact: bool
    """The body holds nothing that only a shell could work out."""


def transfer_of(command: Command) -> Transfer:
    options = list(_options(command.words[1:]))
    last = {name: word.text for name, word in options}
    if refused := _NOT_IN_THE_COMMAND & last.keys():
        problem = _("With --{option}, the bytes that were sent are not in the command. Ask for a HAR file.")
        raise BadFile(problem.format(option=min(refused).decode()))
    data = [_data(name, word, command.stdin) for name, word in options if name in _DATA]
    body, url = (b"" if b"json" in last else b"&").join(word.text for word in data), _url(options)
    if b"globoff" not in last:
        url = re.sub(rb"\\([][{}])", rb"\1", url)
    origin = (split_url(url)[0] or "").encode()
    if b"request-target" in last:
        target = last[b"request-target"]
        url = origin + target if target.startswith(b"/") else target
    if b"get" in last and data:
        url, body, data = url + (b"&" if b"?" in url else b"?") + body, b"", []
    method = last.get(b"request") or (b"HEAD" if b"head" in last else b"POST" if data else b"GET")
    headers = [header for name, word in options if (header := _header(name, word.text))]
    named = {name.lower() for name, _value in headers}
    if b"host" not in named:
        headers.insert(0, (b"Host", origin.partition(b"://")[2]))
    if b"json" in last and b"content-type" not in named:
        headers.append((b"Content-Type", b"application/json"))
    return Transfer(method, url, headers, body, not any(word.expands for word in data))


def _options(words: list[Word]) -> Iterator[tuple[bytes, Word]]:
    """Yields each option by its long name, with its value.

    A word on its own is a `url`, or after an unknown option, a `maybe-url`.
    """
    rest, after_flag = iter(words), False
    for word in rest:
        text, name, value = word.text, b"", Word(b"")
        if text.startswith(b"--"):
            name, equals, attached = text[2:].partition(b"=")
            if name in _LONG_WITH_VALUE:
                value = Word(attached, word.expands) if equals else _value(rest, text)
            yield name, value
        elif text.startswith(b"-"):
            for place in range(1, len(text[:40])):
                letter, attached = text[place : place + 1], text[place + 1 :]
                if letter in _SHORT_WITH_VALUE:
                    value = Word(attached, word.expands) if attached else _value(rest, text)
                yield _SHORT.get(letter, letter), value
                if letter in _SHORT_WITH_VALUE:
                    break
        else:
            yield b"maybe-url" if after_flag and not _HAS_SCHEME(text) else b"url", word
        after_flag = bool(name) and name not in _LONG_WITH_VALUE


def _value(rest: Iterator[Word], option: bytes) -> Word:
    if (value := next(rest, None)) is None:
        raise BadFile(
            _("Nothing follows {option}, so the command is cut short.").format(option=quoted(option))
        )
    return value


def _url(options: list[tuple[bytes, Word]]) -> bytes:
    urls = [word.text for name, word in options if name == b"url"]
    if len(urls) > 1:
        stray = next((url for url in urls if not _HAS_SCHEME(url)), urls[1])
        problem = _("“{text}” belongs to no option. Check the quotes: they must be straight, and in pairs.")
        raise BadFile(problem.format(text=quoted(stray)))
    urls += [word.text for name, word in reversed(options) if name == b"maybe-url"]
    if not urls:
        raise BadFile(_("The curl command has no URL."))
    if urls[0].startswith(("‘".encode(), "“".encode())):
        raise BadFile(_("A word processor has curled the command's quotes. Ask for it as plain text."))
    return urls[0] if _HAS_SCHEME(urls[0]) else b"http://" + urls[0]


def _data(option: bytes, word: Word, stdin: Word | None) -> Word:
    text = word.text
    if option == b"data-urlencode" and (b"=" in text or b"@" not in text):
        name, _equals, content = text.partition(b"=") if b"=" in text else (b"", b"", text)
        return Word(name + b"=" * bool(name) + quote_plus(content).encode(), word.expands)
    if option == b"data-urlencode" or (option != b"data-raw" and text.startswith(b"@")):
        if text != b"@-" or stdin is None:
            raise _in_another_file(text)
        keeps_lines = option in (b"data-binary", b"json")
        word = Word(stdin.text if keeps_lines else stdin.text.translate(None, b"\r\n"), stdin.expands)
    if word.expands and _ONLY_EXPANSION(word.text.strip()):
        problem = _("The body is {text}, which only the sender's shell knows. Put the body in its place.")
        raise BadFile(problem.format(text=quoted(word.text)))
    return word


def _header(option: bytes, text: bytes) -> tuple[bytes, bytes] | None:
    if option == b"user":
        return b"Authorization", b"Basic " + base64.b64encode(text)
    if option == b"oauth2-bearer":
        return b"Authorization", b"Bearer " + text
    if option in _AS_HEADER and (option != b"cookie" or b"=" in text):
        return _AS_HEADER[option], text
    if option != b"header" or not text or text.startswith(b":"):
        return None
    if text.startswith(b"@"):
        raise _in_another_file(text)
    name, colon, value = text.partition(b":")
    if colon:  # With nothing after the colon, it only stops curl from sending a header of its own.
        return (name, value.strip(b" \t")) if value.strip() else None
    if not text.endswith(b";"):
        raise BadFile(_("“{text}” is not a header, such as Name: value.").format(text=quoted(text)))
    return text[:-1], b""


def _in_another_file(text: bytes) -> BadFile:
    problem = _(
        "{text} names another file, and Hookscope opens none that a command names. Import its contents as "
        "headers and body."
    )
    return BadFile(problem.format(text=quoted(text)))
