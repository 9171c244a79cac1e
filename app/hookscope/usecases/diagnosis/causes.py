"""Why a delivery was refused. The search runs on demand, and never changes a verdict."""

from contextlib import suppress

from msgspec.structs import replace

from hookscope.i18n import N_, _
from hookscope.model.cause import Cause, CauseCode, Explanation
from hookscope.model.progress import Progress, no_progress
from hookscope.model.provenance import VerdictBasis
from hookscope.model.sentence import Sentence
from hookscope.model.source import Key
from hookscope.model.verdict import Verdict
from hookscope.store import explanations
from hookscope.store import sources as source_store
from hookscope.store import subscriptions as subscription_store
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.import_export.copy_report import Gap, gap_in_copy
from hookscope.usecases.sources.context import arrival_context
from hookscope.usecases.sources.tokens import TokenUnavailable, with_tokens
from hookscope.usecases.sources.typed_secrets import typed_secret_for
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.causes.search import clock_causes, find_causes

EXPLAINABLE = frozenset({Verdict.MALFORMED, Verdict.BAD_SIGNATURE, Verdict.INCONCLUSIVE, Verdict.STALE})

KEYRING_TIMEOUT = 5.0
_TITLES: dict[str, str] = {
    CauseCode.RESERIALIZED: N_("Rewritten JSON"),
    CauseCode.TRAILING_NEWLINE: N_("Final newline"),
    CauseCode.LINE_ENDINGS: N_("Line endings"),
    CauseCode.CHARSET: N_("Charset"),
    CauseCode.COMPRESSION: N_("Compression"),
    CauseCode.BASE64_BODY: N_("Body in base64"),
    CauseCode.JSON_STRING: N_("Body in a JSON string"),
    CauseCode.FORM_ENCODING: N_("Rewritten form"),
    CauseCode.OTHER_SECRET: N_("Another secret"),
    CauseCode.RETIRED_SECRET: N_("Retired secret"),
    CauseCode.SECRET_QUOTED: N_("Quoted secret"),
    CauseCode.KEY_ENCODING: N_("Key encoding"),
    CauseCode.DIGEST_ENCODING: N_("Digest encoding"),
    CauseCode.HEADER_FORMAT: N_("Header format"),
    CauseCode.OTHER_SCHEME: N_("Another scheme"),
    CauseCode.OTHER_URL: N_("Another URL"),
    CauseCode.UNKNOWN_KEY_ID: N_("Unknown key id"),
    CauseCode.CLOCK_SKEW: N_("Clock"),
    CauseCode.TIMESTAMP_UNIT: N_("Milliseconds"),
    CauseCode.PARSED_BODY: N_("Body already parsed"),
    CauseCode.WRONG_PATH: N_("Wrong path"),
    CauseCode.UNREACHABLE: N_("Unreachable"),
}


def cause_title(cause: Cause) -> str:
    return _(_TITLES[cause.code]) if cause.code in _TITLES else _("Cause")


def explain(
    workspace: Workspace, inspection: Inspection, progress: Progress = no_progress, *, thorough: bool = True
) -> Explanation:
    """Returns the stored causes of a delivery's failure, or searches for them with all sources' secrets."""
    delivery, profile = inspection.delivery, inspection.profile
    if delivery.verdict not in EXPLAINABLE:
        return Explanation()
    stored = explanations.of_delivery(workspace.log, delivery.id)
    if (stored and stored.causes) or profile is None:
        return stored or Explanation()
    if delivery.verdict is Verdict.STALE:
        return Explanation(clock_causes(inspection.arrival, profile))
    found = _search(workspace, inspection, profile, progress, thorough)
    found = found if found.causes or found.ruled_out else stored or found
    if found.ruled_out and gap_in_copy(inspection) in (Gap.NO_BODY, Gap.CUT_SHORT, Gap.HIDDEN_PARTS):
        gap = Sentence(N_("The body is not all there, so nothing can be ruled out."))
        return replace(found, ruled_out=(), untried=(gap, *found.untried))
    return found


def proven_secret_id(workspace: Workspace, inspection: Inspection) -> int | None:
    """Returns the id of the stored secret that reproduces the digest, whatever the verdict."""
    return _search(workspace, inspection, inspection.profile).secret_id if inspection.profile else None


def all_signing_keys(workspace: Workspace) -> list[Key]:
    """Returns every source's signing secrets with their values, newest first."""
    return workspace.vault.keys(reversed(source_store.signing_secrets(workspace.log)), KEYRING_TIMEOUT)


def _search(
    workspace: Workspace,
    inspection: Inspection,
    profile: Profile,
    progress: Progress = no_progress,
    thorough: bool = True,
) -> Explanation:
    all_keys = all_signing_keys(workspace)
    own = _own_keys(workspace, inspection, all_keys)
    others, profiles = [key for key in all_keys if key not in own], workspace.vendors.profiles.values()
    arrival = inspection.arrival
    with suppress(TokenUnavailable):  # Its secret is then reported as one that cannot be read, or is gone.
        arrival = replace(arrival, request=with_tokens(workspace, arrival))
    context, urls = arrival_context(workspace, inspection.source, arrival), known_urls(workspace, inspection)
    return find_causes(
        arrival, profile, own, others, profiles, progress, thorough=thorough, context=context, known_urls=urls
    )


def known_urls(workspace: Workspace, inspection: Inspection) -> list[str]:
    """Returns the URLs under which a delivery's endpoint is or was known. Some give only a host."""
    source, url = inspection.source, inspection.arrival.url
    return [*dict.fromkeys((source.url_as_signed(url), url)), *subscription_store.public_urls(workspace.log)]


def _own_keys(workspace: Workspace, inspection: Inspection, all_keys: list[Key]) -> list[Key]:
    """Returns the keys that the delivery was, or may have been, verified with."""
    if typed := typed_secret_for(workspace, inspection):
        return [typed]
    if inspection.basis in (None, VerdictBasis.SOURCE):
        return [key for key in all_keys if key.secret in inspection.secrets]
    # Which secret it was is not known, so none of its vendor's is proved to be another.
    vendors = {source.name: source.vendor for source in source_store.all_sources(workspace.log)}
    return [key for key in all_keys if vendors.get(key.secret.source) == inspection.delivery.vendor]
