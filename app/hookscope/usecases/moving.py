"""Subscriptions that point at a public URL which is gone, or is about to go."""

from collections.abc import Iterable

from msgspec import Struct

from hookscope.model.source import Source
from hookscope.model.subscription import State, Subscription
from hookscope.store import subscriptions as kept
from hookscope.usecases import granting, sources, subscriptions
from hookscope.usecases.vendor_api import api_of
from hookscope.usecases.workspace import Workspace


class Pointer(Struct, frozen=True):
    source: Source
    subscription: Subscription
    base_url: str
    changeable: bool
    """The vendor can change and pause it. Otherwise it can only be replaced or deleted."""

    def url_under(self, base_url: str) -> str:
        return base_url + self.subscription.url.removeprefix(self.base_url)


def left_behind(workspace: Workspace, current_url: str) -> list[Pointer]:
    """Those on an earlier public URL of this log's, by the last listings. No other is ever touched."""
    by_new_url: dict[tuple[str, str], Pointer] = {}
    for each in _pointing_at(workspace, kept.public_urls(workspace.log)):
        url, others = each.url_under(current_url), subscriptions.last_known(workspace, each.source)
        # Moving must not put two subscriptions on one URL.
        if not each.subscription.is_under(current_url) and not subscriptions.twin_warning(url, others):
            by_new_url[each.source.name, url] = each
    return list(by_new_url.values())


def relying_on(workspace: Workspace, urls: Iterable[str]) -> list[Pointer]:
    return [each for each in _pointing_at(workspace, urls) if each.subscription.state is State.ACTIVE]


def paused_on(workspace: Workspace, url: str) -> list[Pointer]:
    """A tunnel with a lasting name, as ngrok's, comes back to what was paused when it ended."""
    return [each for each in _pointing_at(workspace, [url]) if each.subscription.state is State.PAUSED]


def resume(workspace: Workspace, pointers: Iterable[Pointer]) -> None:
    for each in pointers:
        subscriptions.update(workspace, each.source, each.subscription.id, paused=False)


def move(
    workspace: Workspace, pointer: Pointer, base_url: str, hand_over: granting.HandOver
) -> tuple[str, ...]:
    """It ends up active. Returns what else the user should know."""
    source, old, url = pointer.source, pointer.subscription, pointer.url_under(base_url)
    if not pointer.changeable:
        return granting.register_again(workspace, source, old, url, old.events, hand_over).notes
    subscriptions.update(workspace, source, old.id, url, paused=False if old.state is State.PAUSED else None)
    return ()


def silence(workspace: Workspace, pointer: Pointer) -> None:
    """Pause it, or delete it where the vendor cannot pause."""
    if pointer.changeable:
        subscriptions.update(workspace, pointer.source, pointer.subscription.id, paused=True)
    else:
        subscriptions.delete(workspace, pointer.source, pointer.subscription.id)


def _pointing_at(workspace: Workspace, urls: Iterable[str]) -> list[Pointer]:
    """Two sources with one API key list the same subscriptions. Each goes to the source that it addresses."""
    found: dict[tuple[str | None, str], Pointer] = {}
    longest_first = sorted(urls, key=len, reverse=True)
    for source in sources.all_sources(workspace):
        for each in subscriptions.last_known(workspace, source):
            base_url = next(filter(each.is_under, longest_first), None)
            identity = source.vendor, each.id
            if base_url and (identity not in found or each.addresses(source.name)):
                found[identity] = Pointer(
                    source, each, base_url, bool(api_of(workspace, source).calls.update)
                )
    return list(found.values())
