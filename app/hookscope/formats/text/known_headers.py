"""Finds the headers that the vendors' profiles name, however a text spells them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hookscope.model.request import Request
from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.parse_header import parse_signature

_BEFORE_A_NAME = re.compile(r"(?:(?<![\w-])|(?<=\\[nt])|(?<=http_)|(?<=__)|(?<=header_)|(?<=headers_))", re.I)
_MAX_FOR_CAMEL_CASE = 256 << 10
_AFTER_A_NAME = re.compile(r"(?![\w-])")


class Mention(NamedTuple):
    """A place where a text names a header."""

    start: int
    end: int
    name: str
    """The name as its profile spells it."""


def search_form(text: str) -> str:
    """Returns the text in the form that names are looked for in. Every character keeps its offset."""
    return text.replace("İ", "I").lower().replace("_", "-").replace(" ", "-")


def mentions(text: str, searched: str, names: Iterable[str], start: int, end: int) -> Iterator[Mention]:
    """Yields each place between two offsets that holds a name. `searched` is `search_form(text)`."""
    for name in names:
        spellings = [search_form(name)]
        if "-" in name and len(text) <= _MAX_FOR_CAMEL_CASE:
            spellings.append(spellings[0].replace("-", ""))
        for wanted in spellings:
            found = start - 1
            while (found := searched.find(wanted, found + 1, end)) >= 0:
                if _BEFORE_A_NAME.match(text, found) and _AFTER_A_NAME.match(text, found + len(wanted)):
                    yield Mention(found, found + len(wanted), name)


class KnownHeaders:
    """The names of the vendors' signature headers, and of the other headers that each signature needs."""

    def __init__(self, profiles: Iterable[Profile]) -> None:
        self._companions: dict[str, dict[str, None]] = {}
        spellings: dict[str, str] = {}
        for profile in profiles:
            scheme = profile.signature
            groups = (*scheme.all_headers, profile.transport.marker_header)
            needed = dict.fromkeys(name for group in groups for name in group if name not in scheme.header)
            # A built-in name of one word, such as Signature, is more often a field of some body.
            for name in (each for each in scheme.header if "-" in each or not profile.confirmed):
                self._companions.setdefault(spellings.setdefault(name.lower(), name), {}).update(needed)

    @property
    def signatures(self) -> list[str]:
        return list(self._companions)

    def companions(self, signature: str) -> list[str]:
        return list(self._companions.get(signature, ()))

    def signature_mentions(self, text: str, searched: str) -> list[Mention]:
        """Returns the places that name a signature header, in order and without overlaps."""
        found: list[Mention] = []
        everywhere = mentions(text, searched, self.signatures, 0, len(text))
        for each in sorted(everywhere, key=lambda mention: (mention.start, -mention.end)):
            if not found or each.start >= found[-1].end:
                found.append(each)
        return found


def possible_vendors(vendors: VendorCatalog, request: Request) -> list[Profile]:
    """Returns the vendors whose signature header a request has, likeliest first.

    A copy often leaves out the header that tells apart vendors who sign in the same one.
    """
    recognised, present = vendors.recognise(request), {name.lower() for name, _value in request.headers}
    present.discard(b"authorization")  # Any client sends one, so it counts only where it is recognised.
    fitting = [
        each
        for each in vendors.profiles.values()
        if each is recognised or not present.isdisjoint(each.signature.header_keys)
    ]
    return sorted(fitting, key=lambda each: each is not recognised)


def likely_vendor(vendors: VendorCatalog, request: Request) -> Profile | None:
    """Returns the vendor that a copied request is recognised as, or else the only one that it can be from."""
    if recognised := vendors.recognise(request):
        return recognised
    fitting = [
        each for each in possible_vendors(vendors, request) if parse_signature(each.signature, request)
    ]
    return fitting[0] if len(fitting) == 1 else None
