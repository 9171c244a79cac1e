"""What an import is verified with: a source's secrets, one that is typed for this once, or none."""

from functools import partial
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from hookscope.formats.text.known_headers import likely_vendor, possible_vendors
from hookscope.formats.text.restore import likeliest
from hookscope.i18n import N_
from hookscope.masking.request_search import RequestSearch
from hookscope.model.cause import CauseCode, Explanation
from hookscope.model.delivery import Verification
from hookscope.model.progress import Progress
from hookscope.model.provenance import Provenance, VerdictBasis, verification_settings
from hookscope.model.request import Arrival, Request
from hookscope.model.restoration import Paste, Restoration
from hookscope.model.sentence import Sentence
from hookscope.model.source import Source
from hookscope.model.verdict import AUTHENTIC, DIGEST_MATCHED, Verdict
from hookscope.usecases.diagnosis.causes import EXPLAINABLE
from hookscope.usecases.import_export.pasted_text import paste_to_keep
from hookscope.usecases.import_export.signed_reading import (
    ImportedRequest,
    has_declared_length,
    signature_is_incomplete,
    signed_reading,
)
from hookscope.usecases.sources.manage import source_named
from hookscope.usecases.sources.secrets import keys_of, reveal_secret
from hookscope.usecases.sources.typed_secrets import hold_typed_secret, typed_key
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.causes.search import clock_causes, find_causes
from hookscope.vendors.signing.verify import STATUS, verify, with_known_verdict

MAX_THOROUGH_FAILURES = 50
"""After so many thorough searches that proved nothing, the rest are quick, or left out if nothing fits."""

_NO_SOURCE = Source("", None)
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
        self.basis, self._keys = VerdictBasis.NOTHING, []
        if verify_with.secret is not None:
            self.basis, self._keys = VerdictBasis.TYPED, [typed_key(verify_with.secret)]
        elif source:
            self.basis, self._keys = VerdictBasis.SOURCE, keys_of(workspace, source)
            if self._keys and not any(key.value for key in self._keys):
                reveal_secret(workspace, self._keys[0].secret)  # Raises, saying why it cannot be read.
        self.has_secret = bool(self._keys)
        self.secret_search = RequestSearch(self._keys)
        self._fruitless, self._secret_fits = 0, False

    @property
    def _nothing_fits(self) -> bool:
        """The secret seems to be the wrong one for the whole file, so long searches would prove nothing."""
        return self._fruitless >= MAX_THOROUGH_FAILURES and not self._secret_fits

    def check(
        self, imported: ImportedRequest, text: bytes, origin: str | None, progress: Progress
    ) -> CheckedImport:
        """Finds the signed reading of a request, or else the causes of its failure. `text` is as pasted."""
        profile, chosen, verification = self._signed_reading(imported)
        self._vendors.add(verification.vendor)
        self._secret_fits |= verification.verdict in DIGEST_MATCHED
        explanation = Explanation()
        unsigned = verification.verdict is Verdict.MALFORMED and not self._has_a_signature(chosen)
        if profile and verification.verdict in EXPLAINABLE - {Verdict.STALE} and not unsigned:
            chosen, explanation = self._explained(chosen, profile, progress)
        by_either = chosen.copied and _changed_by_either(imported, chosen, explanation)
        source = None if self._source is _NO_SOURCE else self._source
        undecided = () if verification.verdict in DIGEST_MATCHED else imported.readings
        paste = paste_to_keep(text, undecided, chosen, [key.value for key in self._keys if key.value])
        provenance = Provenance(
            self.basis, source, None, origin, chosen.restored, chosen.copied, by_either, paste is not None
        )
        if self.basis is not VerdictBasis.TYPED:  # Its secrets are at hand later, and so are other sources'.
            explanation = Explanation()
        return CheckedImport(chosen.arrival, verification, provenance, explanation, paste)

    def verify(self, arrival: Arrival) -> Verification:
        return self._verify(arrival, self.profile_for(arrival.request), copied=False)

    def profile_for(self, request: Request) -> Profile | None:
        return self._profile or self._workspace.vendors.recognise(request)

    def hold_typed_secret(self, group: str) -> None:
        """Keeps the typed secret in memory, for replaying, explaining and masking this import."""
        if self._typed is not None:
            for vendor in self._vendors:
                hold_typed_secret(self._workspace, group, vendor, self._typed)

    def _signed_reading(
        self, imported: ImportedRequest
    ) -> tuple[Profile | None, ImportedRequest, Verification]:
        """Verifies with the likeliest vendor, and a copy also with the others that use its header."""
        vendors, request = self._workspace.vendors, imported.arrival.request

        def attempt(profile: Profile | None) -> tuple[Profile | None, ImportedRequest, Verification]:
            check = partial(self._verify, profile=profile, copied=imported.copied)
            return profile, *signed_reading(imported, profile, check, thorough=not self._nothing_fits)

        if self._profile or not imported.copied:
            return attempt(self.profile_for(request))
        first = attempt(likely_vendor(vendors, request))
        if first[2].verdict in DIGEST_MATCHED or not self.has_secret:
            return first
        others = (attempt(each) for each in possible_vendors(vendors, request) if each is not first[0])
        return next((each for each in others if each[2].verdict in DIGEST_MATCHED), first)

    def _has_a_signature(self, imported: ImportedRequest) -> bool:
        return bool(possible_vendors(self._workspace.vendors, imported.arrival.request))

    def _verify(self, arrival: Arrival, profile: Profile | None, copied: bool) -> Verification:
        verification = verify(arrival, self._source, profile, self._keys)
        if profile and (verdict := _import_verdict(arrival, profile, verification.verdict, copied)):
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
            )
            if found.causes:
                self._secret_fits = True
                return version, found
        self._fruitless += 1
        return imported, found


def _import_verdict(arrival: Arrival, profile: Profile, verdict: Verdict, copied: bool) -> Verdict | None:
    """Returns another verdict where what an import lacks would make the usual one wrong."""
    if verdict is Verdict.MALFORMED and copied and signature_is_incomplete(arrival.request, profile):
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
