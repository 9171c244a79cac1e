"""The causes that show in the headers: the clock, the key id, and how the digest is written."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from hookscope.i18n import N_
from hookscope.model.cause import Cause, CauseCode
from hookscope.model.request import Arrival
from hookscope.model.sentence import Sentence
from hookscope.model.source import Key
from hookscope.text import format_duration, shortened, visible
from hookscope.vendors.signing.causes.candidates import SignatureCandidates
from hookscope.vendors.signing.timing import age, on_time

# As seconds these lie past the year 5000. As milliseconds they run from 1973 to 5138.
_MILLISECONDS = range(10**11, 10**14)
_DAY = 86400


def _in_milliseconds(candidates: SignatureCandidates) -> bool:
    """Returns whether the timestamp is in milliseconds although the vendor counts seconds."""
    unit, timestamp = candidates.profile.signature.timestamp_unit, candidates.signature.timestamp
    return unit == "s" and int(timestamp or 0) in _MILLISECONDS


def timestamp_causes(candidates: SignatureCandidates, arrival: Arrival) -> Iterator[Cause]:
    """Yields a wrong unit or clock skew. Call it only for a timestamp that the digest covers."""
    profile, timestamp = candidates.profile, candidates.dated.timestamp
    scheme = profile.signature
    if timestamp is None or not scheme.check_clock:
        return
    if _in_milliseconds(candidates):
        message = N_("The timestamp is in milliseconds, and {vendor} counts seconds. Divide it by 1,000.")
        yield Cause(CauseCode.TIMESTAMP_UNIT, Sentence(message, vendor=profile.title))
        timestamp = timestamp[:-3]
    if arrival.timed and not on_time(
        scheme, replace(candidates.signature, timestamp=timestamp), arrival.received_at
    ):
        seconds = age(scheme, timestamp, arrival.received_at)
        if seconds > 0:
            message = N_(
                "It was signed {gap} before it arrived. Either it was held up or replayed, or the clocks "
                "differ by that much; set both by NTP, and sign each attempt anew."
            )
        else:
            message = N_(
                "It is dated {gap} after it arrived. The signer's clock is ahead, or the receiver's is "
                "behind; set both by NTP, and check that neither takes local time for UTC."
            )
        yield Cause(CauseCode.CLOCK_SKEW, Sentence(message, gap=_gap(abs(seconds))))


def _gap(seconds: float) -> str:
    if seconds >= 2 * _DAY:  # Shorter times are written alike in every language.
        return Sentence(
            N_("{days} days ({seconds} s)"), days=f"{seconds / _DAY:.0f}", seconds=f"{seconds:.0f}"
        )
    return format_duration(seconds) + f" ({seconds:.0f} s)" * (seconds >= 600)


def key_id_causes(candidates: SignatureCandidates, own: Sequence[Key]) -> Iterator[Cause]:
    """Yields a cause if no secret is held for the key id that the request names."""
    header, key_id = candidates.profile.signature.key_id_header, candidates.signature.key_id
    held = {key.secret.key_id for key in own}
    if not (header and held and candidates.digests) or held & {None, key_id}:
        return
    if key_id:
        message = N_("No secret is held for the key id “{key_id}”, only for {held}. Add that key's secret.")
    else:
        message = N_("The {header} header is missing, and secrets are held only for {held}. Send the key id.")
    known = shortened(", ".join(sorted(f"“{each}”" for each in held)), 200)
    text = Sentence(
        message, key_id=visible(shortened(key_id or "", 80)), held=visible(known), header=header[0]
    )
    yield Cause(CauseCode.UNKNOWN_KEY_ID, text)


def digest_causes(candidates: SignatureCandidates, raw: bytes, expected: bytes) -> Iterator[Cause]:
    """Yields a cause if the digest is right, but its encoding or the header around it is not.

    `raw` is the digest that was reproduced, and `expected` is how the vendor would write it.
    """
    profile, written = candidates.profile, candidates.digests[raw]
    as_read = candidates.signature.digests
    if expected in as_read or (profile.signature.any_case and expected.lower() in map(bytes.lower, as_read)):
        return
    if written != expected:
        message = N_("The digest is right, but is written in {found}. {vendor} writes it in {wanted}.")
        text = Sentence(
            message,
            found=encoding_name(raw, written),
            vendor=profile.title,
            wanted=encoding_name(raw, expected),
        )
        yield Cause(CauseCode.DIGEST_ENCODING, text)
    elif not _in_milliseconds(candidates):
        message = N_("The digest is right, but the header around it is not. Write it as {header}: {form}")
        text = Sentence(message, header=profile.signature.place, form=profile.signature.format)
        yield Cause(CauseCode.HEADER_FORMAT, text)


def encoding_name(raw: bytes, written: bytes) -> str:
    """Names the encoding in which a digest is written."""
    if written.lower() == raw.hex().encode():
        return Sentence(N_("lower-case hex") if written == written.lower() else N_("upper-case hex"))
    if len(written) > 2 * len(raw):
        return Sentence(N_("hex, and then in base64"))
    if b"-" in written or b"_" in written:
        return "base64url"
    return Sentence(N_("base64 without padding")) if len(written) % 4 else "base64"
