"""What an import is verified with: a source's secrets, one that is typed for this once, or none."""

from functools import cached_property, partial
from secrets import randbelow
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.formats.text.known_headers import likely_vendor, possible_vendors
from hookscope.formats.text.lookalikes import other_body
from hookscope.formats.text.restore import likeliest
from hookscope.i18n import N_, _
from hookscope.masking.request_search import RequestSearch
from hookscope.masking.secret_search import SecretSearch
from hookscope.masking.tokens import Tokens
from hookscope.model.cause import CauseCode, Explanation
from hookscope.model.delivery import Verification
from hookscope.model.origin import origin_in_file
from hookscope.model.progress import Progress
from hookscope.model.provenance import OtherBody, Provenance, VerdictBasis, verification_settings
from hookscope.model.request import Arrival, Request
from hookscope.model.restoration import Paste, Reading, Restoration
from hookscope.model.sentence import Sentence
from hookscope.model.source import Source
from hookscope.model.verdict import AUTHENTIC, DIGEST_MATCHED, Verdict
from hookscope.usecases.diagnosis.causes import EXPLAINABLE
from hookscope.usecases.import_export.completeness import (
    has_declared_length,
    hides_its_token,
    lacks_signed_url,
    signature_is_incomplete,
)
from hookscope.usecases.import_export.pasted_text import paste_to_keep
from hookscope.usecases.import_export.signed_reading import ImportedRequest, signed_reading
from hookscope.usecases.sources.context import settings_of
from hookscope.usecases.sources.manage import source_named
from hookscope.usecases.sources.secrets import keys_of, reveal_secret
from hookscope.usecases.sources.settings import split_settings
from hookscope.usecases.sources.tokens import stored_tokens
from hookscope.usecases.sources.typed_secrets import hold_typed_secret, hold_typed_token, typed_key
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.held_keys import held_tokens, secret_keys, sends_its_secret
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.causes.search import MAX_THOROUGH_FAILURES, clock_causes, find_causes
from hookscope.vendors.signing.check import SignatureMatch, find_signing_key
from hookscope.vendors.signing.key_kinds import KeyKind, key_kind
from hookscope.vendors.signing.signed_bytes import SigningContext
from hookscope.vendors.signing.verify import STATUS, verify, with_known_verdict

_NO_SOURCE = Source("", None)
_FIRST_TYPED_ID = 10**12
"""A typed token's markers get a random id from here on, which no stored secret has."""
_ALSO_DONE_BY_COPYING = {
    CauseCode.RESERIALIZED,
    CauseCode.TRAILING_NEWLINE,
    CauseCode.LINE_ENDINGS,
    CauseCode.CHARSET,
    CauseCode.BASE64_BODY,
    CauseCode.JSON_STRING,
    CauseCode.FORM_ENCODING,
}


class VerifyWith(Struct, frozen=True):
    """The user's choice of source, secret and vendor to verify an import with."""

    source: str | None = None
    secret: str | None = None
    """It is used in place of the source's secrets, and never saved."""
    vendor: str | None = None
    """Without this or a source, each request's vendor is recognised from its headers."""
    settings: dict[str, str] = {}
    """Values for the vendor's `settings`, over those of the source."""

    def __repr__(self) -> str:
        return f"VerifyWith({self.source!r})"


class CheckedImport(NamedTuple):
    """All that the log keeps of one imported request, once it has been verified."""

    arrival: Arrival
    verification: Verification
    provenance: Provenance
    explanation: Explanation
    paste: Paste | None = None


