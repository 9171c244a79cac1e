"""Creating a subscription and rotating its secret. The vendor shows a secret once, so no path may drop it."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.source import Secret, Source, Storage
from hookscope.model.subscription import Subscription
from hookscope.store import subscriptions as subscription_store
from hookscope.store.secret_requests import SecretRequest
from hookscope.usecases.sources.secrets import (
    add_secret,
    check_keyring_writable,
    hold_secret,
    move_to_keyring,
    retire_secret,
    secrets_of,
)
from hookscope.usecases.subscriptions.api_access import api_of, open_api, vendor_title
from hookscope.usecases.subscriptions.in_doubt import recorded
from hookscope.usecases.subscriptions.manage import (
    amend_listing,
    checked_destination,
    checked_events,
    delete_subscription,
    fetch_subscriptions,
)
from hookscope.usecases.workspace import Workspace
from hookscope.vendor_api.client import SecretReply
from hookscope.vendor_api.errors import ApiError


class UnsavedSecret(Struct, frozen=True):
    """A secret, or a reply that may hold one, of which there is no lasting copy. The user must take it."""

    source: Source
    reason: str
    text: str
    is_secret: bool = True
    subscription_id: str | None = None

    def __repr__(self) -> str:
        return f"UnsavedSecret({self.reason!r})"


ShowUnsaved = Callable[[UnsavedSecret], object]
"""Shows the user an unsaved secret. It is called at once, so that no later failure can lose the secret."""


class IssuedSecret(Struct, frozen=True):
    """The result of creating a subscription or rotating its secret."""

    subscription_id: str | None
    secret: Secret | None
    """None if it was only shown to the user, or the vendor did not show it."""
    notes: tuple[str, ...] = ()
    withheld: bool = False
    """The subscription existed already, and its secret was not shown again."""
    recognised: bool = True
    """False if the reply was not of the expected shape."""


def create_subscription(
    workspace: Workspace,
    source: Source,
    url: str,
    events: Iterable[str],
    show_unsaved: ShowUnsaved,
    *,
    store: bool = True,
) -> IssuedSecret:
    """Creates a subscription and stores its secret. With `store` off, the secret is only shown."""
    api_session, log = open_api(workspace, source, "create"), workspace.log
    url, events = checked_destination(api_session, url), checked_events(api_session, events)
    if store:
        check_keyring_writable(workspace)
    repeating = url in subscription_store.unfinished_urls(log, source.name)
    key = (
        subscription_store.idempotency_key(log, source.name, url)
        if api_session.api.idempotency_header
        else None
    )
    if key:
        retry_advice = _("Asking again for this URL is safe, and makes no second subscription.")
    else:
        retry_advice = _("If the call got through, the subscription exists: list them before you try again.")
    with recorded(workspace, SecretRequest(source.name, now_ms(), url=url), retry_advice):
        try:
            reply = api_session.client.create(url, events, key)
        except ApiError as error:
            if not error.in_doubt and not repeating:
                subscription_store.finish_request(log, source.name, url)
            raise
        created, notes = reply.subscription, []
        withheld = created is not None and reply.repeated and reply.secret is None
        secret = None
        if not (withheld and reply.recognised):
            secret = _save_from_reply(
                workspace, source, reply, created.id if created else None, show_unsaved, store
            )
    if created is None:
        if secret:
            notes.append(_("The reply named no subscription id. Read it in the API activity."))
        return IssuedSecret(None, secret, tuple(notes), recognised=False)
    created = replace(created, url=created.url or url, events=created.events or tuple(events))
    subscription_store.finish_request(log, source.name, url)
    amend_listing(workspace, source, lambda all_: [*(one for one in all_ if one.id != created.id), created])
    if reply.secret is not None:
        subscription_store.resolve_requests(log, source.name, created.id)
    if withheld:
        note = _("An earlier request had made it, and {vendor} did not show its secret again. Rotate it.")
        notes.append(note.format(vendor=api_session.vendor))
    if set(created.events) != set(events):
        notes.append(
            _("Its events are not those asked for, but: {events}.").format(events=", ".join(created.events))
        )
    return IssuedSecret(created.id, secret, tuple(notes), withheld, withheld or reply.secret is not None)


def rotate_secret(
    workspace: Workspace,
    source: Source,
    subscription_id: str,
    show_unsaved: ShowUnsaved,
    *,
    store: bool = True,
) -> IssuedSecret:
    """Gets a subscription a new secret, and retires the old one.

    The call is never retried automatically, because each rotation invalidates the previous secret.
    """
    api_session = open_api(workspace, source, "rotate")
    if store:
        check_keyring_writable(workspace)
    live = [each for each in secrets_of(workspace, source) if each.retired_at is None]
    retry_advice = _(
        "If the call got through, the secret has changed: rotate again should deliveries start to fail."
    )
    with recorded(workspace, SecretRequest(source.name, now_ms(), subscription_id), retry_advice):
        reply = api_session.client.rotate(subscription_id)
        rotated_at = now_ms()
        secret = _save_from_reply(workspace, source, reply, subscription_id, show_unsaved, store)
    if reply.secret is None:  # Nothing shows that a rotation took place.
        return IssuedSecret(subscription_id, None, recognised=False)
    if secret is None:  # It was shown, and not stored.
        with suppress(HookscopeError):
            subscription_store.resolve_requests(workspace.log, source.name, subscription_id)
    old = [each for each in live if each.subscription_id == subscription_id]
    certain = bool(old) and api_session.api.old_secret_stops_at_once
    # A variable's secret stays live when nothing replaces it, since the user will put the new value there.
    pasted = [
        each
        for each in live
        if not each.subscription_id and (secret or each.storage is not Storage.ENVIRONMENT)
    ]
    if pasted and not old:
        # Of two, one may be another environment's, whose subscriptions this API key cannot list.
        if len(pasted) > 1 or not _is_only_subscription(workspace, source, subscription_id):
            unsure = _("Hookscope cannot tell which secret was the old one. Retire it yourself.")
            return IssuedSecret(subscription_id, secret, (unsure,))
        old = pasted
    for each in old:
        retire_secret(workspace, each, rotated_at)
    undo_note = _("The old secret is retired. Make it live again if deliveries still come signed with it.")
    return IssuedSecret(subscription_id, secret, (undo_note,) if old and not certain else ())


def register_again(
    workspace: Workspace,
    source: Source,
    old: Subscription,
    url: str,
    events: Iterable[str],
    show_unsaved: ShowUnsaved,
    *,
    store: bool = True,
) -> IssuedSecret:
    """Replaces a subscription. The new one is created first, so that a failure leaves the old one."""
    issued = create_subscription(workspace, source, url, events, show_unsaved, store=store)
    if issued.subscription_id not in (None, old.id):
        try:
            delete_subscription(workspace, source, old.id)
        except HookscopeError as error:
            note = _("The old subscription {id} could not be deleted. {reason}").format(
                id=old.id, reason=error
            )
            return replace(issued, notes=(*issued.notes, note))
    return issued


def save_unsaved_secret(workspace: Workspace, unsaved: UnsavedSecret) -> None:
    """Tries again to store a secret in the keyring, and raises if that fails."""
    move_to_keyring(workspace, unsaved.source, unsaved.text, unsaved.subscription_id)


def rotation_consequences(workspace: Workspace, source: Source) -> str:
    if api_of(workspace, source).old_secret_stops_at_once:
        text = _(
            "{vendor} stops signing with the old secret at once. Your own handler will reject deliveries "
            "until it has the new one."
        )
    else:
        text = _(
            "{vendor} does not say how long the old secret goes on signing. Hookscope retires it at once, "
            "and you can make it live again. Your own handler will need the new one."
        )
    return text.format(vendor=vendor_title(workspace, source))


def _is_only_subscription(workspace: Workspace, source: Source, subscription_id: str) -> bool:
    with suppress(ApiError):  # An old listing would prove nothing.
        return [each.id for each in fetch_subscriptions(workspace, source)] == [subscription_id]
    return False


def _save_from_reply(
    workspace: Workspace,
    source: Source,
    reply: SecretReply,
    subscription_id: str | None,
    show_unsaved: ShowUnsaved,
    store: bool,
) -> Secret | None:
    """Stores the secret in a vendor's reply, or shows the user the whole reply if none is found."""
    if reply.secret is None:
        reason = _(
            "The reply of {vendor} has no secret where Hookscope expects one. It may hold the only copy: "
            "find the secret in it, and add it to the source."
        )
        show_unsaved(
            UnsavedSecret(source, reason.format(vendor=vendor_title(workspace, source)), reply.reply, False)
        )
        return None
    return _store_or_show(
        workspace, UnsavedSecret(source, "", reply.secret, True, subscription_id), show_unsaved, store=store
    )


def _store_or_show(
    workspace: Workspace, unsaved: UnsavedSecret, show_unsaved: ShowUnsaved, *, store: bool = True
) -> Secret | None:
    """Makes a secret live, and shows it to the user if it needs a lasting copy and has none."""
    source, value, subscription_id = unsaved.source, unsaved.text, unsaved.subscription_id
    reason: str | None = _("The secret is not stored, and the vendor will not show it again.")
    secret = None
    try:
        if store:
            secret = add_secret(workspace, source, value, subscription_id=subscription_id)
            if secret.storage is Storage.KEYRING or source.sandbox or workspace.temporary:
                reason = None
            else:
                reason = _("This system has no keyring, so the secret is held only until the window closes.")
    except HookscopeError as error:
        reason = _("The secret could not be saved, and the vendor will not show it again. {reason}").format(
            reason=error
        )
        if workspace.long_running:
            with suppress(HookscopeError):
                secret = hold_secret(workspace, source, value, subscription_id)
    finally:
        if reason:
            show_unsaved(replace(unsaved, reason=reason))
    return secret
