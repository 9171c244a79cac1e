"""Diagnose: why a handler refuses a logged delivery."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.http_client.urls import checked_url, is_loopback
from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.origin import ORIGIN
from hookscope.model.progress import Progress, no_progress
from hookscope.model.provenance import VerdictBasis
from hookscope.model.request import Request
from hookscope.model.send_attempt import SendAttempt, SendMode
from hookscope.model.source import Key, Purpose
from hookscope.model.verdict import DIGEST_MATCHED
from hookscope.store import sources as source_store
from hookscope.text import visible
from hookscope.usecases.deliveries.inspection import Inspection, inspect
from hookscope.usecases.diagnosis.causes import (
    KEYRING_TIMEOUT,
    all_signing_keys,
    known_urls,
    proven_secret_id,
)
from hookscope.usecases.diagnosis.handler_search import (
    MAX_REQUESTS,
    Diagnosis,
    DiagnosisOutcome,
    HandlerSearch,
    address_cause,
)
from hookscope.usecases.diagnosis.handler_target import Exchange, HandlerTarget, exchanger, handler_target
from hookscope.usecases.forwarding.acceptance import record_attempt
from hookscope.usecases.replay.addressing import SigningTarget
from hookscope.usecases.replay.replay import whole_deliveries
from hookscope.usecases.replay.resign import Signer, has_expired, is_bound_to_url, signing_key, signing_source
from hookscope.usecases.replay.responses import TIMEOUT
from hookscope.usecases.replay.signing_target import signing_target
from hookscope.usecases.sources.tokens import with_tokens
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.causes.handler_mistakes import HandlerMistakes
from hookscope.vendors.signing.causes.secrets import unreadable_secrets
from hookscope.vendors.signing.check import parsed_signatures
from hookscope.vendors.signing.hidden_tokens import without_echo
from hookscope.vendors.signing.signature import sign, with_signature_text


class DiagnosisPlan(Struct, frozen=True):
    """A delivery, and the secret that its handler should hold."""

    inspection: Inspection
    profile: Profile | None
    key: Key | None
    no_key: str
    """Why there is no secret to sign with, if there is none."""
    authentic: bool
    """A secret here gave its digest, so the vendor sent it."""
    chosen: bool = False
    """The user chose the secret, so it outranks a destination's own."""

    @property
    def warning(self) -> str:
        """What the user is told before anything is sent."""
        return _(
            "This sends #{id} to the handler up to {count} times, signed in different ways, until one is "
            "accepted. The handler may then apply the event."
        ).format(id=self.inspection.delivery.id, count=MAX_REQUESTS)

    @property
    def doubt(self) -> str | None:
        """What the user must also agree to, if the delivery may be forged."""
        doubt = _("#{id} is not verified, and signing it makes it look as if the vendor had sent it.")
        return (
            None
            if self.authentic or self.chosen or not self.key
            else doubt.format(id=self.inspection.delivery.id)
        )


def plan_diagnosis(workspace: Workspace, delivery_id: int, signer: Signer | None = None) -> DiagnosisPlan:
    """Loads a delivery and chooses its secret. Nothing is sent."""
    [delivery] = whole_deliveries(workspace, [delivery_id])
    inspection = inspect(workspace, delivery_id)
    authentic = delivery.verdict in DIGEST_MATCHED and inspection.basis is not VerdictBasis.FILE
    authentic = authentic or proven_secret_id(workspace, inspection) is not None
    try:
        profile, key = signing_key(workspace, inspection, signer or Signer())
    except HookscopeError as error:
        if signer:
            raise
        return DiagnosisPlan(inspection, inspection.profile, None, str(error), authentic)
    return DiagnosisPlan(inspection, profile, key, "", authentic, chosen=signer is not None)


def diagnose(
    workspace: Workspace, plan: DiagnosisPlan, url: str, progress: Progress = no_progress
) -> Diagnosis:
    """Sends the delivery and its variants to the handler at `url`, and returns what the replies proved."""
    inspection, profile = plan.inspection, plan.profile
    request, source = inspection.arrival.request, inspection.source.name
    if inspection.provenance and plan.key:  # An import has no destinations, but its secret's source may.
        source = plan.key.secret.source
    target = handler_target(workspace, source, url)
    if plan.chosen:
        target = replace(target, key=None)
    # Only what the user agreed to is signed: with no secret in the plan, they were not asked.
    key = (target.key or plan.key) if plan.key or plan.authentic else None
    with exchanger(TIMEOUT, lambda: progress(0, 0)) as exchange:
        search = HandlerSearch(exchange, target, request)
        try:
            if profile and key:
                signer = signing_source(workspace, inspection, key)
                address = signing_target(workspace, signer, target.url, target.host)
                urls = known_urls(workspace, inspection)
                urls += [found[0] for found in map(ORIGIN.match, urls[:1]) if found]
                addressed = address.addressed(profile.signature, request)
                mistakes, untried = mistakes_for(workspace, addressed, profile, key, address, source, urls)
                diagnosis = _diagnose_signed(search, plan, profile, mistakes, target)
                if diagnosis.outcome is DiagnosisOutcome.NOTHING_PROVED:
                    diagnosis = replace(diagnosis, untried=(*diagnosis.untried, *untried))
                return diagnosis
            return _diagnose_as_captured(workspace, search, plan, target)
        finally:
            _record_accepted(workspace, inspection, search.exchanges)


