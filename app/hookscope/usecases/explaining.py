"""Why a delivery was refused. The search runs on demand, and never changes a verdict."""

from hookscope.language import N_, _
from hookscope.model.cause import Cause, Code, Explanation
from hookscope.model.progress import Progress, unwatched
from hookscope.model.provenance import Basis
from hookscope.model.source import Key
from hookscope.model.verdict import Verdict
from hookscope.store import explanations, settings
from hookscope.usecases import typed_secrets
from hookscope.usecases.inspecting import Inspection
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.causes.search import clock_causes, find_causes
from hookscope.vendors.profile import Profile

EXPLAINABLE = frozenset({Verdict.MALFORMED, Verdict.BAD_SIGNATURE, Verdict.INCONCLUSIVE, Verdict.STALE})

_KEYRING_PATIENCE = 5.0
_TITLES: dict[str, str] = {
    Code.RESERIALIZED: N_("Rewritten JSON"),
    Code.TRAILING_NEWLINE: N_("Final newline"),
    Code.LINE_ENDINGS: N_("Line endings"),
    Code.CHARSET: N_("Charset"),
    Code.COMPRESSION: N_("Compression"),
    Code.OTHER_SECRET: N_("Another secret"),
    Code.RETIRED_SECRET: N_("Retired secret"),
    Code.SECRET_QUOTED: N_("Quoted secret"),
    Code.KEY_ENCODING: N_("Key encoding"),
    Code.DIGEST_ENCODING: N_("Digest encoding"),
    Code.HEADER_FORMAT: N_("Header format"),
    Code.OTHER_SCHEME: N_("Another scheme"),
    Code.UNKNOWN_KEY_ID: N_("Unknown key id"),
    Code.CLOCK_SKEW: N_("Clock"),
    Code.TIMESTAMP_UNIT: N_("Milliseconds"),
}


def title_of(cause: Cause) -> str:
    return _(_TITLES[cause.code]) if cause.code in _TITLES else _("Cause")


def explain(
    workspace: Workspace, inspection: Inspection, progress: Progress = unwatched, *, thorough: bool = True
) -> Explanation:
    """The causes that are stored for it, or else those that the secrets of all sources prove."""
    delivery, profile = inspection.delivery, inspection.profile
    if delivery.verdict not in EXPLAINABLE:
        return Explanation()
    stored = explanations.of_delivery(workspace.log, delivery.id)
    if (stored and stored.causes) or profile is None:
        return stored or Explanation()
    if delivery.verdict is Verdict.STALE:
        return Explanation(clock_causes(inspection.arrival, profile))
    found = _search(workspace, inspection, profile, progress, thorough)
    return found if found.causes or found.ruled_out else stored or found


def proven_secret_id(workspace: Workspace, inspection: Inspection) -> int | None:
    """The source's secret that reproduces its digest, whatever its verdict and whatever is stored for it."""
    return _search(workspace, inspection, inspection.profile).secret_id if inspection.profile else None


def _search(
    workspace: Workspace,
    inspection: Inspection,
    profile: Profile,
    progress: Progress = unwatched,
    thorough: bool = True,
) -> Explanation:
    held = workspace.vault.keys(reversed(settings.signing_secrets(workspace.log)), _KEYRING_PATIENCE)
    own = _checked_with(workspace, inspection, held)
    others, profiles = [key for key in held if key not in own], workspace.vendors.profiles.values()
    return find_causes(inspection.arrival, profile, own, others, profiles, progress, thorough=thorough)


def _checked_with(workspace: Workspace, inspection: Inspection, held: list[Key]) -> list[Key]:
    if typed := typed_secrets.held_for(workspace, inspection):
        return [typed]
    if inspection.basis in (None, Basis.SOURCE):
        return [key for key in held if key.secret in inspection.secrets]
    # Which secret it was is not known, so none of its vendor's is proved to be another.
    vendors = {source.name: source.vendor for source in settings.sources(workspace.log)}
    return [key for key in held if vendors.get(key.secret.source) == inspection.delivery.vendor]
