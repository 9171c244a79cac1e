"""Creating a subscription and rotating its secret. The vendor shows a secret once, so no path may drop it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from msgspec import Struct
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.language import _
from hookscope.model.clock import now_ms
from hookscope.model.source import Secret, Source, Storage
from hookscope.model.subscription import Subscription
from hookscope.remote.client import Grant
from hookscope.remote.failures import ApiError
from hookscope.store import subscriptions as kept
from hookscope.usecases import keys, subscriptions
from hookscope.usecases.vendor_api import access, api_of, title_of
from hookscope.usecases.workspace import Workspace


class Handover(Struct, frozen=True):
    """A secret, or a reply that may hold one, of which there is no lasting copy. The user must take it."""

    source: Source
    reason: str
    text: str
    is_secret: bool = True
    subscription_id: str | None = None

    def __repr__(self) -> str:
        return f"Handover({self.reason!r})"


HandOver = Callable[[Handover], object]
"""Called at once, so that no later failure can come between the secret and the user."""


class Granted(Struct, frozen=True):
    subscription_id: str | None
    secret: Secret | None
    """None if it was handed over instead, or the vendor did not show it."""
    notes: tuple[str, ...] = ()
    withheld: bool = False
    """The subscription existed already, and its secret was not shown again."""
    understood: bool = True
    """False if the reply was not of the expected shape."""


def create(
    workspace: Workspace,
    source: Source,
    url: str,
    events: Iterable[str],
    hand_over: HandOver,
    *,
    store: bool = True,
) -> Granted:
    """With `store` off, the secret is only handed over."""
    way, log = access(workspace, source, "create"), workspace.log
    url, events = subscriptions.checked_destination(way, url), subscriptions.checked_events(way, events)
    if store:
        keys.check_room_for_secret(workspace)
    repeating = url in kept.unfinished_urls(log, source.name)
    key = kept.idempotency_key(log, source.name, url) if way.api.idempotency_header else None
    if key:
        doubt = _("Asking again for this URL is safe, and makes no second subscription.")
    else:
        doubt = _("If the call got through, the subscription exists: list them before you try again.")
    try:
        with _in_doubt(doubt):
            grant = way.client.create(url, events, key)
    except ApiError as error:
        if not error.in_doubt and not repeating:
            kept.finish_request(log, source.name, url)
        raise
    made, notes = grant.subscription, []
    withheld = made is not None and grant.repeated and grant.secret is None
    secret = None
    if not (withheld and grant.understood):
        secret = _take(workspace, source, grant, made.id if made else None, hand_over, store)
    if made is None:
        if secret:
            notes.append(_("The reply named no subscription id. Read it in the API activity."))
        return Granted(None, secret, tuple(notes), understood=False)
    made = replace(made, url=made.url or url, events=made.events or tuple(events))
    kept.finish_request(log, source.name, url)
    subscriptions.amend(workspace, source, lambda all_: [*(one for one in all_ if one.id != made.id), made])
    if withheld:
        note = _("An earlier request had made it, and {vendor} did not show its secret again. Rotate it.")
        notes.append(note.format(vendor=way.vendor))
    if set(made.events) != set(events):
        notes.append(
            _("Its events are not those asked for, but: {events}.").format(events=", ".join(made.events))
        )
    return Granted(made.id, secret, tuple(notes), withheld, withheld or grant.secret is not None)


def rotate(
    workspace: Workspace, source: Source, subscription_id: str, hand_over: HandOver, *, store: bool = True
) -> Granted:
    """Never repeated without the user: each call makes the secret before it worthless."""
    way = access(workspace, source, "rotate")
    if store:
        keys.check_room_for_secret(workspace)
    live = [each for each in keys.secrets_of(workspace, source) if each.retired_at is None]
    doubt = _(
        "If the call got through, the secret has changed: rotate again should deliveries start to fail."
    )
    with _in_doubt(doubt):
        grant = way.client.rotate(subscription_id)
    rotated_at = now_ms()
    secret = _take(workspace, source, grant, subscription_id, hand_over, store)
    if grant.secret is None:  # Nothing shows that a rotation took place.
        return Granted(subscription_id, None, understood=False)
    old = [each for each in live if each.subscription_id == subscription_id]
    certain = bool(old) and way.api.old_secret_stops_at_once
    # A variable's secret stays live when nothing replaces it, since the user will put the new value there.
    pasted = [
        each
        for each in live
        if not each.subscription_id and (secret or each.storage is not Storage.ENVIRONMENT)
    ]
    if pasted and not old:
        # Of two, one may be another environment's, whose subscriptions this API key cannot list.
        if len(pasted) > 1 or not _is_the_only_one(workspace, source, subscription_id):
            unsure = _("Hookscope cannot tell which secret was the old one. Retire it yourself.")
            return Granted(subscription_id, secret, (unsure,))
        old = pasted
    for each in old:
        keys.retire_secret(workspace, each, rotated_at)
    way_back = _("The old secret is retired. Make it live again if deliveries still come signed with it.")
    return Granted(subscription_id, secret, (way_back,) if old and not certain else ())


def register_again(
    workspace: Workspace,
    source: Source,
    old: Subscription,
    url: str,
    events: Iterable[str],
    hand_over: HandOver,
    *,
    store: bool = True,
) -> Granted:
    """The new one comes first, so that a failure leaves the old one in place."""
    granted = create(workspace, source, url, events, hand_over, store=store)
    if granted.subscription_id not in (None, old.id):
        try:
            subscriptions.delete(workspace, source, old.id)
        except HookscopeError as error:
            note = _("The old subscription {id} could not be deleted. {reason}").format(
                id=old.id, reason=error
            )
            return replace(granted, notes=(*granted.notes, note))
    return granted


def save_handed_over(workspace: Workspace, given: Handover) -> None:
    """Another try at the keyring. Raises unless the secret is then in it."""
    keys.move_to_keyring(workspace, given.source, given.text, given.subscription_id)


def rotation_consequences(workspace: Workspace, source: Source) -> str:
    if api_of(workspace, source).old_secret_stops_at_once:
        words = _(
            "{vendor} stops signing with the old secret at once. Your own handler will reject deliveries "
            "until it has the new one."
        )
    else:
        words = _(
            "{vendor} does not say how long the old secret goes on signing. Hookscope retires it at once, "
            "and you can make it live again. Your own handler will need the new one."
        )
    return words.format(vendor=title_of(workspace, source))


def _is_the_only_one(workspace: Workspace, source: Source, subscription_id: str) -> bool:
    return [each.id for each in subscriptions.best_known(workspace, source)] == [subscription_id]


@contextmanager
def _in_doubt(advice: str) -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        if error.in_doubt:
            raise ApiError(f"{error} {advice}", error.status, error.code) from None
        raise


def _take(
    workspace: Workspace,
    source: Source,
    grant: Grant,
    subscription_id: str | None,
    hand_over: HandOver,
    store: bool,
) -> Secret | None:
    if grant.secret is None:
        reason = _(
            "The reply of {vendor} has no secret where Hookscope expects one. It may hold the only copy: "
            "find the secret in it, and add it to the source."
        )
        hand_over(Handover(source, reason.format(vendor=title_of(workspace, source)), grant.reply, False))
        return None
    return _keep(workspace, Handover(source, "", grant.secret, True, subscription_id), hand_over, store=store)


def _keep(workspace: Workspace, given: Handover, hand_over: HandOver, *, store: bool = True) -> Secret | None:
    """Make a secret live, and hand it over unless the keyring then holds it."""
    source, value, subscription_id = given.source, given.text, given.subscription_id
    reason: str | None = _("The secret is not stored, and the vendor will not show it again.")
    secret = None
    try:
        if store:
            secret = keys.add_secret(workspace, source, value, subscription_id=subscription_id)
            if secret.storage is Storage.KEYRING or source.sandbox or workspace.throwaway:
                reason = None
            else:
                reason = _("This system has no keyring, so the secret is held only until the window closes.")
    except HookscopeError as error:
        reason = _("The secret could not be saved, and the vendor will not show it again. {reason}").format(
            reason=error
        )
        if workspace.lasting:
            with suppress(HookscopeError):
                secret = keys.hold_secret(workspace, source, value, subscription_id)
    finally:
        if reason:
            hand_over(replace(given, reason=reason))
    return secret