def mistakes_for(
    workspace: Workspace,
    request: Request,
    profile: Profile,
    key: Key,
    target: SigningTarget,
    own_source: str,
    urls: Sequence[str],
) -> tuple[HandlerMistakes, list[str]]:
    """Returns the mistakes to try on a handler that should hold `key`, and a sentence for each gap.

    The request is addressed to `target` already. `urls` are those that the handler may take for its own.
    """
    scheme = profile.signature
    if scheme.timestamp_field or scheme.body_hash_field:  # Signing changes it, and variants start from that.
        request = sign(scheme, request, key.value or "", now_ms() // 1000, key.secret.key_id, target.context)
    vendors = {source.name: source.vendor for source in source_store.all_sources(workspace.log)}
    others = sorted(
        (each for each in (*all_signing_keys(workspace), *_destination_keys(workspace)) if each != key),
        key=lambda each: (each.secret.source != own_source, vendors.get(each.secret.source) != profile.name),
    )
    untried: list[str] = []
    if scheme.algorithm == "token":  # A token is the secret itself.
        if any(each.secret.source != own_source for each in others):
            untried.append(_("Other sources' secrets are never sent as tokens."))
        others = [each for each in others if each.secret.source == own_source]
    if scheme.uses_public_key:
        untried.append(_("It was signed with a test key pair, whose public key the handler must hold."))
    # Each variant is a valid delivery for whoever holds its secret, and a remote host could pass it on.
    if not is_loopback(target.url) and any(each.secret.source != own_source for each in others):
        others = [each for each in others if each.secret.source == own_source]
        untried.append(_("Other sources' secrets are tried only on a handler on this machine."))
    untried += unreadable_secrets(others)
    # A handler is likeliest to have been copied from that of another source.
    profiles = sorted(workspace.vendors.profiles.values(), key=lambda each: each.name not in vendors.values())
    with_alternatives = replace(profile, alternatives=workspace.vendors.require(profile.name).schemes)
    return HandlerMistakes(request, with_alternatives, key, others, profiles, target.context, urls), untried


def _destination_keys(workspace: Workspace) -> list[Key]:
    stored = source_store.all_secrets(workspace.log)
    return workspace.vault.keys(
        [each for each in stored if each.purpose is Purpose.DESTINATION], KEYRING_TIMEOUT
    )


def _diagnose_signed(
    search: HandlerSearch,
    plan: DiagnosisPlan,
    profile: Profile,
    mistakes: HandlerMistakes,
    target: HandlerTarget,
) -> Diagnosis:
    diagnosis = search.run(mistakes)
    if diagnosis.outcome is not DiagnosisOutcome.ACCEPTED or target.key or plan.key is None:
        return diagnosis
    matched = plan.inspection.matched
    if has_expired(profile, plan.inspection.arrival.request):
        note = _("It was signed afresh with “{label}”, since its own signature has expired.")
    elif is_bound_to_url(profile, plan.inspection.arrival.request):
        note = _("It was signed afresh with “{label}”, for the handler's URL.")
    elif not plan.authentic or (matched and matched != plan.key.secret):
        note = _("It was signed afresh with “{label}”, which did not give its own signature.")
    else:
        return diagnosis
    return replace(
        diagnosis, summary=f"{diagnosis.summary} {note.format(label=visible(plan.key.secret.label))}"
    )


def _diagnose_as_captured(
    workspace: Workspace, search: HandlerSearch, plan: DiagnosisPlan, target: HandlerTarget
) -> Diagnosis:
    """Says what can be told with no secret: whether the handler is there, and takes the delivery as it is."""
    arrival = plan.inspection.arrival
    request = with_tokens(workspace, arrival)
    if checked_url(target.url).query:  # As in a replay, the URL's own query takes the place of the request's.
        request = replace(request, target=b"/")

    def send(title: str, sent: Request, shown: Request) -> Exchange:
        exchange = search.send(title, sent)
        response = without_echo(plan.profile, sent, exchange.response)
        search.exchanges[-1] = replace(exchange, request=shown, response=response)
        return search.exchanges[-1]

    def send_as_captured() -> Exchange:
        return send(_("As it was captured"), request, arrival.request)

    captured = send_as_captured()
    if address_cause(captured.response):
        unsigned = _without_signatures(plan.profile, request)
        if captured.response.status is None or unsigned == request:
            return search.at_wrong_address(captured)
        control = send(
            _("Without its signature"), unsigned, _without_signatures(plan.profile, arrival.request)
        )
        if control.response.ok:
            return search.accepted(captured, control)
        return search.compared(captured, control, send_as_captured)
    if captured.response.ok:
        return search.ended(DiagnosisOutcome.ACCEPTED, _("The handler accepts this delivery."), captured)
    summary = _("The handler answered {status}. With no secret to sign variants with, no cause is proved.")
    diagnosis = search.ended(
        DiagnosisOutcome.NOTHING_PROVED, summary.format(status=captured.response.status), captured
    )
    return replace(diagnosis, untried=(plan.no_key,))


def _without_signatures(profile: Profile | None, request: Request) -> Request:
    for scheme, _signature in list(parsed_signatures(profile, request)) if profile else ():
        request = with_signature_text(scheme, request, None)
    return request


def _record_accepted(workspace: Workspace, inspection: Inspection, exchanges: Sequence[Exchange]) -> None:
    """Adds the first accepted request to the delivery's replies, since the handler may have applied it.

    Only the request that was sent first, or one like it, is rightly signed. No other clears a failed forward.
    """
    if accepted := next((each for each in exchanges if each.response.ok), None):
        captured = inspection.arrival.request
        as_captured = (accepted.request.headers, accepted.request.body) == (captured.headers, captured.body)
        right = accepted.title == exchanges[0].title
        mode = SendMode.REPLAYED if as_captured else SendMode.RESIGNED
        attempt = SendAttempt(mode if right else SendMode.VARIANT, now_ms(), accepted.url, accepted.response)
        record_attempt(workspace, inspection.delivery.id, attempt, same_event=right)
