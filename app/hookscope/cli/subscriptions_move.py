"""The `subs move` command, which points subscriptions at a new public URL."""

from functools import partial

import click

from hookscope.cli.common import confirm, json_option, open_workspace, print_json, say, warn, yes_option
from hookscope.cli.new_secret import print_secret_option, run_for_new_secret
from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.usecases.receiver.public_url import checked_public_url, usable_public_url
from hookscope.usecases.subscriptions.api_access import open_api, production_warning
from hookscope.usecases.subscriptions.repoint import (
    ChangedMeanwhile,
    TunnelSubscription,
    change_url,
    move_consequences,
    on_stale_urls,
    refresh_listings,
    register_under,
)
from hookscope.usecases.workspace import Workspace


@click.command("move")
@click.option("--to", "new", metavar="URL", help="The new base URL. The current public URL, unless given.")
@click.option("--from", "old", metavar="URL", help="The old base URL. All of this log's, unless given.")
@print_secret_option
@yes_option
@json_option
def move(new: str | None, old: str | None, print_secret: bool, yes: bool, as_json: bool) -> None:
    """Move the subscriptions that point at an earlier public URL."""
    workspace = open_workspace()
    url = usable_public_url(workspace) if new is None else checked_public_url(new)
    if url is None:
        raise HookscopeError(_("No public URL is ready. Start `hookscope listen --tunnel`, or give --to."))
    earlier = None if old is None else [checked_public_url(old)]
    problems = refresh_listings(workspace)
    for problem in problems:
        warn(problem)
    if stale := on_stale_urls(workspace, url, earlier):
        for each in stale:
            warn(_plan_line(workspace, each, url))
        confirm(move_consequences(url) + " " + _("Move the subscriptions?"), yes)
    elif not problems:
        warn(_("No subscription points at an earlier public URL."))
    failed = [each for each in stale if not _move(workspace, each, url, print_secret, as_json)]
    if failed or problems:
        raise HookscopeError(_("Some subscriptions may still point at an earlier URL."))


def _plan_line(workspace: Workspace, subscribed: TunnelSubscription, url: str) -> str:
    source, old = subscribed.source, subscribed.subscription
    caution = production_warning(open_api(workspace, source, "list").environment)
    change = f"{old.url} -> {subscribed.url_under(url)}"
    return "  ".join(filter(None, [source.name, old.id, change, subscribed.move_label, caution]))


def _move(
    workspace: Workspace, subscribed: TunnelSubscription, url: str, print_secret: bool, as_json: bool
) -> bool:
    """Moves one subscription, and returns whether that went well. One failure does not hold up the rest."""
    name, identity = subscribed.source.name, subscribed.subscription.id
    about = {"source": name, "old_id": identity, "url": subscribed.url_under(url)}
    try:
        if subscribed.changeable:
            change_url(workspace, subscribed, url)
            if as_json:
                print_json([{**about, "id": identity, "secret_id": None}])
            else:
                # With --print-secret, standard output holds only secrets.
                report = warn if print_secret else say
                report(f"{name}: " + _("Changed subscription {id}.").format(id=identity))
        else:
            api_call = partial(register_under, workspace, subscribed, url)
            done = f"{name}: " + _("Created subscription {id}.")
            run_for_new_secret(workspace, api_call, done, print_secret, as_json, about)
    except HookscopeError as error:
        warn(f"{name}: {error}")
        return isinstance(error, ChangedMeanwhile)
    return True
