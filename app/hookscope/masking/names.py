"""Tells from the name of a header, a query parameter or a field whether its value is a credential."""

import re
import unicodedata
from functools import lru_cache

_LONGEST_NAME = 200
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_CREDENTIAL = re.compile(
    r"authori[sz]ation|authenticat|cookie|token|secret|passw|passphrase|passcode|credential|credencial"
    r"|session|jwt|oidc|assertion|bearer|contrasen|autorizacion$"
    r"|(?:api|access|private|license|app|auth|webhook|hook|signing|master|shared|client|encryption) ?key"
    r"|\b(?:auth|clave|llave|senha|sesion)\b|\b(?:key|pass|pwd|pin|otp)$"
    r"|\b(?:amz|goog) signature$|^response url$"
)
# These describe a credential, or are keys that open nothing.
_HARMLESS = re.compile(
    r"\b(?:idempotency|partition|routing|sort|cache|public|primary|foreign|object|issue|project|dedup) key$"
    r"|\b(?:type|count|at|in|expires|expiry|method|status|enabled|required)$|\bkey id$"
    r"|\b(?:input|output|prompt|completion|total|max) tokens$|\bsecretar|^(?:www|proxy) authenticate$"
    r"|^access control "
)
_ALSO_IN_A_URL = re.compile(r"^(?:code|sig|hmac)$|\bsignature$")


def is_credential(name: str | bytes, *, in_url: bool = False) -> bool:
    """Returns whether a header or field of this name holds a credential, in any case and spelling.

    A webhook's signature header does not. In a URL's query a signature does, since it grants access.
    """
    return _is_credential(name[-_LONGEST_NAME:], in_url)


@lru_cache(maxsize=4096)
def _is_credential(name: str | bytes, in_url: bool) -> bool:
    text = name if isinstance(name, str) else name.decode("utf-8", "ignore")
    unaccented = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    words = " ".join(_WORD.findall(unaccented)).lower()
    if in_url and _ALSO_IN_A_URL.search(words):
        return True
    found = _CREDENTIAL.search(words) or _CREDENTIAL.search(unaccented.lower())
    return bool(found) and not _HARMLESS.search(words)
