"""The mistakes that a handler may make, each as the way to sign a request that it would then accept."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product
from typing import NamedTuple, get_args

from msgspec.structs import replace

from hookscope.i18n import N_, _
from hookscope.model.cause import Cause, CauseCode
from hookscope.model.request import Request
from hookscope.model.sentence import Sentence
from hookscope.model.source import Key
from hookscope.model.wire import wire_text
from hookscope.text import format_duration, shortened, visible
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.causes import handler_bodies
from hookscope.vendors.signing.causes.bodies import BodyGuess
from hookscope.vendors.signing.causes.schemes import other_recipes, shown_recipe, with_recipe
from hookscope.vendors.signing.causes.secrets import KeyGuess, as_issued, mishandled, secret_cause
from hookscope.vendors.signing.causes.trials import signs_fields
from hookscope.vendors.signing.causes.urls import differences, other_urls, shown_url
from hookscope.vendors.signing.scheme import Hash, Scheme
from hookscope.vendors.signing.signature import KeyMaterial, can_sign, read_key, usable_key
from hookscope.vendors.signing.signed_bytes import SigningContext

_HOUR = 3600
_MAX_OTHER_KEYS = 24
_MAX_IN_PAIRS = 3
_LIKELY_BODIES = 24
_LIKELY_VENDORS = 10
_LIKELY_URLS = 30
_SHOWN_BYTES = 60


class Signing(NamedTuple):
    """One way to sign a request. With no causes, it is the vendor's own."""

    vendor: Profile
    """Gives the headers besides the signature's."""
    scheme: Scheme
    key: KeyMaterial
    key_id: str | None
    request: Request
    context: SigningContext
    body: bytes | None = None
    """What is hashed in place of the body. The request keeps its own."""
    url: str | None = None
    """What is signed in place of the URL that it is sent to."""
    offset: int = 0
    """Seconds by which the timestamp is ahead of the clock."""
    causes: tuple[Cause, ...] = ()
    """What is proved if the handler accepts this, and refuses the vendor's own."""
    detail: str = ""
    """A few words that tell it from other signings with the same kind of cause."""


