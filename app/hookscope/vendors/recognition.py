"""Tells which vendors a request may be from, by the signature that it carries."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from hookscope.model.request import Request
from hookscope.vendors.payload import QUERY_FIELD, split_field
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.check import parsed_signatures
from hookscope.vendors.signing.scheme import first_header

_MAX_SEARCHED = 256 << 10
"""A larger body is not searched for a signature: anyone can send one."""


class Recogniser:
    """An index of the profiles by the headers and fields that hold their signatures."""

    def __init__(self, profiles: Iterable[Profile], own_names: Collection[str]) -> None:
        self._own_names = own_names
        self._by_header: dict[bytes, dict[str, Profile]] = defaultdict(dict)
        self._by_field_name: dict[bytes, dict[str, Profile]] = defaultdict(dict)
        for profile in profiles:
            for scheme in profile.schemes:
                for header in scheme.header_keys:
                    if header != b"authorization" or scheme.algorithm != "token":  # Any client sends one.
                        self._by_header[header][profile.name] = profile
                for field in scheme.field:
                    name = split_field(field.removeprefix(QUERY_FIELD))[-1]
                    self._by_field_name[name.encode()][profile.name] = profile

    def candidates(self, request: Request) -> list[Profile]:
        """The likeliest first. Where any fits the signature's form, those that do not are left out."""
        by_header: dict[str, Profile] = {}
        for name, _value in request.headers:
            by_header |= self._by_header.get(name.lower(), {})
        named = [each for each in by_header.values() if _marker_allows(each, request)]
        if len(named) == 1:
            return named
        fitting = [
            each for each in named or self._in_fields(request) if any(parsed_signatures(each, request))
        ]
        marked = [each for each in fitting or named if each.transport.marker_header]
        return sorted(marked or fitting or named, key=self._rank)

    def _in_fields(self, request: Request) -> list[Profile]:
        text = request.target + request.body if len(request.body) <= _MAX_SEARCHED else b""
        found = {
            name: each
            for word, some in self._by_field_name.items()
            if word in text
            for name, each in some.items()
        }
        return [each for each in found.values() if _marker_allows(each, request)]

    def _rank(self, profile: Profile) -> tuple[bool, bool, bool]:
        """The user's own profiles come first, and a standard before the brands that use it."""
        return profile.name not in self._own_names, profile.extends is not None, not profile.signature.timed


def _marker_allows(profile: Profile, request: Request) -> bool:
    markers = profile.transport.marker_header
    return not markers or first_header(request, markers) is not None
