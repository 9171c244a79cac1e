"""What an import is verified with: a source's secrets, one that is typed for this once, or none."""

from msgspec import Struct
from msgspec.structs import replace

from hookscope.i18n import _
from hookscope.model.cause import Explanation
from hookscope.model.delivery import Verification
from hookscope.model.progress import Progress
from hookscope.model.provenance import Provenance, VerdictBasis, verification_settings
from hookscope.model.request import Arrival, Request
from hookscope.model.source import Source
from hookscope.model.verdict import Verdict
from hookscope.usecases.diagnosis.causes import EXPLAINABLE
from hookscope.usecases.sources.manage import source_named
from hookscope.usecases.sources.secrets import keys_of, reveal_secret
from hookscope.usecases.sources.typed_secrets import hold_typed_secret, typed_key
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.causes.search import find_causes
from hookscope.vendors.signing.verify import verify

MAX_EXPLAINED = 50
_MAX_EXPLAINED_BYTES = 2 << 20
_NO_SOURCE = Source("", None)


class VerifyWith(Struct, frozen=True):
    """The user's choice of source, secret and vendor to verify an import with."""

    source: str | None = None
    secret: str | None = None
    """It is used in place of the source's secrets, and never saved."""
    vendor: str | None = None
    """Without this or a source, each request's vendor is recognised from its headers."""

    def __repr__(self) -> str:
        return f"VerifyWith({self.source!r})"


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
        self._explained = self._explained_bytes = 0

    def provenance(self, origin: str | None) -> Provenance:
        return Provenance(self.basis, None if self._source is _NO_SOURCE else self._source, None, origin)

    def verify(self, arrival: Arrival) -> Verification:
        verification = verify(arrival, self._source, self._profile_for(arrival.request), self._keys)
        self._vendors.add(verification.vendor)
        return replace(verification, secret_id=None) if self.basis is VerdictBasis.TYPED else verification

    def hold_typed_secret(self, group: str) -> None:
        """Keeps the typed secret in memory, for replaying, explaining and masking this import."""
        if self._typed is not None:
            for vendor in self._vendors:
                hold_typed_secret(self._workspace, group, vendor, self._typed)

    def verify_candidates(
        self, arrival: Arrival, other_bodies: tuple[bytes, ...]
    ) -> tuple[Arrival, Verification]:
        """Verifies each possible reading of a body, and returns the signed one or else the likeliest."""
        likeliest = self.verify(arrival)
        if other_bodies and likeliest.verdict in (Verdict.UNVERIFIED, Verdict.MALFORMED):
            return replace(arrival, lossy=True), likeliest  # The reading that is kept may be the wrong one.
        if likeliest.verdict in (Verdict.BAD_SIGNATURE, Verdict.INCONCLUSIVE):
            for body in other_bodies:
                other = replace(arrival, request=replace(arrival.request, body=body))
                if (verification := self.verify(other)).verdict not in (likeliest.verdict, Verdict.TOO_LARGE):
                    return other, verification
        return arrival, likeliest

    def causes_to_keep(self, arrival: Arrival, verification: Verification, progress: Progress) -> Explanation:
        """Searches now for the causes of a failure under a typed secret, which may be gone later."""
        profile, verdict = self._workspace.vendors.get(verification.vendor), verification.verdict
        needs_secret = verdict in EXPLAINABLE and verdict is not Verdict.STALE
        if self.basis is not VerdictBasis.TYPED or profile is None or not needs_secret:
            return Explanation()
        if self._explained >= MAX_EXPLAINED or self._explained_bytes >= _MAX_EXPLAINED_BYTES:
            gap = _("Too many failed to explain each with the typed secret. Check again from this delivery.")
            return Explanation(untried=(gap,))
        if verdict is not Verdict.MALFORMED or self._workspace.vendors.recognise(arrival.request):
            self._explained += 1
            self._explained_bytes += len(arrival.request.body)
            profiles = self._workspace.vendors.profiles.values()
            return find_causes(arrival, profile, self._keys, (), profiles, progress)
        return Explanation()

    def _profile_for(self, request: Request) -> Profile | None:
        return self._profile or self._workspace.vendors.recognise(request)
