"""Why a delivery was refused. The search runs on demand, and never changes a verdict."""

from collections.abc import Sequence

from hookscope.language import N_, _
from hookscope.model.cause import Cause, Code, Explanation
from hookscope.model.progress import Progress, unwatched
from hookscope.model.request import Arrival
from hookscope.model.source import IMPORT_PREFIX, Key
from hookscope.model.verdict import Verdict
from hookscope.store import explanations, settings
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


def explain(workspace: Workspace, inspection: Inspection, progress: Progress = unwatched) -> Explanation:
    """The causes that are stored for it, or else those that the secrets of all sources prove."""
    delivery = inspection.delivery
    if delivery.verdict not in EXPLAINABLE:
        return Explanation()
    stored = explanations.of_delivery(workspace.log, delivery.id)
    if (stored and stored.causes) or inspection.profile is None:
        return stored or Explanation()
    found = _search(workspace, inspection, inspection.profile, delivery.verdict, progress)
    return found if found.causes or found.ruled_out else stored or found


def proven_secret_id(workspace: Workspace, inspection: Inspection) -> int | None:
    """The held secret that reproduces its digest, whatever its verdict and whatever is stored for it."""
    profile = inspection.profile
    if profile is None:
        return None
    return _search(workspace, inspection, profile, Verdict.BAD_SIGNATURE, unwatched).secret_id


def _search(
    workspace: Workspace, inspection: Inspection, profile: Profile, verdict: Verdict, progress: Progress
) -> Explanation:
    delivery = inspection.delivery
    if delivery.source.startswith(IMPORT_PREFIX):
        own = {source.name for source in settings.sources(workspace.log) if source.vendor == delivery.vendor}
    else:
        own = {delivery.source}
    keys = [] if verdict is Verdict.STALE else all_keys(workspace)
    return explain_with(
        workspace,
        inspection.arrival,
        profile,
        verdict,
        [key for key in keys if key.secret.source in own],
        [key for key in keys if key.secret.source not in own],
        progress,
    )


def explain_with(
    workspace: Workspace,
    arrival: Arrival,
    profile: Profile,
    verdict: Verdict,
    own: Sequence[Key],
    others: Sequence[Key] = (),
    progress: Progress = unwatched,
) -> Explanation:
    """With these keys alone, such as one that was typed for an import. It reads neither log nor keyring."""
    if verdict is Verdict.STALE:
        return Explanation(clock_causes(arrival, profile))
    if verdict not in EXPLAINABLE:
        return Explanation()
    return find_causes(arrival, profile, own, others, workspace.vendors.profiles.values(), progress)


def record_causes(workspace: Workspace, delivery_id: int, explanation: Explanation) -> None:
    """Keep what could not be found again: the secret was typed once, or is a colleague's.

    It joins the caller's transaction, if one is open.
    """
    if explanation != Explanation():
        explanations.record(workspace.log, delivery_id, explanation)


def all_keys(workspace: Workspace) -> list[Key]:
    """The signing secrets of every source, newest first."""
    return workspace.vault.keys(reversed(settings.signing_secrets(workspace.log)), _KEYRING_PATIENCE)