class HandlerMistakes:
    """Lists the mistakes that a handler of one request may make, the likeliest first."""

    def __init__(
        self,
        request: Request,
        profile: Profile,
        key: Key,
        others: Sequence[Key],
        profiles: Sequence[Profile],
        context: SigningContext,
        known_urls: Sequence[str] = (),
    ) -> None:
        """`key` is the one that the handler should hold, and `others` those that it may hold instead.

        `known_urls` are those that it may take for its own.
        """
        self._request, self._profile, self._key, self._profiles = request, profile, key, profiles
        self._scheme, self._others, self._known_urls = profile.signature, others, known_urls
        material = usable_key(self._scheme, key.value or "")
        self.correct = Signing(profile, self._scheme, material, key.secret.key_id, request, context)

    def signings(self, clock_hints: Sequence[int] = ()) -> Iterator[Signing]:
        """Yields each distinct signing once. `clock_hints` are likely offsets of the handler's clock."""
        seen = {_identity(self.correct)}
        for signing in self._all(clock_hints):
            if (identity := _identity(signing)) not in seen:
                seen.add(identity)
                yield signing

    def _all(self, clock_hints: Sequence[int]) -> Iterator[Signing]:
        correct, (rewritten, stand_ins, altered) = self.correct, self._bodies()
        other_keys = list(islice(self._other_keys(), _MAX_OTHER_KEYS))
        key_forms = [self._with_form(each) for each in mishandled(self._scheme, [self._key], self._profiles)]
        if self._scheme.algorithm == "token":  # A header cannot carry every form of it.
            key_forms = [each for each in key_forms if _is_plain_text(each.key)]
            yield from (*other_keys, *key_forms)
            return

        yield from self._other_urls()
        yield from self._alternatives()
        yield from (_with_body(correct, guess) for guess in (*rewritten, *stand_ins[:2]))
        yield from other_keys
        yield from key_forms
        yield from self._other_schemes()
        # A handler that allows any future date would take milliseconds for one, so that is tried first.
        yield from self._other_clocks([*clock_hints, 24 * _HOUR])
        yield from self._other_units()
        yield from (_with_body(correct, each) for each in chain(stand_ins, islice(altered, _LIKELY_BODIES)))
        likely_keys = [*other_keys[:_MAX_IN_PAIRS], *key_forms[:1]]
        for signing, guess in product(likely_keys, [*rewritten[:_MAX_IN_PAIRS], *stand_ins[:2]]):
            yield _with_body(signing, guess)
        vendors = self._other_vendors()
        yield from islice(vendors, _LIKELY_VENDORS)
        yield from self._other_clocks([sign * hours * _HOUR for hours in range(1, 13) for sign in (-1, 1)])
        yield from vendors
        yield from (_with_body(correct, guess) for guess in altered)

    def _bodies(self) -> tuple[list[BodyGuess], list[BodyGuess], Iterator[BodyGuess]]:
        """Returns what may be hashed for the body: as libraries rewrite it, stand-ins, and rarer changes."""
        scheme, request = self._scheme, self._request
        body = request.decoded_body() or request.body
        if scheme.field or not body:
            return [], [], iter(())
        if not scheme.signs_bytes or signs_fields(scheme, request):
            unread = [each for each in handler_bodies.stand_ins(b"") if not each.body][:1]
            return [], unread if scheme.joined else [], iter(())
        rewritten = [each for each in handler_bodies.rewritten_by_libraries(body) if each.body != body]
        return rewritten, list(handler_bodies.stand_ins(body)), handler_bodies.altered(request)

    def _other_urls(self) -> Iterator[Signing]:
        if not self._scheme.signs_url:
            return
        message = N_(
            "The handler accepted a signature made for {url}, though it was called at {called} (they differ "
            "in: {parts}). That is right only if this is exactly the URL that is registered with {vendor}. "
            "If it is not, give the handler that URL, since a proxy changes the one that it sees."
        )
        query = wire_text(self._request.query_suffix)
        called = self.correct.context.url + query
        for url in other_urls(called, self._request, self._known_urls)[:_LIKELY_URLS]:
            shown, parts = shown_url(url), differences(url, called)
            text = Sentence(
                message, url=shown, called=shown_url(called), parts=parts, vendor=self._profile.title
            )
            yield self.correct._replace(url=url, causes=(Cause(CauseCode.OTHER_URL, text),), detail=shown)

    def _alternatives(self) -> Iterator[Signing]:
        message = _(
            "The handler accepted another of the ways in which {vendor} signs: {recipe}. Check which way "
            "the account is set to."
        )
        for scheme in self._profile.alternatives:
            # An elliptic curve goes with one hash.
            if scheme.algorithm != "ecdsa" and (key := read_key(scheme, self._key.value or "")):
                recipe = f"{scheme.algorithm_name}, {shown_recipe(scheme.layout)}, {scheme.place}"
                yield self._mistaken(CauseCode.OTHER_SCHEME, message, scheme, recipe=recipe)._replace(key=key)

    def _mistaken(self, code: CauseCode, message: str, scheme: Scheme, **values: str) -> Signing:
        cause = Cause(code, message.format(vendor=self._profile.title, **values))
        return self.correct._replace(scheme=scheme, causes=(cause,), detail=next(iter(values.values()), ""))

    def _other_keys(self) -> Iterator[Signing]:
        retired = N_(
            "The handler accepted a signature made with “{label}” of {source}, which was retired at {time}. "
            "Give it the current secret, and restart it."
        )
        another = N_(
            "The handler accepted a signature made with “{label}” of {source}, which is not the secret that "
            "its deliveries are signed with. Give it the right secret, and restart it."
        )
        for guess in as_issued(self._scheme, self._others):
            secret = guess.key.secret
            if guess.material == self.correct.key or not can_sign(self._scheme, guess.key.value or ""):
                continue
            if secret.retired_at:
                cause = secret_cause(guess.key, CauseCode.RETIRED_SECRET, retired)
            else:
                cause = secret_cause(guess.key, CauseCode.OTHER_SECRET, another)
            for key_id in dict.fromkeys((secret.key_id or self.correct.key_id, self.correct.key_id)):
                yield self.correct._replace(
                    key=guess.material, key_id=key_id, causes=(cause,), detail=secret.label
                )
        if self._scheme.key_id_header:
            message = _(
                "The handler accepted the right secret, but only under the key id “{key_id}”. Store it under "
                "the key id that the vendor sends."
            )
            for key_id in filter(None, dict.fromkeys(key.secret.key_id for key in self._others)):
                mistaken = self._mistaken(CauseCode.UNKNOWN_KEY_ID, message, self._scheme, key_id=key_id)
                yield mistaken._replace(key_id=key_id)

    def _with_form(self, guess: KeyGuess) -> Signing:
        code = guess.causes[0].code
        if code == CauseCode.SECRET_QUOTED:
            fix = _("Quotes in a settings file became part of the secret. Remove them.")
        else:
            fix = _("Give it the secret exactly as {vendor} issued it, and make the key as {vendor} does.")
        proved = _("The handler accepted a signature made with the secret {form}.").format(form=guess.form)
        cause = Cause(code, f"{proved} {fix.format(vendor=self._profile.title)}")
        return self.correct._replace(key=guess.material, causes=(cause,), detail=guess.form or "")

    def _other_schemes(self) -> Iterator[Signing]:
        own = self._scheme
        if own.grammar == "rfc9421":  # The request itself says how it is signed.
            return
        message = _("The handler accepted the digest written in {found}. {vendor} writes it in {wanted}.")
        for digest in ("hex", "HEX", "base64", "base64url"):
            scheme = replace(own, digest=digest)
            yield self._mistaken(CauseCode.DIGEST_ENCODING, message, scheme, found=digest, wanted=own.digest)
        message = _("The handler accepted a digest of {found}. Hash what {vendor} signs: {wanted}")
        common = ["{timestamp}{body}"] * own.timed + ["{url}{body}", "{url}"] * own.signs_url
        recipes = [*other_recipes(own, self._profiles), *common] if own.algorithm == "hmac" else []
        for signed in recipes if own.header else ():
            found, wanted = shown_recipe(signed), shown_recipe(own.layout)
            scheme = with_recipe(own, signed)
            yield self._mistaken(CauseCode.OTHER_SCHEME, message, scheme, found=found, wanted=wanted)
        message = _("The handler accepted a signature made with {found}. {vendor} uses {wanted}.")
        for name in get_args(Hash) if own.algorithm in ("hmac", "hash") else ():
            found, wanted = name.upper(), own.hash.upper()
            scheme = replace(own, hash=name)
            yield self._mistaken(CauseCode.OTHER_SCHEME, message, scheme, found=found, wanted=wanted)
        if "{timestamp}" not in own.format:
            message = _("The handler accepted the bare digest. {vendor} writes the header as {form}")
            scheme = replace(own, format="{digest}", grammar="exact")
            yield self._mistaken(CauseCode.HEADER_FORMAT, message, scheme, form=own.format)

    def _other_vendors(self) -> Iterator[Signing]:
        message = _(
            "The handler accepted a signature made as {other} signs, in the {header} header. "
            "Check it as {vendor} signs."
        )
        if self._scheme.uses_public_key:
            return
        # Only an HMAC: a token would hand the secret itself to the handler.
        for other in (each for each in self._profiles if each.signature.is_plain_hmac and not each.extends):
            scheme = other.signature
            if scheme.header != self._scheme.header and (key := scheme.key_bytes(self._key.value or "")):
                values = {"other": other.title, "header": scheme.place}
                yield self._mistaken(CauseCode.OTHER_SCHEME, message, scheme, **values)._replace(key=key)

    def _other_units(self) -> Iterator[Signing]:
        own, code = self._scheme, CauseCode.TIMESTAMP_UNIT
        if not own.timed or own.timestamp_unit == "iso" or own.grammar == "rfc9421":
            return
        if own.timestamp_unit == "ms":
            message = _("The handler accepted a timestamp in seconds. {vendor} counts milliseconds.")
            yield self._mistaken(code, message, replace(own, timestamp_unit="s"))
        else:
            message = _(
                "The handler accepted a timestamp in milliseconds. {vendor} counts seconds. Divide the "
                "handler's clock, such as Date.now(), by 1,000 before you compare."
            )
            yield self._mistaken(code, message, replace(own, timestamp_unit="ms"))
            message = _(
                "The handler accepted a digest of the timestamp times 1,000. Hash the timestamp exactly as "
                "the header gives it."
            )
            signed, *parts = (
                each.replace("{timestamp}", "{timestamp}000") for each in (own.signed, *own.signed_parts)
            )
            yield self._mistaken(code, message, replace(own, signed=signed, signed_parts=tuple(parts)))

    def _other_clocks(self, offsets: Sequence[int]) -> Iterator[Signing]:
        ahead = _("The handler accepted the delivery when it was dated {gap} ahead of this machine's clock.")
        behind = _("The handler accepted the delivery when it was dated {gap} behind this machine's clock.")
        fix = _("Set both clocks by NTP, and check that the handler does not take local time for UTC.")
        for offset in offsets:
            if self._scheme.timed and abs(offset) > self._scheme.tolerance / 2:
                message = f"{ahead if offset > 0 else behind} {fix}"
                mistaken = self._mistaken(
                    CauseCode.CLOCK_SKEW, message, self._scheme, gap=format_duration(offset)
                )
                yield mistaken._replace(offset=offset, detail=f"{offset:+} s")


def _with_body(signing: Signing, guess: BodyGuess) -> Signing:
    detail = f"{signing.detail} “{shortened(visible(guess.body[: _SHOWN_BYTES * 4]), _SHOWN_BYTES)}”".lstrip()
    return signing._replace(body=guess.body, causes=(*signing.causes, *guess.causes), detail=detail)


def _is_plain_text(key: KeyMaterial) -> bool:
    return isinstance(key, bytes) and re.fullmatch(rb"[!-~]([ -~]*[!-~])?", key) is not None


def _identity(signing: Signing) -> int:
    body = signing.request.body if signing.body is None else signing.body
    return hash((repr(signing.scheme), signing.key, signing.key_id, body, signing.url, signing.offset))
