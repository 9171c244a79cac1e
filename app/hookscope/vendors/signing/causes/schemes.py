"""Guesses how a request was signed, by parsing its headers leniently under each vendor's scheme."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, get_args

from hookscope.i18n import N_
from hookscope.model.cause import Cause, CauseCode
from hookscope.model.request import Request
from hookscope.model.sentence import Sentence
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.causes.secrets import from_base64
from hookscope.vendors.signing.parse_header import ParsedSignature, parse_signature
from hookscope.vendors.signing.scheme import PLACEHOLDER, Hash, Scheme, first_header
from hookscope.vendors.signing.signed_bytes import signed_bytes

HASH_OF_SIZE = {hashlib.new(name).digest_size: name for name in get_args(Hash)}

_MAX_DIGESTS = 16
_WORD = re.compile(rb"[A-Za-z0-9+/_-]{27,}={0,2}")
_HEX = re.compile(rb"(?:[0-9a-fA-F]{2})+")
_TIMESTAMP = re.compile(rb"(?<![^=,;\s])[0-9]{1,20}(?![^,;\s])")


class SignatureCandidates(NamedTuple):
    """What one vendor's headers hold, whether or not they keep to its grammar."""

    profile: Profile
    signature: ParsedSignature
    """Its digests are those that the vendor's own verifier would find."""
    digests: dict[bytes, bytes]
    """All that could be a digest: decoded, and as written."""


class SchemeGuess(NamedTuple):
    """A scheme and timestamp that the request may have been signed with."""

    candidates: SignatureCandidates
    scheme: Scheme
    """Gives the bytes to sign, and the key."""
    timestamp: bytes | None
    causes: tuple[Cause, ...] = ()
    """What is proved if this scheme gives the digest."""

    def signed_bytes(self, body: bytes) -> bytes:
        signature = ParsedSignature([], self.timestamp, self.candidates.signature.message_id)
        return signed_bytes(self.scheme, Request("POST", b"/", (), body), signature)

    @property
    def possible(self) -> bool:
        known = {"body": True, "timestamp": self.timestamp, "id": self.candidates.signature.message_id}
        return bool(self.candidates.digests) and all(map(known.get, PLACEHOLDER.findall(self.scheme.signed)))


def signature_candidates(profile: Profile, request: Request) -> SignatureCandidates:
    scheme = profile.signature
    header = first_header(request, scheme.header) or b""
    digests = {raw: word for word in _WORD.findall(header)[:_MAX_DIGESTS] for raw in _decodings(word)}
    if signature := parse_signature(scheme, request):
        return SignatureCandidates(profile, signature, digests)
    dated = first_header(request, scheme.timestamp_header) if scheme.timestamp_header else header
    timestamp = _TIMESTAMP.search(dated or b"") if scheme.timed else None
    key_id = first_header(request, scheme.key_id_header)
    signature = ParsedSignature(
        [],
        timestamp[0] if timestamp else None,
        first_header(request, scheme.id_header),
        key_id.decode("utf-8", "replace") if key_id else None,
    )
    return SignatureCandidates(profile, signature, digests)


def _decodings(word: bytes) -> Iterator[bytes]:
    decoded = from_base64(word) or b""
    # The second is a hex digest that was then put into base64.
    of_hex = [bytes.fromhex(each.decode()) for each in (word, decoded) if _HEX.fullmatch(each)]
    return (raw for raw in of_hex or [decoded] if len(raw) in HASH_OF_SIZE)


def own_scheme(candidates: SignatureCandidates) -> SchemeGuess:
    return SchemeGuess(candidates, candidates.profile.signature, candidates.signature.timestamp)


def in_other_headers(own: Profile, request: Request, profiles: Iterable[Profile]) -> Iterator[SchemeGuess]:
    """Yields the schemes of other vendors whose signature headers the request carries."""
    message = N_(
        "This is signed as {other} signs, in the {header} header, and not as {vendor} does. "
        "Send it to a source for {other}."
    )
    for profile in profiles:
        if profile.name != own.name and (candidates := signature_candidates(profile, request)).digests:
            text = Sentence(
                message, other=profile.title, header=profile.signature.header[0], vendor=own.title
            )
            yield own_scheme(candidates)._replace(causes=(Cause(CauseCode.OTHER_SCHEME, text),))


def other_recipes(own: Profile, profiles: Iterable[Profile]) -> dict[str, list[str]]:
    """Returns what other vendors sign, starting with the body alone, each with the vendors' titles."""
    titles: dict[str, list[str]] = {"{body}": []}
    for profile in profiles:
        titles.setdefault(profile.signature.signed, []).append(profile.title)
    titles.pop(own.signature.signed, None)
    return titles


def shown_recipe(signed: str) -> str:
    return signed.replace("\0", "\\0")


def in_own_headers(candidates: SignatureCandidates, profiles: Sequence[Profile]) -> Iterator[SchemeGuess]:
    """Yields other schemes whose digest may have been put into this vendor's headers."""
    own, timestamp = candidates.profile, candidates.signature.timestamp
    schemes = {profile.signature.signed: profile.signature for profile in profiles}
    for signed, names in other_recipes(own, profiles).items():
        if signed == "{body}":
            message = N_("This signature covers the body alone. Sign what {vendor} signs: {recipe}")
        else:
            message = N_("This signature follows the recipe of {others}. Sign what {vendor} signs: {recipe}")
        template = shown_recipe(own.signature.signed)
        text = Sentence(message, others=", ".join(names), vendor=own.title, recipe=template)
        scheme = schemes.get(signed) or Scheme(own.signature.header)
        yield SchemeGuess(candidates, scheme, timestamp, (Cause(CauseCode.OTHER_SCHEME, text),))
    if timestamp and len(timestamp) > 10:
        message = N_(
            "The header gives the timestamp in milliseconds, but it was signed in seconds. "
            "Sign the timestamp exactly as it is sent."
        )
        yield SchemeGuess(
            candidates, own.signature, timestamp[:-3], (Cause(CauseCode.TIMESTAMP_UNIT, Sentence(message)),)
        )
    elif timestamp:
        message = N_(
            "The header gives the timestamp in seconds, but it was signed in milliseconds. "
            "Sign the timestamp exactly as it is sent."
        )
        yield SchemeGuess(
            candidates,
            own.signature,
            timestamp + b"000",
            (Cause(CauseCode.TIMESTAMP_UNIT, Sentence(message)),),
        )
