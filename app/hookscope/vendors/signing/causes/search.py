"""Tries bodies, keys and schemes until one of them gives the digest that the request carries."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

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
from hookscope.vendors.signing.causes.json_variants import MAX_RESERIALIZED
from hookscope.vendors.signing.causes.schemes import HASH_OF_SIZE
from hookscope.vendors.signing.causes.secrets import (
    KeyGuess,
    as_issued,
    mishandled,
    secret_cause,
    unreadable_secrets,
)
from hookscope.vendors.signing.causes.trials import DigestMatch, TrialBudget
from hookscope.vendors.signing.timing import is_tried_for, was_live

# Each kind of trial may hash this many bytes. Two mistakes at once are rarer than one, and far more numerous.
_FOR_ONE_MISTAKE = 320 << 20
_FOR_TWO_MISTAKES = 8 << 20
_BODY_CHANGES = {
    CauseCode.COMPRESSION: N_("compression"),
    CauseCode.TRAILING_NEWLINE: N_("a final newline"),
    CauseCode.LINE_ENDINGS: N_("changed line endings"),
    CauseCode.CHARSET: N_("another charset or a byte order mark"),
    CauseCode.BASE64_BODY: N_("encoding in base64"),
    CauseCode.JSON_STRING: N_("wrapping in a JSON string"),
    CauseCode.FORM_ENCODING: N_("another encoding of the form"),
}


def find_causes(
    arrival: Arrival,
    profile: Profile,
    own: Sequence[Key],
    others: Sequence[Key] = (),
    profiles: Iterable[Profile] = (),
    progress: Progress = no_progress,
    *,
    thorough: bool = True,
) -> Explanation:
    """Finds why the request was refused by the secrets in `own`.

    `others` are the secrets of other sources, and `profiles` the vendors whose schemes are tried.
    Unless it is `thorough`, it leaves out pairs of mistakes and rare key orders: nine tenths of the work.
    """
    search = _Search(arrival, profile, own, others, list(profiles), progress, thorough)
    header_causes = tuple(headers.key_id_causes(search.candidates, own))
    if match := next(filter(None, search.trials()), None):
        first_of_each: dict[str, Cause] = {}
        for cause in (*search.proved_by(match), *header_causes):
            first_of_each.setdefault(cause.code, cause)
        return Explanation(tuple(first_of_each.values()), secret_id=match.key.key.secret.id or None)
    if not search.candidates.digests:
        header_causes += tuple(
            each.causes[0] for each in search.foreign if each.candidates.signature.digests
        )[:1]
    return Explanation(header_causes, tuple(search.ruled_out()), tuple(search.untried()))


def clock_causes(arrival: Arrival, profile: Profile) -> tuple[Cause, ...]:
    """Returns the timestamp's faults, for a request whose digest is known to be right. It needs no secret."""
    return tuple(headers.timestamp_causes(schemes.signature_candidates(profile, arrival.request), arrival))


