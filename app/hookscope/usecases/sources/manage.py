"""Adding, changing and removing sources."""

import re

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.http_client.urls import checked_api_url, checked_url, is_loopback
from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.progress import Progress, no_progress
from hookscope.model.provenance import verification_settings
from hookscope.model.source import INBOX, NAME_PATTERN, NO_VENDOR, Source
from hookscope.store import search, shelved_keys
from hookscope.store import sources as source_store
from hookscope.store import subscriptions as subscription_store
from hookscope.usecases.deliveries.delete import delete_deliveries
from hookscope.usecases.deliveries.reverify import reverify_all
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.profile import Profile

_TYPED_FIELDS = (
    "company_id",
    "environment",
    "event_field",
    "document_field",
    "order_field",
    "api_url",
    "forward_url",
)


def all_sources(workspace: Workspace) -> list[Source]:
    return source_store.all_sources(workspace.log)


def source_named(workspace: Workspace, name: str) -> Source:
    sources = all_sources(workspace)
    for source in sources:
        if source.name == name:
            return source
    known = ", ".join(source.name for source in sources)
    if known:
        message = _("There is no source named {name}. The sources are: {known}.")
    else:
        message = _("There is no source named {name}. Add it first.")
    raise HookscopeError(message.format(name=name, known=known))


def profile_for(workspace: Workspace, vendor: str | None) -> Profile | None:
    """Returns a vendor's profile, or None for no vendor. It raises for a name that is unknown."""
    if vendor is None or (vendor == NO_VENDOR and not workspace.vendors.get(vendor)):
        return None
    return workspace.vendors.require(vendor)


def free_source_name(workspace: Workspace, wanted: str) -> str:
    """Returns `wanted`, with a number after it if that name is taken."""
    taken = _taken_names(workspace)
    names = (wanted if number == 1 else f"{wanted}-{number}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name.lower() not in taken)


def add_source(workspace: Workspace, source: Source) -> Source:
    if not re.fullmatch(NAME_PATTERN, source.name):
        raise HookscopeError(
            _("A source's name is part of a URL. Use up to 64 letters, digits, dots, dashes and underscores.")
        )
    source = checked_source(workspace, source)
    with workspace.log.writing():
        if source.name.lower() in _taken_names(workspace):
            raise HookscopeError(_("The name {name} is taken. Choose another.").format(name=source.name))
        source_store.save_source(workspace.log, source)
    return source


def change_source(workspace: Workspace, source: Source, progress: Progress = no_progress) -> Source:
    before, source = source_named(workspace, source.name), checked_source(workspace, source)
    if before.vendor is None and source.vendor:  # Strangers' requests must not go on being forwarded.
        source = replace(source, forward_unverified=False)
    if before.vendor != source.vendor and source.sandbox:
        raise HookscopeError(_("A sandbox source keeps its vendor. Add another source."))
    with workspace.log.writing():
        if before.vendor != source.vendor:
            # One vendor's API key must never be sent to another, so the key and its host are set aside.
            shelved_keys.shelve(workspace.log, before, now_ms())
            if source.api_url == before.api_url:
                source = replace(source, api_url=None)
            source = replace(source, api_url=shelved_keys.take_up(workspace.log, source))
        source_store.save_source(workspace.log, source)
    if (before.vendor, before.api_url) != (source.vendor, source.api_url):
        subscription_store.forget_listing(workspace.log, source.name)
    if affects_verdicts(before, source):
        reverify_all(workspace, source, progress)
    return source


def affects_verdicts(before: Source, after: Source) -> bool:
    return verification_settings(before) != verification_settings(after)


def reverify_source(workspace: Workspace, name: str, progress: Progress = no_progress) -> None:
    """Reloads the vendor's profile and verifies the source's deliveries again.

    It raises if the user's own file for that profile is invalid.
    """
    source = source_named(workspace, name)
    workspace.vendors.refresh()
    profile = profile_for(workspace, source.vendor)
    if profile and (problem := workspace.vendors.problems.get(profile.name)):
        raise HookscopeError(problem)
    reverify_all(workspace, source, progress)


def remove_source(
    workspace: Workspace, name: str, progress: Progress = no_progress, *, with_deliveries: bool = False
) -> None:
    source = source_named(workspace, name)
    # The keyring goes first: it cannot be listed, so an entry that the log forgot could never be found.
    for secret in source_store.all_secrets(workspace.log, source.name):
        workspace.vault.forget(secret.storage, secret.entry)
    source_store.delete_source(workspace.log, source.name)
    if with_deliveries:
        workspace.drain_spool()
        delete_deliveries(workspace, search.of_source(workspace.log, source.name), progress)


def _taken_names(workspace: Workspace) -> set[str]:
    return {source.name.lower() for source in (INBOX, *all_sources(workspace))}


def checked_source(workspace: Workspace, source: Source) -> Source:
    """Returns the source with its values trimmed, and raises if one is not valid."""
    profile = profile_for(workspace, source.vendor)
    source = replace(
        source, **{field: (getattr(source, field) or "").strip() or None for field in _TYPED_FIELDS}
    )
    if source.forward_url:
        checked_url(source.forward_url)
    if source.sandbox and source.api_url and not is_loopback(source.api_url):
        raise HookscopeError(
            _("A sandbox source's API is on this machine. Add another source for the vendor.")
        )
    return replace(
        source,
        vendor=profile.name if profile else None,
        forward_unverified=source.forward_unverified or profile is None,  # It has no other deliveries.
        api_url=source.api_url and checked_api_url(source.api_url),
        signed_url=_checked_signed_url(source.signed_url),
    )


def _checked_signed_url(typed: str | None) -> str | None:
    """The URL as typed, since its spelling is what is signed, less the query that each request brings."""
    url = re.split(r"[?#]", (typed or "").strip())[0]
    if url:
        checked_url(url)
    return url or None
