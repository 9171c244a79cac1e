"""Keeps tokens and passwords out of the log, and gives them back to a request that is to be sent."""

from collections.abc import Sequence

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.masking.tokens import Tokens, put_back, withheld_ids
from hookscope.model.progress import Progress, no_progress
from hookscope.model.request import Arrival, Request
from hookscope.model.source import INBOX, Source
from hookscope.store import deletion, deliveries, pastes, search
from hookscope.store import sources as source_store
from hookscope.store.database import in_chunks
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.held_keys import held_tokens, is_sent

TYPED_TOKEN = " token "
"""In the name of a typed secret's entry in memory, this comes before the id that its markers have."""


class TokenUnavailable(HookscopeError):
    """A token that was kept out of the log cannot be read now."""

    def __init__(self, message: str, *, for_good: bool) -> None:
        super().__init__(message)
        self.for_good = for_good
        """Its secret was removed, so waiting will not help."""


def with_tokens(workspace: Workspace, arrival: Arrival, edited: Request | None = None) -> Request:
    """Returns a delivery's request as it was sent, or an edited copy with the same tokens back in it.

    It raises `TokenUnavailable`, since a marker must never be sent in a token's place.
    """
    request = edited or arrival.request
    if not arrival.withheld:
        return request
    wanted = withheld_ids(arrival)
    keys = workspace.vault.keys(each for each in source_store.all_secrets(workspace.log) if each.id in wanted)
    values = {key.secret.id: key.value for key in keys if key.value}
    values |= typed_tokens(workspace)
    for missing in wanted - values.keys():
        if put_back(arrival, request, {missing: ""}) == request:  # It was edited out, or signed anew.
            continue
        if any(key.secret.id == missing for key in keys):
            problem = _(
                "Its token is secret #{id}, which cannot be read. Unlock the keyring, or set its variable."
            )
            raise TokenUnavailable(problem.format(id=missing), for_good=False)
        problem = _("Its token was kept out of the log, and is no longer held. Sign it again to send it.")
        raise TokenUnavailable(problem, for_good=True)
    return put_back(arrival, request, values)


def typed_tokens(workspace: Workspace) -> dict[int, str]:
    """Returns the tokens that were typed for imports, and that this process still holds, by id."""
    entries = list(workspace.vault.memory.items())
    return {int(entry.rpartition(" ")[2]): value for entry, value in entries if TYPED_TOKEN in entry}


def stored_tokens(workspace: Workspace, source: Source | None = None) -> Tokens:
    """Reads the tokens of one source or of all. The keyring is asked only about sources that have any."""
    sources = [source] if source else source_store.all_sources(workspace.log)
    profiles = {each.name: workspace.vendors.get(each.vendor) for each in sources}
    secrets = [
        each
        for each in source_store.all_secrets(workspace.log)
        if each.source in profiles and is_sent(each, profiles)
    ]
    return held_tokens(workspace.vault.keys(secrets), profiles)


def withhold_logged_tokens(
    workspace: Workspace, source: Source, ids: Sequence[int], progress: Progress = no_progress
) -> None:
    """Erases a source's tokens from these deliveries and the inbox, which came before they were known."""
    log, tokens = workspace.log, stored_tokens(workspace, source)
    searched = [*ids, *search.of_source(log, INBOX.name)] if tokens else []
    changed: list[int] = []
    try:
        for chunk in in_chunks(searched, progress):
            with log.writing():
                for delivery, arrival in deliveries.with_arrivals(log, chunk):
                    if (logged := tokens.withhold(arrival)) is not arrival:
                        pastes.replace_request(log, delivery.id, logged, None)
                        changed.append(delivery.id)
    finally:
        deletion.erase_old_copies(log, changed)
