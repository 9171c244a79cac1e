"""Recognises copies of signed deliveries, which whoever captured one can send again without the secret."""

from hookscope.model.clock import now_ms
from hookscope.model.request import Arrival, Request
from hookscope.receiver.route import Route
from hookscope.vendors.signing.check import SignatureMatch, find_signing_key
from hookscope.vendors.signing.signed_bytes import SigningContext, signed_bytes, url_spellings

_REMEMBERED = 50_000


class RecentDeliveries:
    """Fingerprints of the latest signed deliveries. Forgetting one lets two more copies of it in."""

    def __init__(self) -> None:
        self.newer: set[int] = set()
        self.older: set[int] = set()

    def update(self, fingerprints: set[int]) -> None:
        if len(self.newer) > _REMEMBERED:
            self.newer, self.older = set(), self.newer
        self.newer |= fingerprints


class CopyFinder:
    """Compares the deliveries of one batch with the recent ones, and with each other."""

    def __init__(self, recent: RecentDeliveries) -> None:
        self._recent = recent
        self.fingerprints: set[int] = set()
        """Those of this batch. They count as recent once it is committed."""

    def is_copy(self, route: Route, request: Request) -> bool:
        """Returns whether all that a correct signature covers has come before.

        The event id cannot tell: some vendors send it in a header or a field that they do not sign.
        """
        content = hash((route.source.name, b"" if route.body_can_vary else request.body))
        if not self._seen(content):  # As most are, which saves checking their signatures again.
            return False
        seen = [self._seen(hash((content, signed))) for signed in _signed_contents(route, request)]
        return bool(seen) and all(seen)

    def _seen(self, fingerprint: int) -> bool:
        recent = self._recent
        seen = fingerprint in self.fingerprints or fingerprint in recent.newer or fingerprint in recent.older
        self.fingerprints.add(fingerprint)
        return seen


def _signed_contents(route: Route, request: Request) -> list[bytes]:
    """Returns, for each signature of a verified request, what its sender cannot vary without the secret."""
    arrival = route.with_origin(Arrival(request, now_ms()))
    context = SigningContext(route.source.url_as_signed(arrival.url), route.settings or route.source.settings)
    found = find_signing_key(arrival, route.profile, route.keys, context) if route.profile else None
    if not isinstance(found, SignatureMatch):
        return []
    scheme, signature = found.scheme, found.signature
    if scheme.algorithm == "token":  # It covers nothing, and whoever captured it holds the secret.
        return [b"%s %s" % (request.target, request.body)]
    if scheme.grammar == "rfc9421":
        return [signature.digests[0]]
    # Where the port may be left out of what is signed, a copy could name any port.
    portless = min(url_spellings(scheme, context), key=lambda each: len(each.url))
    return [signed_bytes(scheme, request, each, portless) for each in (signature, *signature.further)]
