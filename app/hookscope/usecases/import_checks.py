"""What an import is judged against: a source's secrets, one that is typed for this once, or none."""

from msgspec import Struct
from msgspec.structs import replace

from hookscope.language import _
from hookscope.model.cause import Explanation
from hookscope.model.delivery import Judgement
from hookscope.model.progress import Progress
from hookscope.model.provenance import Basis, Provenance, expectations
from hookscope.model.request import Arrival, Request
from hookscope.model.source import Source
from hookscope.model.verdict import Verdict
from hookscope.usecases import explaining, keys, sources, typed_secrets
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.causes.search import find_causes
from hookscope.vendors.judge import judge
from hookscope.vendors.profile import Profile

MOST_EXPLAINED = 50
_MOST_EXPLAINED_BYTES = 2 << 20
_NO_SOURCE = Source("", None)


class Check(Struct, frozen=True):
    source: str | None = None
    secret: str | None = None
    """It is used in place of the source's secrets, and never saved."""
    vendor: str | None = None
    """Without this or a source, each request's vendor is recognised from its headers."""

    def __repr__(self) -> str:
        return f"Check({self.source!r})"


class Examiner:
    """Judges the deliveries of one import."""

    def __init__(self, workspace: Workspace, check: Check) -> None:
        self._workspace, self._typed = workspace, check.secret
        self._vendors: set[str | None] = set()
        source = sources.source_named(workspace, check.source) if check.source else None
        self._source = expectations(source) if source else _NO_SOURCE
        vendor = check.vendor or self._source.vendor
        self._profile = workspace.vendors.require(vendor) if vendor else None
        self.basis, self._keys = Basis.NOTHING, []
        if check.secret is not None:
            self.basis, self._keys = Basis.TYPED, [typed_secrets.typed_key(check.secret)]
        elif source:
            self.basis, self._keys = Basis.SOURCE, keys.keys_of(workspace, source)
            if self._keys and not any(key.value for key in self._keys):
                keys.reveal(workspace, self._keys[0].secret)  # Raises, with the reason why it cannot be read.
        self.has_secret = bool(self._keys)
        self._explained = self._explained_bytes = 0

    def provenance(self, origin: str | None) -> Provenance:
        return Provenance(self.basis, None if self._source is _NO_SOURCE else self._source, None, origin)

    def judge(self, arrival: Arrival) -> Judgement:
        judgement = judge(arrival, self._source, self._profile_for(arrival.request), self._keys)
        self._vendors.add(judgement.vendor)
        return replace(judgement, secret_id=None) if self.basis is Basis.TYPED else judgement

    def hold_typed_secret(self, group: str) -> None:
        """So that replaying, explaining and masking need not ask for it again."""
        if self._typed is not None:
            for vendor in self._vendors:
                typed_secrets.hold(self._workspace, group, vendor, self._typed)

    def judge_readings(self, arrival: Arrival, other_bodies: tuple[bytes, ...]) -> tuple[Arrival, Judgement]:
        """Of the ways to read a file's body, the one that was signed, or else the likeliest."""
        likeliest = self.judge(arrival)
        if other_bodies and likeliest.verdict in (Verdict.UNVERIFIED, Verdict.MALFORMED):
            return replace(arrival, lossy=True), likeliest  # The reading that is kept may be the wrong one.
        if likeliest.verdict in (Verdict.BAD_SIGNATURE, Verdict.INCONCLUSIVE):
            for body in other_bodies:
                other = replace(arrival, request=replace(arrival.request, body=body))
                if (judgement := self.judge(other)).verdict not in (likeliest.verdict, Verdict.TOO_LARGE):
                    return other, judgement
        return arrival, likeliest

    def causes_to_keep(self, arrival: Arrival, judgement: Judgement, progress: Progress) -> Explanation:
        """A typed secret may be gone when someone asks why, so the search cannot wait until then."""
        profile, verdict = self._workspace.vendors.get(judgement.vendor), judgement.verdict
        needs_secret = verdict in explaining.EXPLAINABLE and verdict is not Verdict.STALE
        if self.basis is not Basis.TYPED or profile is None or not needs_secret:
            return Explanation()
        if self._explained >= MOST_EXPLAINED or self._explained_bytes >= _MOST_EXPLAINED_BYTES:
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


def held_at(progress: Progress, done: int, total: int) -> Progress:
    """For a search inside a longer job: it can be cancelled, and leaves the job's count as it is."""
    return lambda _done, _total: progress(done, total)
