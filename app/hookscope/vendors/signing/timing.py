"""Whether a signature came in time, and which secrets applied then. Nothing here reads a clock."""

from hookscope.model.source import Secret
from hookscope.vendors.signing.parse_header import ParsedSignature
from hookscope.vendors.signing.scheme import Scheme


def is_tried_for(scheme: Scheme, secret: Secret, signature: ParsedSignature, received_at: int) -> bool:
    """Returns whether a secret applies to this signature: its key id fits, and it was not yet retired."""
    if scheme.key_id_header and secret.key_id not in (None, signature.key_id):
        return False
    return secret.retired_at is None or was_live(scheme, secret, signature, received_at)


def was_live(scheme: Scheme, secret: Secret, signature: ParsedSignature, received_at: int) -> bool:
    """Returns whether the request arrived, or was signed, before the secret was retired."""
    if secret.retired_at is None or received_at < secret.retired_at:
        return True
    # A timestamp names a whole second, and all of that second must lie before the retirement.
    return (
        signature.timestamp is not None
        and scheme.epoch_ms(signature.timestamp) + scheme.ms_per_tick <= secret.retired_at
    )


def age(scheme: Scheme, timestamp: bytes, received_at: int) -> float:
    """Seconds from signing to arrival: negative for a timestamp in the future."""
    arrival = received_at // 1000 if scheme.whole_seconds else received_at / 1000
    return arrival - scheme.epoch_ms(timestamp) / 1000


def tolerance_for(scheme: Scheme, seconds: float) -> int:
    """Returns the seconds that are allowed on the side of the clock where a signature of this age lies."""
    return scheme.tolerance if seconds >= 0 or scheme.future_tolerance is None else scheme.future_tolerance


def on_time(scheme: Scheme, signature: ParsedSignature, received_at: int) -> bool:
    """Returns whether the signature's timestamp, if any, is within the scheme's tolerance."""
    if signature.timestamp is None or not scheme.check_clock:
        return True
    if signature.expires is not None and received_at > signature.expires * 1000:
        return False
    seconds = age(scheme, signature.timestamp, received_at)
    if seconds < 0 and scheme.future_tolerance is not None:
        return -seconds <= scheme.future_tolerance
    return (seconds if scheme.future_allowed else abs(seconds)) <= scheme.tolerance
