"""Tells whether a list goes on beyond one reply. No vendor documents pages, so the usual signs all count."""

import re
from collections.abc import Iterator

from hookscope.model.response import Response
from hookscope.vendors.payload import JsonFields, Number
from hookscope.vendors.toml_table import Fields

_WRAPPERS = ("meta", "pagination", "paging", "page", "pageinfo", "links")
_MORE = re.compile(
    r"has(more|next(page)?)|more|(is)?truncated|next(cursor|page|pagetoken|token|offset|link|url|pageurl)?"
)
_TOTAL = re.compile(r"total(count|items|results)?|count")
_NEXT_LINK = re.compile(r'<([^<>]*+)>[^,<]{0,200}?rel="?next\b')


def signs_of_more(response: Response, reply: object, read: int, named: Fields) -> list[object]:
    """Returns the values that say that the list goes on after `read` items. One may be a link to the rest."""
    signs: list[object] = [*_NEXT_LINK.findall((response.header(b"link") or b"").decode("latin-1"))]
    signs += map(JsonFields(reply).value, named)
    for name, value in _list_properties(reply):
        if _MORE.fullmatch(name):
            signs.append(value)
        elif _TOTAL.fullmatch(name) and isinstance(value, Number):
            signs.append(float(value) > read)
    return [each for each in signs if each and each != "0"]


def _list_properties(reply: object) -> Iterator[tuple[str, object]]:
    """Yields the members beside the list and in its usual wrappers, with their names in one spelling."""
    for key, value in reply.items() if isinstance(reply, dict) else ():
        name = key.replace("_", "").lower()
        yield from _list_properties(value) if name in _WRAPPERS else [(name, value)]
