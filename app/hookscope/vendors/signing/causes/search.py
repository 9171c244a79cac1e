"""Tries bodies, keys, URLs and schemes until one of them gives the digest that the request carries."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from msgspec.structs import replace

from hookscope.i18n import N_
from hookscope.model.cause import Cause, CauseCode, Explanation
from hookscope.model.progress import Progress, no_progress
from hookscope.model.request import Arrival
from hookscope.model.sentence import Sentence
from hookscope.model.source import Key
from hookscope.text import format_size
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.causes import headers, schemes
from hookscope.vendors.signing.causes.bodies import BodyGuess, body_guesses
from hookscope.vendors.signing.causes.candidates import signature_candidates
from hookscope.vendors.signing.causes.json_variants import MAX_RESERIALIZED
from hookscope.vendors.signing.causes.proof import proved_by
from hookscope.vendors.signing.causes.ruled_out import ruled_out
from hookscope.vendors.signing.causes.schemes import SchemeGuess
from hookscope.vendors.signing.causes.secrets import (
    KeyGuess,
    as_issued,
    mishandled,
    unreadable_secrets,
)
from hookscope.vendors.signing.causes.trials import (
    Budgets,
    DigestMatch,
    TrialBudget,
    fits_content_digest,
    signs_fields,
)
from hookscope.vendors.signing.causes.urls import differences, other_urls, shown_url
from hookscope.vendors.signing.scheme import Scheme
from hookscope.vendors.signing.signature import Coverage, KeyMaterial, coverage, covers_url
from hookscope.vendors.signing.signed_bytes import SigningContext
from hookscope.vendors.signing.timing import is_tried_for

MAX_THOROUGH_FAILURES = 50
"""After so many thorough searches that proved nothing, an import or an export makes only quick ones."""

# Each kind of trial may hash this many bytes. Two mistakes at once are rarer than one, and far more numerous.
_FOR_ONE_MISTAKE = 320 << 20
_FOR_TWO_MISTAKES = 6 << 20


def find_causes(
    arrival: Arrival,
    profile: Profile,
    own: Sequence[Key],
    others: Sequence[Key] = (),
    profiles: Iterable[Profile] = (),
    progress: Progress = no_progress,
    *,
    thorough: bool = True,
    context: SigningContext | None = None,
    known_urls: Sequence[str] = (),
) -> Explanation:
    """Finds why the request was refused by the secrets in `own`.

    `others` are the secrets of other sources, and `profiles` the vendors whose schemes are tried.
    `context` is the one that it was verified in, and `known_urls` are other addresses of its endpoint.
    Unless it is `thorough`, it leaves out pairs of mistakes and rare key orders: nine tenths of the work.
    """
    context = context or SigningContext(arrival.url)
    search = _Search(arrival, profile, own, others, list(profiles), progress, thorough, context)
    header_causes = tuple(headers.key_id_causes(search.candidates, own))
    if match := next(filter(None, search.trials(known_urls)), None):
        key = match.key.key
        proved = proved_by(match, arrival, own=key in own, expected=search.expected(key))
        first_of_each: dict[str, Cause] = {}
        for cause in (*proved, *header_causes):
            first_of_each.setdefault(cause.code, cause)
        return Explanation(tuple(first_of_each.values()), secret_id=key.secret.id or None)
    if not search.candidates.digests:
        # A field's name, or an Authorization header, is too common to prove a vendor without its secret.
        telling = (
            each.profile
            for each in search.foreign
            if each.signature.digests and each.profile.signature.header_keys - {b"authorization"}
        )
        header_causes += tuple(schemes.other_vendor_cause(profile, each) for each in telling)[:1]
    return Explanation(header_causes, tuple(search.ruled_out()), tuple(search.untried()))


def clock_causes(arrival: Arrival, profile: Profile) -> tuple[Cause, ...]:
    """Returns the timestamp's faults, for a request whose digest is known to be right. It needs no secret."""
    return tuple(headers.timestamp_causes(signature_candidates(profile, arrival.request)[0], arrival))


def _distinct(guesses: Iterable[KeyGuess], known: Iterable[KeyGuess] = ()) -> list[KeyGuess]:
    first: dict[KeyMaterial, KeyGuess | None] = {guess.material: None for guess in known}
    for guess in guesses:
        first.setdefault(guess.material, guess)
    return [guess for guess in first.values() if guess]


def _share_secrets(one: Scheme, other: Scheme) -> bool:
    """Whether a key that was made for one scheme can be tried under the other."""
    return not (one.uses_public_key or other.uses_public_key)


