"""Tells which vendors a request may be from, by the signature that it carries."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from hookscope.model.request import Request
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
        self._by_rank = sorted(profiles, key=self._rank)
        self._by_header: dict[bytes, set[int]] = defaultdict(set)
        self._by_field_name: dict[bytes, set[int]] = defaultdict(set)
        for place, profile in enumerate(self._by_rank):
            for scheme in profile.schemes:
                for header in scheme.header_keys:
                    if header != b"authorization" or scheme.algorithm != "token":  # Any client sends one.
                        self._by_header[header].add(place)
                for name in scheme.field_names:
                    self._by_field_name[name].add(place)

    def likeliest(self, request: Request) -> Profile | None:
        return next(self._matches(request), None)

    def candidates(self, request: Request) -> list[Profile]:
        """Lists the possible vendors, the likeliest first. A marker rules out built-in ones with none."""
        found = list(self._matches(request))
        if any(each.transport.marker_header for each in found):
            return [each for each in found if each.transport.marker_header or each.name in self._own_names]
        return found

    def _matches(self, request: Request) -> Iterator[Profile]:
        """Yields the vendors whose signature's form the request fits, or else those whose header it has."""
        places = {
            place for name, _value in request.headers for place in self._by_header.get(name.lower(), ())
        }
        named = self._allowed(places, request)
        if len(named) == 1 and self._is_known_by_header_name(named[0]):
            yield named[0]
            return
        any_fitted = False
        for profile in named:
            if _fits(profile, request):
                any_fitted = True
                yield profile
        if not any_fitted:
            yield from list(filter(self._is_known_by_header_name, named)) or self._in_fields(request)

    def _in_fields(self, request: Request) -> list[Profile]:
        places = {
            place
            for name in named_fields(request, self._by_field_name)
            for place in self._by_field_name[name]
        }
        return [each for each in self._allowed(places, request) if _fits(each, request)]

    def _allowed(self, places: set[int], request: Request) -> list[Profile]:
        """The profiles at these places of the ranking, less those whose marker header is missing."""
        return [
            profile
            for profile in map(self._by_rank.__getitem__, sorted(places))
            if not (markers := profile.transport.marker_header) or first_header(request, markers) is not None
        ]

    def _is_known_by_header_name(self, profile: Profile) -> bool:
        return profile.name in self._own_names or _COMMON_HEADERS.isdisjoint(profile.signature.header_keys)

    def _rank(self, profile: Profile) -> tuple[bool, ...]:
        """The user's own profiles come first, and a standard before the brands that use it."""
        return (
            profile.name not in self._own_names,
            not profile.transport.marker_header,
            profile.extends is not None,
            not profile.signature.timed,
        )


def named_fields(request: Request, names: Iterable[bytes]) -> list[bytes]:
    """Returns those names that the query or the body seems to have as fields, without parsing either."""
    whole = request.target + request.body if len(request.body) <= _MAX_SEARCHED else b""
    return [name for name in names if name in whole and (b'"%s"' % name in whole or name + b"=" in whole)]


def _fits(profile: Profile, request: Request) -> bool:
    return any(parsed_signatures(profile, request))