class ImportVerifier:
    """Verifies the deliveries of one import."""

    def __init__(self, workspace: Workspace, verify_with: VerifyWith) -> None:
        self._workspace, self._typed = workspace, verify_with.secret
        self._vendors: set[str | None] = set()
        source = source_named(workspace, verify_with.source) if verify_with.source else None
        self._source = verification_settings(source) if source else _NO_SOURCE
        vendor = verify_with.vendor or self._source.vendor
        self._profile = workspace.vendors.require(vendor) if vendor else None
        self._settings = (settings_of(workspace, source) if source else {}) | verify_with.settings
        if verify_with.settings:
            if self._profile is None:
                raise HookscopeError(_("Name the vendor or the source that these settings are for."))
            plain = split_settings(self._profile, verify_with.settings)[0]
            self._source = replace(self._source, settings=self._source.settings | plain)
            self._settings |= plain
        self._marker_id = _FIRST_TYPED_ID + randbelow(_FIRST_TYPED_ID)
        self._withheld_typed = False
        self.basis, self._keys = VerdictBasis.NOTHING, []
        if verify_with.secret is not None:
            self.basis, self._keys = VerdictBasis.TYPED, [typed_key(verify_with.secret)]
        elif source:
            self.basis, self._keys = VerdictBasis.SOURCE, keys_of(workspace, source)
            if self._keys and not any(key.value for key in self._keys):
                reveal_secret(workspace, self._keys[0].secret)  # Raises, saying why it cannot be read.
        self.has_secret = bool(self._keys)
        self.secret_search = RequestSearch(secret_keys(self._keys, {self._source.name: self._profile}))
        self._paste_search = SecretSearch(key.value or "" for key in self._keys)
        self._fruitless, self._secret_fits = 0, False

    @cached_property
    def _stored_tokens(self) -> Tokens:
        return stored_tokens(self._workspace)

    @property
    def _nothing_fits(self) -> bool:
        """The secret seems to be the wrong one for the whole file, so long searches would prove nothing."""
        return self._fruitless >= MAX_THOROUGH_FAILURES and not self._secret_fits

    def check(
        self, imported: ImportedRequest, text: bytes, origin: str | None, progress: Progress
    ) -> CheckedImport:
        """Finds the signed reading of a request, or else the causes of its failure. `text` is as pasted."""
        arrival = imported.arrival
        arrival = replace(arrival, origin=arrival.origin or origin_in_file(arrival.request, origin))
        profile, chosen, verification = self._signed_reading(imported := replace(imported, arrival=arrival))
        self._vendors.add(verification.vendor)
        self._secret_fits |= verification.verdict in DIGEST_MATCHED
        explanation = Explanation()
        unsigned = verification.verdict is Verdict.MALFORMED and not self._has_a_signature(chosen)
        if profile and verification.verdict in EXPLAINABLE - {Verdict.STALE} and not unsigned:
            chosen, explanation = self._explained(chosen, profile, progress)
        by_either = chosen.copied and _changed_by_either(imported, chosen, explanation)
        source = None if self._source is _NO_SOURCE else self._source
        undecided = () if verification.verdict in DIGEST_MATCHED else imported.readings
        logged = self.without_tokens(chosen.arrival, profile)
        # The text may spell a token in ways that no search finds.
        paste = None if logged.withheld else paste_to_keep(text, undecided, chosen, self._paste_search)
        test_key = (
            self.basis is VerdictBasis.TYPED
            and verification.verdict in DIGEST_MATCHED
            and key_kind(profile, self._typed or "") is KeyKind.TEST_PAIR
        )
        provenance = Provenance(
            self.basis,
            source,
            None,
            origin,
            chosen.restored,
            chosen.copied,
            by_either,
            paste is not None,
            test_key,
            self._unsigned_body(chosen, profile, verification),
        )
        if self.basis is not VerdictBasis.TYPED:  # Its secrets are at hand later, and so are other sources'.
            explanation = Explanation()
        return CheckedImport(logged, verification, provenance, explanation, paste)

    def without_tokens(self, arrival: Arrival, profile: Profile | None) -> Arrival:
        """Returns an arrival with markers for the stored tokens that it holds, and for the typed one."""
        logged = self._stored_tokens.withhold(arrival)
        if self.basis is VerdictBasis.TYPED and sends_its_secret(profile):
            typed = replace(self._keys[0], secret=replace(self._keys[0].secret, id=self._marker_id))
            logged = held_tokens([typed], {typed.secret.source: profile}).withhold(logged)
            self._withheld_typed = True
        return logged

    def verify(self, arrival: Arrival) -> Verification:
        return self._verify(arrival, self.profile_for(arrival.request), copied=False)

    def profile_for(self, request: Request) -> Profile | None:
        return self._profile or self._workspace.vendors.recognise(request)

    def profile_named(self, vendor: str | None) -> Profile | None:
        return self._workspace.vendors.get(vendor)

    def hold_typed_secret(self, group: str) -> None:
        """Keeps the typed secret in memory, for replaying, explaining and masking this import."""
        if self._typed is not None:
            for vendor in self._vendors:
                hold_typed_secret(self._workspace, group, vendor, self._typed)
            if self._withheld_typed:
                hold_typed_token(self._workspace, group, self._marker_id, self._typed)

    def _signed_reading(
        self, imported: ImportedRequest
    ) -> tuple[Profile | None, ImportedRequest, Verification]:
        """Verifies with the likeliest vendor, and then with the others that use its header."""
        vendors, request = self._workspace.vendors, imported.arrival.request

        def attempt(profile: Profile | None) -> tuple[Profile | None, ImportedRequest, Verification]:
            check = partial(self._verify, profile=profile, copied=imported.copied)
            return profile, *signed_reading(
                imported, profile, check, self._is_signed, thorough=not self._nothing_fits
            )

        if self._profile or self._source.name:
            return attempt(self._profile)
        first = attempt(likely_vendor(vendors, request) if imported.copied else vendors.recognise(request))
        if first[2].verdict in DIGEST_MATCHED or not self.has_secret:
            return first
        possible = possible_vendors(vendors, request) if imported.copied else vendors.candidates(request)
        others = (attempt(each) for each in possible if each is not first[0])
        return next((each for each in others if each[2].verdict in DIGEST_MATCHED), first)

    def _is_signed(self, arrival: Arrival, profile: Profile) -> bool:
        signs_url = any(each.signs_url for each in profile.schemes)  # Working the URL out is slow.
        context = self._context(arrival) if signs_url else SigningContext("", self._settings)
        return isinstance(find_signing_key(arrival, profile, self._keys, context), SignatureMatch)

    def _context(self, arrival: Arrival) -> SigningContext:
        return SigningContext(self._source.url_as_signed(arrival.url), self._settings)

    def _unsigned_body(
        self, chosen: ImportedRequest, profile: Profile | None, verification: Verification
    ) -> OtherBody | None:
        """Returns where the text holds another version of the signed body, if the signature refuses that."""
        if not chosen.lookalikes or verification.verdict not in DIGEST_MATCHED:
            return None

        def fits(reading: Reading) -> bool:  # Some vendors sign only part of a body, or none of it.
            return self._verify(chosen.read_as(reading).arrival, profile, True).verdict in DIGEST_MATCHED

        return other_body(
            chosen.arrival.request.body, verification.envelope.event_id, chosen.lookalikes, fits
        )

    def _has_a_signature(self, imported: ImportedRequest) -> bool:
        return bool(possible_vendors(self._workspace.vendors, imported.arrival.request))

    def _verify(self, arrival: Arrival, profile: Profile | None, copied: bool) -> Verification:
        verification = verify(arrival, self._source, profile, self._keys, self._settings)
        if profile and (
            verdict := _import_verdict(arrival, self._source, profile, verification.verdict, copied)
        ):
            verification = with_known_verdict(
                arrival, self._source, profile, verdict, STATUS[verdict], verification.secret_id
            )
        return replace(verification, secret_id=None) if self.basis is VerdictBasis.TYPED else verification

    def _explained(
        self, imported: ImportedRequest, profile: Profile, progress: Progress
    ) -> tuple[ImportedRequest, Explanation]:
        """Searches for causes now, since a typed secret may be gone later and a copy may share the blame."""
        vendors, request = self._workspace.vendors, imported.arrival.request
        needed = self.basis is VerdictBasis.TYPED or (imported.copied and self.has_secret)
        if not needed:
            return imported, Explanation()
        if self._nothing_fits:
            gap = N_(
                "Nothing earlier in the file fits this secret, so no cause was sought. Check again from here."
            )
            return imported, Explanation(untried=(Sentence(gap),))
        versions = [imported]
        if imported.copied and not has_declared_length(request):
            mended = likeliest(imported.readings[0])
            versions += [imported.read_as(mended)] * (mended.body != request.body)
        thorough = self._fruitless < MAX_THOROUGH_FAILURES
        for version in versions:
            found = find_causes(
                version.arrival,
                profile,
                self._keys,
                (),
                vendors.profiles.values(),
                progress,
                thorough=thorough,
                context=self._context(version.arrival),
            )
            if found.causes:
                self._secret_fits = True
                return version, found
        self._fruitless += 1
        return imported, found


