"""Captured values, times and sizes, written for people."""

import re
from datetime import UTC, datetime, timedelta

from hookscope.i18n import _, current_language

# Controls, and the characters that hide or reorder the text around them.
_UNSEEN = "\x7f-\xa0\xad\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff"
_UNSEEN += "\U000e0000-\U000e01ef"  # Tags and variation selectors can spell out a whole unseen text.
_UNSEEN_IN_LINE = re.compile(f"[\x00-\x1f{_UNSEEN}]")
_UNSEEN_IN_BLOCK = re.compile(f"[\x00-\x08\x0b-\x1f{_UNSEEN}]")
_SECOND_DAY_OF_1970, _YEAR_3000 = 86_400_000, 32_503_680_000_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    if code < 0x20:
        return chr(0x2400 + code)
    if 0xDC80 <= code <= 0xDCFF:  # A byte that is not UTF-8.
        return f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def visible(value: str | bytes, *, keep_lines: bool = False) -> str:
    """Text that a terminal or widget can only display: NUL is ␀, a stray byte is \\xe9."""
    text = value.decode("utf-8", "surrogateescape") if isinstance(value, bytes) else value
    return (_UNSEEN_IN_BLOCK if keep_lines else _UNSEEN_IN_LINE).sub(_escape, text)


def spreadsheet_text(text: str) -> str:
    """A cell that a spreadsheet will not take for a formula."""
    return f"'{text}" if re.match(r'[\s"]*[=+@＝＋＠－-]|[\t\r]', text) else text


def shortened(text: str, limit: int) -> str:
    """Cuts a text to `limit` characters, ending it with an ellipsis if it was longer."""
    return text if len(text) <= limit else text[: limit - 1] + "…"


def format_count(number: int) -> str:
    """Writes a number with the thousands separator of the current language.

    Chile reads 1,234 as a fraction and Peru reads 1.234 as one, so Spanish gets a thin space.
    """
    return f"{number:,}".replace(",", "," if current_language() == "en" else "\u202f")


def instant(epoch_ms: int) -> datetime:
    return _EPOCH + timedelta(milliseconds=epoch_ms)


def rfc3339(epoch_ms: int) -> str:
    return instant(epoch_ms).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def local_instant(epoch_ms: int) -> datetime:
    """The moment in this machine's zone. Windows knows the zone's offset only from 1970 to 3000."""
    nearest_known = instant(min(max(epoch_ms, _SECOND_DAY_OF_1970), _YEAR_3000))
    return instant(epoch_ms).astimezone(nearest_known.astimezone().tzinfo)


def local_time(epoch_ms: int, *, dated: bool = True, precision: str = "milliseconds") -> str:
    """The time in this machine's zone. `precision` is "milliseconds" or "seconds"."""
    written = local_instant(epoch_ms).replace(tzinfo=None).isoformat(" ", precision)
    return written if dated else written[11:]


def format_duration(seconds: float) -> str:
    seconds = abs(seconds)
    if 0 < seconds < 0.001:
        return "<1 ms"
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 600:
        return f"{round(seconds, 1):g} s"
    if seconds < 2 * 3600:
        return f"{seconds / 60:.0f} min"
    if seconds < 2 * 86400:
        return f"{seconds / 3600:.0f} h"
    return _("{count} days").format(count=format_count(round(seconds / 86400)))


def format_size(count: int) -> str:
    for unit, size in (("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)):
        if count >= size:
            return f"{round(count / size, 1):g} {unit}"
    return f"{count} B"


def xml_text(text: str) -> str:
    """Returns text as `visible` does, and without the two further characters that XML cannot write."""
    return re.sub("[\ufffe\uffff]", "\ufffd", visible(text))
