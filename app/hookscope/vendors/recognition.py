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

_COMMON_HEADERS = {b"digest", b"x-signature"}
"""So many senders use these that the name alone points to no built-in vendor."""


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
        distinctive = [each for each in named if self._is_known_by_header_name(each)]
        if len(named) == len(distinctive) == 1:
            return named
        found = _fitting(named, request) or distinctive or _fitting(self._in_fields(request), request)
        if any(each.transport.marker_header for each in found):
            found = [each for each in found if each.transport.marker_header or each.name in self._own_names]
        return sorted(found, key=self._rank)

    def _is_known_by_header_name(self, profile: Profile) -> bool:
        return profile.name in self._own_names or _COMMON_HEADERS.isdisjoint(profile.signature.header_keys)

    def _in_fields(self, request: Request) -> list[Profile]:
        text = request.target + request.body if len(request.body) <= _MAX_SEARCHED else b""
        found = {
            name: each
            for word, some in self._by_field_name.items()
            if word in text
            for name, each in some.items()
        }
        return [each for each in found.values() if _marker_allows(each, request)]

    def _rank(self, profile: Profile) -> tuple[bool, ...]:
        """The user's own profiles come first, and a standard before the brands that use it."""
        return (
            profile.name not in self._own_names,
            not profile.transport.marker_header,
            profile.extends is not None,
            not profile.signature.timed,
        )


def _fitting(profiles: Iterable[Profile], request: Request) -> list[Profile]:
    return [each for each in profiles if any(parsed_signatures(each, request))]


def _marker_allows(profile: Profile, request: Request) -> bool:
    markers = profile.transport.marker_header
    return not markers or first_header(request, markers) is not None