def _import_verdict(
    arrival: Arrival, source: Source, profile: Profile, verdict: Verdict, copied: bool
) -> Verdict | None:
    """Returns another verdict where what an import lacks would make the usual one wrong."""
    if verdict is Verdict.MALFORMED and copied and signature_is_incomplete(arrival.request, profile):
        return Verdict.INCONCLUSIVE
    if verdict in (Verdict.MALFORMED, Verdict.BAD_SIGNATURE) and hides_its_token(arrival.request, profile):
        return Verdict.INCONCLUSIVE
    if verdict is Verdict.BAD_SIGNATURE and lacks_signed_url(arrival, source, profile):
        return Verdict.INCONCLUSIVE
    # With no arrival time, the only fault of the clock that is found is a unit that no time could excuse.
    if verdict in AUTHENTIC and not (arrival.timed or profile.signature.future_allowed):
        return Verdict.STALE if clock_causes(arrival, profile) else None
    return None


def _changed_by_either(imported: ImportedRequest, chosen: ImportedRequest, explanation: Explanation) -> bool:
    """Returns whether the body shows a change that a copy and a customer's system both make."""
    if has_declared_length(chosen.arrival.request):
        return False
    # A command's or raw request's own quoting is already undone, so nothing in the text explains escapes.
    escaped = imported.readings[0].body.startswith(b'{\\"') and not imported.readings[0].loose
    unescaped = escaped and Restoration.STRING_ESCAPES in chosen.restored
    return unescaped or any(cause.code in _ALSO_DONE_BY_COPYING for cause in explanation.causes)
