"""Adding, changing and removing destinations."""

import re
from contextlib import ExitStack
from itertools import count

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.http_client.urls import checked_url, whole_url
from hookscope.i18n import _
from hookscope.model.destination import DEFAULT_NAME, Destination
from hookscope.model.send_attempt import ForwardState
from hookscope.model.source import NAME_PATTERN
from hookscope.store import destinations as destination_store
from hookscope.store import forwards
from hookscope.store import sources as source_store
from hookscope.usecases.deliveries.query import check_filter
from hookscope.usecases.forwarding.credentials import (
    DestinationSecrets,
    extra_header,
    remove_secrets,
    with_secret,
)
from hookscope.usecases.sources.manage import source_named
from hookscope.usecases.sources.secret_input import checked_key_id
from hookscope.usecases.workspace import Workspace

MAX_TIMEOUT = 86_400


def all_destinations(workspace: Workspace, source: str | None = None) -> list[Destination]:
    return destination_store.all_destinations(workspace.log, source)


def find_destinations(workspace: Workspace, source: str, name: str | None = None) -> list[Destination]:
    """Returns a source's destination of this name, or all of them, and raises if there is none.

    With no `name`, `source` may also be `SOURCE/NAME`, or a name that only one destination has.
    """
    everyone = all_destinations(workspace)
    named = [each for each in everyone if name is None and source in (each.name, each.title)]
    if len(named) == 1 and all(each.name != source for each in source_store.all_sources(workspace.log)):
        return named
    source_named(workspace, source)
    if not (own := [each for each in everyone if each.source == source]):
        raise HookscopeError(_("{source} has no destination. Add one first.").format(source=source))
    if found := [each for each in own if name is None or each.name.lower() == name.lower()]:
        return found
    problem = _("{source} has no destination named {name}. It has: {known}.")
    raise HookscopeError(problem.format(source=source, name=name, known=", ".join(each.name for each in own)))


def save_destination(
    workspace: Workspace, destination: Destination, typed: DestinationSecrets | None = None
) -> Destination:
    """Adds a destination that has no id, or changes one that has. A new one with no name is given one.

    A new destination gets what arrives from now on. After a change, what waits goes by the new settings.
    """
    log, typed = workspace.log, typed or DestinationSecrets()
    source = source_named(workspace, destination.source)
    destination = _checked(workspace, destination)
    with ExitStack() as undo:
        destination = with_secret(workspace, source, destination, typed, undo)
        if typed.header_lines is not None:
            headers = [
                extra_header(workspace, destination, line, undo)
                for line in typed.header_lines
                if line.strip()
            ]
            destination = replace(destination, headers=tuple(headers))
        with log.writing():
            before = destination_store.by_id(log, destination.id)
            _check_name_is_free(workspace, destination)
            if before:  # It may have been paused while a form was open.
                destination = replace(destination, paused=before.paused, steps=before.steps)
                destination_store.update(log, destination)
            else:
                destination = replace(destination, id=destination_store.add(log, destination))
        undo.pop_all()
    remove_secrets(workspace, before.secret_ids - destination.secret_ids if before else ())
    return destination


def remove_destination(workspace: Workspace, destination: Destination) -> None:
    """Removes a destination and its secrets. What waited for it, or had failed, is then held."""
    with workspace.log.writing():
        forwards.move(workspace.log, destination.id, ForwardState.FAILED, ForwardState.HELD_REMOVED)
        destination_store.remove(workspace.log, destination.id)
    remove_secrets(workspace, destination.secret_ids)


def set_forward_url(workspace: Workspace, source: str, url: str | None) -> None:
    """Sets or clears the URL of a source's first destination.

    What waits when the URL is cleared is held, and goes on waiting when one is set again.
    """
    first = next(iter(all_destinations(workspace, source)), None)
    if first and url:
        save_destination(workspace, replace(first, url=url))
    elif first:
        destination_store.remove(workspace.log, first.id)
        remove_secrets(workspace, first.secret_ids)
    elif url:
        with workspace.log.writing():
            added = save_destination(workspace, Destination(source, DEFAULT_NAME, url))
            forwards.move(workspace.log, added.id, ForwardState.HELD_REMOVED, ForwardState.DUE)


def chosen_name(destination: Destination) -> str:
    """Returns a destination's name, or "" if that only repeats its host and port, and should follow them."""
    return destination.name if destination.id and destination.name != _host_name(destination.url) else ""


def _host_name(url: str) -> str:
    return re.sub(r"[^a-z0-9.]+", "-", checked_url(url).netloc.lower()).strip("-.")[:50] or DEFAULT_NAME


def _checked(workspace: Workspace, destination: Destination) -> Destination:
    wanted = _host_name(destination.url)
    check_filter(destination.filter)
    if destination.timeout is not None and not 0 < destination.timeout <= MAX_TIMEOUT:
        raise HookscopeError(_("A timeout is more than 0 seconds, and at most a day."))
    name = destination.name.strip()
    if not name:
        others = all_destinations(workspace, destination.source)
        taken = {each.name.lower() for each in others if each.id != destination.id}
        name = next(each for n in count(1) if (each := wanted + f"-{n}" * (n > 1)) not in taken)
    if not re.fullmatch(NAME_PATTERN, name):
        raise HookscopeError(
            _("A destination's name has up to 64 letters, digits, dots, dashes and underscores.")
        )
    url, text = whole_url(destination.url), destination.filter.strip()
    return replace(destination, name=name, url=url, filter=text, key_id=checked_key_id(destination.key_id))


def _check_name_is_free(workspace: Workspace, destination: Destination) -> None:
    for other in all_destinations(workspace, destination.source):
        if other.id != destination.id and other.name.lower() == destination.name.lower():
            raise HookscopeError(_("The name {name} is taken. Choose another.").format(name=destination.name))
