"""Finds each request's own lines in a text as it was pasted, before anything was undone."""

from hookscope.formats.text.headers import DIGEST, FoundHeader

_MAX_LEAD = 3000
_MAX_SEARCHED = 8 << 20


class PastedLines:
    """Steps through a pasted text from one signature to the next."""

    def __init__(self, text: str) -> None:
        self._text, self._offset = text, 0

    def around(self, header: FoundHeader, lines_before: int, lines_after: int, size: int) -> tuple[str, str]:
        """Returns the pasted lines that lead up to a signature, and those that hold its whole request.

        `size` is the request's length. It bounds the result where many requests share one line.
        """
        reach = 2 * size + _MAX_LEAD
        text, digest = self._text, DIGEST.search(header.value)
        at = text.find(
            digest[0][:12] if digest else header.value[:12], self._offset, self._offset + _MAX_SEARCHED
        )
        if at < 0:
            return "", ""
        start, end = at, at
        floor = max(0, at - reach)
        for _line in range(lines_before + 1):
            start = max(floor, text.rfind("\n", floor, start))
        for _line in range(lines_after + 1):
            found = text.find("\n", end + 1, at + reach)
            end = min(len(text), at + reach) if found < 0 else found
        above = start
        for _line in range(2 * (lines_before > 0)):
            above = max(floor, text.rfind("\n", floor, above))
        start, self._offset = max(start, self._offset - _MAX_LEAD), at + 1
        return text[max(above, at - _MAX_LEAD) : at], text[start:end].lstrip("\n")
