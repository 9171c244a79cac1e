"""Why a signature was refused."""

from enum import StrEnum

from msgspec import Struct


class CauseCode(StrEnum):
    """The kinds of cause. Scripts rely on these values."""

    RESERIALIZED = "reserialized"
    TRAILING_NEWLINE = "trailing_newline"
    LINE_ENDINGS = "line_endings"
    CHARSET = "charset"
    COMPRESSION = "compression"
    OTHER_SECRET = "other_secret"
    RETIRED_SECRET = "retired_secret"
    SECRET_QUOTED = "secret_quoted"
    KEY_ENCODING = "key_encoding"
    DIGEST_ENCODING = "digest_encoding"
    HEADER_FORMAT = "header_format"
    OTHER_SCHEME = "other_scheme"
    UNKNOWN_KEY_ID = "unknown_key_id"
    CLOCK_SKEW = "clock_skew"
    TIMESTAMP_UNIT = "timestamp_unit"


class Cause(Struct, frozen=True):
    """One proven reason why a signature was refused."""

    code: str
    """A `CauseCode`, unless it came in a case file from a later version."""
    message: str
    """What was proved, and its fix. It holds no secret and no digest."""


class Explanation(Struct, frozen=True):
    """The result of a search for causes: what was proved, ruled out and left untried."""

    causes: tuple[Cause, ...] = ()
    ruled_out: tuple[str, ...] = ()
    """Where the digest was not reproduced, a sentence for each kind of cause that was tried."""
    untried: tuple[str, ...] = ()
    """A sentence for each gap in the search."""
    secret_id: int | None = None
    """The secret of this log that reproduced the digest."""
