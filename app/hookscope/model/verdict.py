"""What Hookscope concludes about a delivery."""

from enum import IntFlag, StrEnum


class Verdict(StrEnum):
    """The outcome of verifying a delivery."""

    NOT_HTTP = "not_http"
    TOO_LARGE = "too_large"
    UNVERIFIED = "unverified"
    MALFORMED = "malformed"
    BAD_SIGNATURE = "bad_signature"
    STALE = "stale"
    BAD_PAYLOAD = "bad_payload"
    UNSUPPORTED = "unsupported"
    FOREIGN = "foreign"
    VERIFIED = "verified"
    INCONCLUSIVE = "inconclusive"


PASSING = frozenset({Verdict.VERIFIED, Verdict.UNVERIFIED})
"""Only these get flags, or affect the flags of others."""

REJECTED = frozenset(Verdict) - PASSING - {Verdict.INCONCLUSIVE}

AUTHENTIC = frozenset({Verdict.VERIFIED, Verdict.BAD_PAYLOAD, Verdict.UNSUPPORTED, Verdict.FOREIGN})
"""Signature and clock held, so no stranger can have sent these."""

DIGEST_MATCHED = AUTHENTIC | {Verdict.STALE}
"""A secret gave the digest, whatever the clock said."""

TRY_AGAIN = 503
"""The reply when a secret cannot be read or the log cannot be written: vendors then retry."""


class Flag(IntFlag):
    """Marks a delivery as a repeat, a conflict, late, a test or a handshake. The log stores these numbers."""

    DUPLICATE = 1
    RETRY = 2
    CONFLICT = 4
    OUT_OF_ORDER = 8
    TEST = 16
    HANDSHAKE = 32

    @property
    def codes(self) -> list[str]:
        return [str(flag.name).lower() for flag in self] if self else []


REPEAT = Flag.DUPLICATE | Flag.RETRY