class _Search:
    """The search for one request's causes, which remembers what it tried."""

    def __init__(
        self,
        arrival: Arrival,
        profile: Profile,
        own: Sequence[Key],
        others: Sequence[Key],
        profiles: list[Profile],
        progress: Progress,
        thorough: bool,
        context: SigningContext,
    ) -> None:
        self._thorough, self._context, self._request = thorough, context, arrival.request
        self._arrival, self._profile, self._own, self._profiles = arrival, profile, own, profiles
        every = signature_candidates(profile, arrival.request)
        self.candidates, self._scheme = every[0], every[0].profile.signature
        self.foreign = schemes.other_vendors(profile, arrival.request, profiles)
        self._own_schemes = schemes.own_schemes(every, context)
        # Of two secrets with one value, the one that was expected is the one to name.
        self._keys = [*sorted(own, key=lambda key: not self.expected(key)), *others]
        self._budgets = Budgets(
            *(TrialBudget(arrival.request, _FOR_ONE_MISTAKE, progress) for _kind in Budgets._fields)
        )
        self._key_and_body_budget, self._key_and_scheme_budget = (
            TrialBudget(arrival.request, _FOR_TWO_MISTAKES if thorough else 0, progress) for _kind in range(2)
        )

    def expected(self, key: Key) -> bool:
        received_at = self._arrival.received_at
        return key in self._own and is_tried_for(self._scheme, key.secret, self.candidates.dated, received_at)

    def trials(self, known_urls: Sequence[str]) -> Iterator[DigestMatch | None]:
        as_sent = BodyGuess(self._request.body, ())
        issued = _distinct(as_issued(self._scheme, self._keys))
        key_forms = _distinct(mishandled(self._scheme, self._keys, self._profiles), issued)
        own = [(each, _distinct(as_issued(each.scheme, self._keys))) for each in self._own_schemes]
        usual = [(each, [key for key in keys if key.key in self._own] or keys) for each, keys in own]
        own_forms = [each for each in key_forms if each.key in self._own]
        other_schemes = list(self._other_schemes())

        for guess, keys in own:
            yield self._budgets.secret.attempt(as_sent, guess, keys)
        for guess in other_schemes:
            alike = issued if _share_secrets(guess.scheme, self._scheme) else []
            keys = _distinct(chain(alike, as_issued(guess.scheme, self._keys)))
            yield self._budgets.scheme.attempt(as_sent, guess, keys)
        if own and covers_url(self._scheme, self._request):
            for url in other_urls(self._context.url, self._request, known_urls):
                for guess, keys in usual:
                    if guess.context.url == self._context.url:
                        yield self._budgets.url.attempt(as_sent, self._at_url(guess, url), keys)
        for guess in self._own_schemes:
            yield self._budgets.key_form.attempt(as_sent, guess, key_forms)
        if own and (issued or key_forms) and self._body_may_have_changed():
            unusual = _distinct(issued + own_forms, usual[0][1])
            yield from self._body_trials(usual, unusual)
        for guess in other_schemes:
            if _share_secrets(guess.scheme, self._scheme):
                yield self._key_and_scheme_budget.attempt(as_sent, guess, own_forms)

    def _body_may_have_changed(self) -> bool:
        if self._scheme.grammar == "rfc9421" and fits_content_digest(self._request):
            return False
        return coverage(self._scheme, self._request) is not Coverage.NONE

    def _body_trials(
        self, usual: list[tuple[SchemeGuess, list[KeyGuess]]], unusual: list[KeyGuess]
    ) -> Iterator[DigestMatch | None]:
        # Checking a public key's signature takes as long as ten HMACs.
        sparing = self._scheme.uses_public_key and self._scheme.grammar != "rfc9421"
        respelled, shuffled = not signs_fields(self._scheme, self._request), self._thorough and not sparing
        for body in body_guesses(self._request, shuffled, respelled=respelled, sparing=sparing):
            for guess, keys in usual:
                yield self._budgets.body.attempt(body, guess, keys)
            if self._budgets.body.exceeded:
                break
            if unusual and not self._scheme.uses_public_key:
                yield self._key_and_body_budget.attempt(body, usual[0][0], unusual)

    def _other_schemes(self) -> Iterator[SchemeGuess]:
        for guess in schemes.own_schemes(self.foreign, self._context):
            yield guess._replace(
                causes=(schemes.other_vendor_cause(self._profile, guess.candidates.profile),)
            )
        own = SchemeGuess(self.candidates, self._scheme, self.candidates.signature, self._context)
        yield from (each for each in schemes.in_own_headers(own, self._profiles) if each.possible)

    def _at_url(self, guess: SchemeGuess, url: str) -> SchemeGuess:
        message = N_(
            "This signature fits the URL {url}, and it was checked with {checked} (they differ in: {parts}). "
            "{vendor} signs the URL that is registered with it, so check with exactly that one."
        )
        checked = self._context.url
        text = Sentence(
            message,
            url=shown_url(url),
            checked=shown_url(checked),
            parts=differences(url, checked),
            vendor=self._profile.title,
        )
        return guess._replace(
            context=replace(self._context, url=url), causes=(Cause(CauseCode.OTHER_URL, text),)
        )

    def ruled_out(self) -> Iterator[Sentence]:
        if self._own_schemes:
            yield from ruled_out(self._budgets, self._profile, self._scheme, self._context.url)

    def untried(self) -> Iterator[Sentence]:
        if not self._own_schemes:
            yield Sentence(N_("The headers hold no whole signature to test."))
            return
        if not self._keys:
            yield Sentence(N_("No secret is held to test it with."))
        yield from unreadable_secrets(self._keys)
        for name in sorted(self._profile.settings):
            if f"setting:{name}" in self._scheme.signed_values and not self._context.settings.get(name):
                yield Sentence(N_("The setting {name} is signed too, and is not set."), name=name)
        if covers_url(self._scheme, self._request) and "://" not in self._context.url:
            yield Sentence(N_("The URL is signed too, and it is not known which one was called."))
        if not self._thorough:
            yield Sentence(
                N_("This is one of many, so rare key orders and pairs of mistakes were not tried.")
            )
        size = len(self._arrival.request.body)
        if size > MAX_RESERIALIZED or any(budget.exceeded for budget in self._budgets):
            yield Sentence(
                N_("At {size}, the body is too large to try everything on."), size=format_size(size)
            )
