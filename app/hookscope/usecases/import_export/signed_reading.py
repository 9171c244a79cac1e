"""Chooses among the readings of an imported request. The signature proves which one is right."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from hookscope.formats.capture import declared_length
from hookscope.formats.text.flaws import ends_in_an_ellipsis, has_hidden_parts, is_flawed
from hookscope.formats.text.gzipped import gzipped_forms
from hookscope.formats.text.restore import restorations
from hookscope.masking.marker import has_masked_body
from hookscope.masking.masker import MASK
from hookscope.masking.tokens import has_marker
from hookscope.model.delivery import Verification
from hookscope.model.origin import ORIGIN
from hookscope.model.request import Arrival, Request
from hookscope.model.restoration import Reading, Restoration
from hookscope.model.source import Source
from hookscope.model.verdict import DIGEST_MATCHED, Verdict
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.parse_header import parse_signature
from hookscope.vendors.signing.scheme import first_header

_NO_MATCH = (Verdict.BAD_SIGNATURE, Verdict.INCONCLUSIVE)
_FEW = 4


class ImportedRequest(Struct, frozen=True):
    """An imported request as it is now read, and the other ways to read it."""

    arrival: Arrival
    readings: Sequence[Reading]
    restored: tuple[str, ...]
    copied: bool
    """It came as text that a person may have copied, so the damage of copying is searched for."""
    lookalikes: tuple[tuple[Reading, ...], ...] = ()

    def read_as(self, reading: Reading) -> "ImportedRequest":
        request = replace(self.arrival.request, body=reading.body)
        if Restoration.DECOMPRESSED in reading.restored:
            request = request.with_header(b"Content-Encoding", b"gzip")
            if declared_length(request.headers) is not None:
                request = request.with_header(b"Content-Length", b"%d" % len(reading.body))
        return replace(self, arrival=replace(self.arrival, request=request), restored=reading.restored)

    def in_doubt(self) -> "ImportedRequest":
        return replace(self, arrival=replace(self.arrival, lossy=True))


def has_declared_length(request: Request) -> bool:
    """Returns whether Content-Length shows that the body is as long as the one that arrived."""
    return declared_length(request.headers) == len(request.body)


def lacks_signed_url(arrival: Arrival, source: Source, profile: Profile) -> bool:
    """Returns whether the vendor signs the URL, and neither the file nor the source tells its host."""
    return profile.signature.signs_url and not ORIGIN.match(source.url_as_signed(arrival.url))


def hides_its_token(request: Request, profile: Profile) -> bool:
    """Returns whether an export, or the log that this was copied from, has left the token out."""
    scheme = profile.signature
    if scheme.algorithm != "token":
        return False
    written = (first_header(request, scheme.header) or b"") if scheme.header else request.body
    return MASK.encode() in written or has_marker(written)


def signature_is_incomplete(request: Request, profile: Profile) -> bool:
    """Returns whether the text hides or shortens the signature, or leaves out a header that it needs."""
    scheme = profile.signature
    if hides_its_token(request, profile):
        return True
    if not scheme.header:
        return False
    values = [
        first_header(request, names)
        for names in (scheme.header, scheme.timestamp_header, scheme.id_header)
        if names
    ]
    if values[0] is None:
        return False
    return (
        None in values or ends_in_an_ellipsis(values[0]) or has_hidden_parts(values[0]) or b"..." in values[0]
    )


def signed_reading(
    imported: ImportedRequest,
    profile: Profile | None,
    verify: Callable[[Arrival], Verification],
    is_signed: Callable[[Arrival, Profile], bool],
    *,
    thorough: bool,
) -> tuple[ImportedRequest, Verification]:
    """Returns the reading that the signature fits, or else the likeliest, with its verification.

    `is_signed` checks only the digest, which takes a fraction of the time that `verify` does.
    """
    request, verification = imported.arrival.request, verify(imported.arrival)
    if verification.verdict in _NO_MATCH and profile and not has_masked_body(request):
        for reading in islice(_other_readings(imported, profile), None if thorough else _FEW):
            other = imported.read_as(reading)
            if (
                is_signed(other.arrival, profile)
                and (found := verify(other.arrival)).verdict in DIGEST_MATCHED
            ):
                return other, found
    if verification.verdict is Verdict.BAD_SIGNATURE and imported.copied:
        flawed = not has_declared_length(request) and is_flawed(request.body)
        if flawed or (profile and signature_is_incomplete(request, profile)):
            return imported.in_doubt(), verify(imported.in_doubt().arrival)
    return imported, verification


def _other_readings(imported: ImportedRequest, profile: Profile) -> Iterator[Reading]:
    request = imported.arrival.request
    if not imported.copied:
        yield from imported.readings
        return
    # A body of the declared length arrived as it is. Whatever changed its length was not the copy.
    exact = has_declared_length(request)
    yield from (
        each for each in restorations(imported.readings) if not exact or len(each.body) == len(request.body)
    )
    if not request.body.startswith(b"\x1f\x8b"):
        signature = parse_signature(profile.signature, request)
        signed_at = (
            profile.signature.epoch_ms(signature.timestamp) // 1000
            if signature and signature.timestamp
            else None
        )
        for body in gzipped_forms(request.body, signed_at):
            yield imported.readings[0].after(Restoration.DECOMPRESSED, body)