def _distinct(guesses: Iterable[KeyGuess], known: Iterable[KeyGuess] = ()) -> list[KeyGuess]:
    first: dict[bytes, KeyGuess | None] = {guess.material: None for guess in known}
    for guess in guesses:
        first.setdefault(guess.material, guess)
    return [guess for guess in first.values() if guess]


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
    ) -> None:
        self._thorough = thorough
        self._arrival, self._profile, self._own, self._profiles = arrival, profile, own, profiles
        self.candidates = schemes.signature_candidates(profile, arrival.request)
        self.foreign = list(schemes.in_other_headers(profile, arrival.request, profiles))
        self._own_scheme = schemes.own_scheme(self.candidates)
        # Of two secrets with one value, the one that was expected is the one to name.
        self._keys = [*sorted(own, key=lambda key: not self._expected(key)), *others]
        self._secret_budget, self._body_budget, self._key_form_budget, self._scheme_budget = (
            TrialBudget(_FOR_ONE_MISTAKE, progress) for _kind in range(4)
        )
        for_two = _FOR_TWO_MISTAKES if thorough else 0
        self._key_and_body_budget, self._key_and_scheme_budget = (
            TrialBudget(for_two, progress),
            TrialBudget(for_two, progress),
        )

    def _expected(self, key: Key) -> bool:
        scheme, signature = self._profile.signature, self.candidates.signature
        return key in self._own and is_tried_for(scheme, key.secret, signature, self._arrival.received_at)

    def trials(self) -> Iterator[DigestMatch | None]:
        scheme, as_sent = self._profile.signature, BodyGuess(self._arrival.request.body, ())
        issued = _distinct(as_issued(scheme, self._keys))
        key_forms = _distinct(mishandled(scheme, self._keys, self._profiles), issued)
        other_schemes = [*self.foreign, *schemes.in_own_headers(self.candidates, self._profiles)]
        other_schemes = [scheme_guess for scheme_guess in other_schemes if scheme_guess.possible]

        if self._own_scheme.possible:
            yield self._secret_budget.attempt(as_sent, self._own_scheme, issued)
        for scheme_guess in other_schemes:
            keys = _distinct(chain(issued, as_issued(scheme_guess.scheme, self._keys)))
            yield self._scheme_budget.attempt(as_sent, scheme_guess, keys)
        if self._own_scheme.possible and (issued or key_forms):
            yield self._key_form_budget.attempt(as_sent, self._own_scheme, key_forms)
            usual = [guess for guess in issued if guess.key in self._own] or issued
            unusual = _distinct(issued + [guess for guess in key_forms if guess.key in self._own], usual)
            for body in body_guesses(self._arrival.request, self._thorough):
                yield self._body_budget.attempt(body, self._own_scheme, usual)
                if self._body_budget.exceeded:
                    break
                yield self._key_and_body_budget.attempt(body, self._own_scheme, unusual)
        for scheme_guess in other_schemes:
            yield self._key_and_scheme_budget.attempt(as_sent, scheme_guess, key_forms)

    def proved_by(self, match: DigestMatch) -> Iterator[Cause]:
        candidates, key = match.scheme_guess.candidates, match.key.key
        scheme, hash_name = candidates.profile.signature, HASH_OF_SIZE[len(match.digest)]
        causes = [*match.body.causes, *match.scheme_guess.causes, *match.key.causes]
        if hash_name == scheme.hash:
            expected = scheme.encode_digest(match.digest)
            causes += headers.digest_causes(candidates, match.digest, expected)
        else:
            message = N_("This signature is an HMAC with {found}. {vendor} uses {wanted}.")
            text = Sentence(
                message, found=hash_name.upper(), vendor=candidates.profile.title, wanted=scheme.hash.upper()
            )
            causes.append(Cause(CauseCode.OTHER_SCHEME, text))
        causes += headers.timestamp_causes(candidates, self._arrival)
        if not was_live(scheme, key.secret, candidates.signature, self._arrival.received_at):
            message = N_(
                "It was signed with “{label}” of {source}, which was retired at {time}. "
                "Give the signer the new secret, or make this one live again."
            )
            yield secret_cause(key, CauseCode.RETIRED_SECRET, message)
        elif key in self._own and not self._expected(key):
            message = N_(
                "It was signed with “{label}” of {source}, which is held under another key id than the "
                "request names. Correct the key id on one side."
            )
            yield secret_cause(key, CauseCode.OTHER_SECRET, message)
        elif key not in self._own or not causes:
            message = N_(
                "It was signed with “{label}” of {source}, which is not the secret that it was checked "
                "with. Point the subscription at that source, or check it with that secret."
            )
            yield secret_cause(key, CauseCode.OTHER_SECRET, message)
        yield from causes

    def ruled_out(self) -> Iterator[Sentence]:
        """Yields a sentence for each kind of trial that ran to its end. It names only what was hashed."""
        if not self._own_scheme.possible:
            return
        tried = self._secret_budget.keys
        if tried and not self._secret_budget.exceeded:
            one = N_("The one secret that is held does not fit, however the digest is written.")
            many = N_("None of the {count} secrets held fits, retired or not, however the digest is written.")
            yield Sentence(one if len(tried) == 1 else many, count=str(len(tried)))
        if not self._body_budget.exceeded:
            codes = self._body_budget.body_changes
            if changes := [Sentence(name) for code, name in _BODY_CHANGES.items() if code in codes]:
                yield Sentence(N_("Undoing these does not make the body fit: {changes}."), changes=changes)
            if self._body_budget.indented:  # Only JSON that is neither huge nor very deep is tried in full.
                yield Sentence(
                    N_("No common spelling of the JSON fits: spacing, indent, sorted keys, escapes, numbers.")
                )
        forms = list(dict.fromkeys(guess.form for guess in self._key_form_budget.keys.values() if guess.form))
        if forms and not self._key_form_budget.exceeded:
            yield Sentence(N_("No secret fits in any of these forms: {forms}."), forms=forms)
        recipes = sorted(self._scheme_budget.recipes - {self._profile.signature.signed})
        if recipes and not self._scheme_budget.exceeded:
            listed = "  ".join(map(schemes.shown_recipe, recipes))
            yield Sentence(N_("No digest of these other recipes fits: {recipes}"), recipes=listed)

    def untried(self) -> Iterator[Sentence]:
        if not self._own_scheme.possible:
            yield Sentence(N_("The headers hold no whole signature to test."))
            return
        if not self._keys:
            yield Sentence(N_("No secret is held to test it with."))
        yield from unreadable_secrets(self._keys)
        if not self._thorough:
            yield Sentence(
                N_("This is one of many, so rare key orders and pairs of mistakes were not tried.")
            )
        size = len(self._arrival.request.body)
        budgets = (self._secret_budget, self._body_budget, self._key_form_budget, self._scheme_budget)
        if size > MAX_RESERIALIZED or any(budget.exceeded for budget in budgets):
            yield Sentence(
                N_("At {size}, the body is too large to try everything on."), size=format_size(size)
            )
