"""Chooses among the readings of an imported request. The signature proves which one is right."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from hookscope.formats.text.flaws import is_flawed
from hookscope.formats.text.gzipped import gzipped_forms
from hookscope.formats.text.restore import restorations
from hookscope.masking.marker import has_masked_body
from hookscope.model.delivery import Verification
from hookscope.model.message import declared_length
from hookscope.model.request import Arrival
from hookscope.model.restoration import Reading, Restoration
from hookscope.model.verdict import DIGEST_MATCHED, Verdict
from hookscope.usecases.import_export.completeness import has_declared_length, signature_is_incomplete
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.parse_header import parse_signature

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
