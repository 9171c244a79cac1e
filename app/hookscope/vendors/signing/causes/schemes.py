"""Guesses how a request was signed, by its own vendor's schemes and by those of others."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from hookscope.i18n import N_
from hookscope.model.cause import Cause, CauseCode
from hookscope.model.request import Request
from hookscope.model.sentence import Sentence
from hookscope.vendors.profile import Profile
from hookscope.vendors.recognition import named_fields
from hookscope.vendors.signing.causes.candidates import SignatureCandidates, signature_candidates
from hookscope.vendors.signing.parse_header import ParsedSignature
from hookscope.vendors.signing.scheme import PLACEHOLDER, Scheme, first_header
from hookscope.vendors.signing.signed_bytes import SigningContext, url_spellings

_MAX_NAMED = 3


class SchemeGuess(NamedTuple):
    """A scheme, timestamp and URL that the request may have been signed with."""

    candidates: SignatureCandidates
    scheme: Scheme
    """Gives the bytes to sign, and the key."""
    signature: ParsedSignature
    context: SigningContext
    causes: tuple[Cause, ...] = ()
    """What is proved if this scheme gives the digest."""

    @property
    def possible(self) -> bool:
        """Whether there is a digest, and the timestamp and id that go into it."""
        known = {"timestamp": self.signature.timestamp, "id": self.signature.message_id}
        needed = self.scheme.signed_values & known.keys()
        return bool(self.candidates.digests) and all(known[name] for name in needed)


def own_schemes(every: Iterable[SignatureCandidates], context: SigningContext) -> list[SchemeGuess]:
    """Returns the ways in which the vendor itself may have signed. The hash is told by a digest's size."""
    distinct: dict[object, SchemeGuess] = {}
    for candidates in every:
        scheme = candidates.profile.signature
        for spelling in url_spellings(scheme, context):
            hash_name = scheme.hash if scheme.uses_public_key else None
            way = (
                scheme.layout,
                scheme.algorithm,
                hash_name,
                scheme.key,
                scheme.key_html_escaped,
                spelling.url,
            )
            guess = SchemeGuess(candidates, scheme, candidates.signature, spelling)
            distinct.setdefault((way, *candidates.digests), guess)
    return [guess for guess in distinct.values() if guess.possible]


def other_vendors(own: Profile, request: Request, profiles: Iterable[Profile]) -> list[SignatureCandidates]:
    """Returns the signatures that the request carries where other vendors put theirs, the likeliest first."""
    headers = {name.lower() for name, _value in request.headers}

    def is_present(scheme: Scheme) -> bool:
        in_a_field = scheme.field and named_fields(request, scheme.field_names)
        return bool(in_a_field or headers & scheme.header_keys)

    def is_different(found: SignatureCandidates) -> bool:
        """In the vendor's own header, another key or a stray format is likelier than another vendor."""
        theirs = found.profile.signature
        sharing = [each for each in own.schemes if each.header_keys & theirs.header_keys]
        alike = any((each.layout, each.algorithm) == (theirs.layout, theirs.algorithm) for each in sharing)
        return bool(found.signature.digests and not alike) if sharing else bool(found.digests)

    def unlikeliness(found: SignatureCandidates) -> tuple[bool, int, bool]:
        markers = found.profile.transport.marker_header
        unmarked = (2 if first_header(request, markers) is None else 0) if markers else 1
        return not found.signature.digests, unmarked, found.profile.extends is not None

    present = (each for each in profiles if each.name != own.name and any(map(is_present, each.schemes)))
    found = (candidates for each in present for candidates in signature_candidates(each, request))
    return sorted(filter(is_different, found), key=unlikeliness)


def other_vendor_cause(own: Profile, other: Profile) -> Cause:
    if other.signature.header:
        message = N_(
            "This is signed as {other} signs, in the {header} header, and not as {vendor} does. "
            "Send it to a source for {other}."
        )
    else:
        message = N_(
            "This is signed as {other} signs, in the field {header}, and not as {vendor} does. "
            "Send it to a source for {other}."
        )
    text = Sentence(message, other=other.title, header=other.signature.place, vendor=own.title)
    return Cause(CauseCode.OTHER_SCHEME, text)


def other_recipes(own: Scheme, profiles: Iterable[Profile]) -> dict[str, list[str]]:
    """Returns what other vendors put through an HMAC, starting with the body alone, and who does."""
    if own.algorithm != "hmac" or own.field or own.grammar == "rfc9421":
        return {}
    titles: dict[str, list[str]] = {"{body}": []}
    for profile in profiles:
        if profile.signature.is_plain_hmac and not profile.extends:
            titles.setdefault(profile.signature.signed, []).append(profile.title)
    titles.pop(own.layout, None)
    carried = {"body", *["timestamp"] * own.timed, *["id"] * bool(own.id_header)}
    return {signed: names for signed, names in titles.items() if carried >= set(PLACEHOLDER.findall(signed))}


def with_recipe(scheme: Scheme, signed: str) -> Scheme:
    return replace(scheme, signed=signed, signed_parts=(), body_hash_field=None)


def shown_recipe(signed: str) -> str:
    return signed.replace("\0", "\\0").replace("\n", "\\n")


def in_own_headers(own: SchemeGuess, profiles: Sequence[Profile]) -> Iterator[SchemeGuess]:
    """Yields other schemes whose digest may have been put where this vendor puts its own."""
    vendor, timestamp = own.candidates.profile.title, own.signature.timestamp
    for signed, names in other_recipes(own.scheme, profiles).items():
        if signed == "{body}":
            message = N_("This signature covers the body alone. Sign what {vendor} signs: {recipe}")
        else:
            message = N_("This signature follows the recipe of {others}. Sign what {vendor} signs: {recipe}")
        others = ", ".join(names[:_MAX_NAMED])
        text = Sentence(message, others=others, vendor=vendor, recipe=shown_recipe(own.scheme.layout))
        yield own._replace(
            scheme=with_recipe(own.scheme, signed), causes=(Cause(CauseCode.OTHER_SCHEME, text),)
        )
    if not (timestamp and timestamp.isdigit() and "timestamp" in own.scheme.signed_values):
        return
    if len(timestamp) > 10:
        timestamp = timestamp[:-3]
        message = N_(
            "The header gives the timestamp in milliseconds, but it was signed in seconds. "
            "Sign the timestamp exactly as it is sent."
        )
    else:
        timestamp += b"000"
        message = N_(
            "The header gives the timestamp in seconds, but it was signed in milliseconds. "
            "Sign the timestamp exactly as it is sent."
        )
    cause = Cause(CauseCode.TIMESTAMP_UNIT, Sentence(message))
    yield own._replace(signature=replace(own.signature, timestamp=timestamp), causes=(cause,))
