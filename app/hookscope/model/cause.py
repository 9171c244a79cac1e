"""Why a signature was refused."""

from collections.abc import Mapping
from enum import StrEnum

from msgspec import Struct

from hookscope.model.sentence import Sentence, Wording


class CauseCode(StrEnum):
    """The kinds of cause. Scripts rely on these values."""

    RESERIALIZED = "reserialized"
    TRAILING_NEWLINE = "trailing_newline"
    LINE_ENDINGS = "line_endings"
    CHARSET = "charset"
    COMPRESSION = "compression"
    BASE64_BODY = "base64_body"
    JSON_STRING = "json_string"
    FORM_ENCODING = "form_encoding"
    OTHER_SECRET = "other_secret"
    RETIRED_SECRET = "retired_secret"
    SECRET_QUOTED = "secret_quoted"
    KEY_ENCODING = "key_encoding"
    DIGEST_ENCODING = "digest_encoding"
    HEADER_FORMAT = "header_format"
    OTHER_SCHEME = "other_scheme"
    OTHER_URL = "other_url"
    UNKNOWN_KEY_ID = "unknown_key_id"
    CLOCK_SKEW = "clock_skew"
    TIMESTAMP_UNIT = "timestamp_unit"
    PARSED_BODY = "parsed_body"
    WRONG_PATH = "wrong_path"
    UNREACHABLE = "unreachable"


class Cause(Struct, frozen=True):
    """One proven reason why a signature was refused."""

    code: str
    """A `CauseCode`, unless it came in a case file from a later version."""
    message: str
    """What was proved, and its fix. It holds no secret and no digest."""

    def summary(self) -> dict[str, str]:
        """Returns the cause as `--json` prints it. Scripts rely on these keys."""
        return {"code": self.code, "message": self.message}


class Explanation(Struct, frozen=True):
    """The result of a search for causes: what was proved, ruled out and left untried."""

    causes: tuple[Cause, ...] = ()
    ruled_out: tuple[str, ...] = ()
    """Where the digest was not reproduced, a sentence for each kind of cause that was tried."""
    untried: tuple[str, ...] = ()
    """A sentence for each gap in the search."""
    secret_id: int | None = None
    """The secret of this log that reproduced the digest."""

    def wordings(self) -> dict[str, Wording]:
        """Returns the template and values behind each text, to be stored beside the texts."""
        texts = (*(cause.message for cause in self.causes), *self.ruled_out, *self.untried)
        return {str(text): text.wording() for text in texts if isinstance(text, Sentence)}

    def translated(self, wordings: Mapping[str, Wording]) -> "Explanation":
        """Returns a stored explanation in the current language. A text with no wording stays as it is."""
        sentences = {text: Sentence.from_wording(wording) for text, wording in wordings.items()}
        return Explanation(
            tuple(Cause(each.code, sentences.get(each.message, each.message)) for each in self.causes),
            tuple(sentences.get(text, text) for text in self.ruled_out),
            tuple(sentences.get(text, text) for text in self.untried),
            self.secret_id,
        )
