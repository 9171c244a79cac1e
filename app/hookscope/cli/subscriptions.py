"""The `subs` commands, which manage subscriptions through the vendor's API."""

from functools import partial

import click
import msgspec

from hookscope.cli.common import (
    confirm,
    confirm_destination,
    json_option,
    print_json,
    print_table,
    say,
    warn,
    yes_option,
)
from hookscope.cli.new_secret import advise, print_secret_option, run_for_new_secret
from hookscope.cli.source_argument import open_source, source_argument
from hookscope.cli.subscriptions_move import move
from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.source import Source
from hookscope.text import local_time
from hookscope.usecases.subscriptions.api_access import (
    ApiEnvironment,
    api_activity,
    open_api,
    production_warning,
)
from hookscope.usecases.subscriptions.create_rotate import (
    create_subscription,
    register_again,
    rotate_secret,
    rotation_consequences,
)
from hookscope.usecases.subscriptions.manage import (
    checked_destination,
    checked_events,
    delete_subscription,
    deletion_consequences,
    events_warning,
    fetch_subscriptions,
    fetched_or_cached,
    find_subscription,
    same_url_warning,
    sandbox_warning,
    unfinished_urls,
    update_subscription,
)
from hookscope.usecases.subscriptions.send_test import (
    TIMEOUT,
    running_receiver,
    send_test,
)
from hookscope.usecases.workspace import Workspace

_id = click.argument("subscription_id", metavar="SUBSCRIPTION_ID")


@click.group("subs", commands=[move])
def subs_command() -> None:
    """Manage subscriptions at the vendor."""


@subs_command.command("list")
@source_argument
@json_option
def list_(name: str, as_json: bool) -> None:
    """List the subscriptions that the source's API key can see."""
    workspace, source = open_source(name)
    found = fetch_subscriptions(workspace, source)
    if as_json:
        print_json(map(msgspec.to_builtins, found))
        return
    _warn_if_production(workspace, source, "list")
    rows = (
        [each.id, each.state, each.environment, each.url, ",".join(each.events), each.disabled_reason]
        for each in found
    )
    print_table(["ID", "STATE", "ENVIRONMENT", "URL", "EVENTS", "DISABLED BECAUSE"], rows)


@subs_command.command()
@source_argument
@click.option("--url", required=True, metavar="URL", help="Where the vendor is to deliver.")
@click.option("--events", metavar="A,B", help="All of them, unless given.")
@print_secret_option
@yes_option
@json_option
def create(name: str, url: str, events: str | None, print_secret: bool, yes: bool, as_json: bool) -> None:
    """Subscribe, and store the secret."""
    workspace, source = open_source(name)
    api_session = open_api(workspace, source, "create")
    url = checked_destination(api_session, url)
    chosen = checked_events(api_session, api_session.api.events if events is None else events.split(","))
    _warn_if_production(workspace, source, "create")
    others = [] if url in unfinished_urls(workspace, source) else fetched_or_cached(workspace, source)
    if duplicate_warning := same_url_warning(url, others):
        confirm(_("{warning} Subscribe again?").format(warning=duplicate_warning), yes)
        warn(duplicate_warning)
    advise(events_warning(workspace, source, chosen), sandbox_warning(source, url))
    api_call = partial(create_subscription, workspace, source, url, chosen)
    run_for_new_secret(workspace, api_call, _("Created subscription {id}."), print_secret, as_json)


@subs_command.command()
@source_argument
@_id
@click.option("--url", metavar="URL")
@click.option("--events", metavar="A,B")
def update(name: str, subscription_id: str, url: str | None, events: str | None) -> None:
    """Change the URL or the events."""
    workspace, source = open_source(name)
    _warn_if_production(workspace, source, "update")
    if url is None and events is None:
        raise click.UsageError("Give --url, --events or both.")
    chosen = None if events is None else [event.strip() for event in events.split(",")]
    update_subscription(workspace, source, subscription_id, url, chosen)
    advise(events_warning(workspace, source, chosen) if chosen else None)
    say(_("Changed subscription {id}.").format(id=subscription_id))


@subs_command.command()
@source_argument
@_id
def pause(name: str, subscription_id: str) -> None:
    """Stop the deliveries, and keep the settings and the secret."""
    _set_paused(name, subscription_id, True)
    say(_("Paused subscription {id}.").format(id=subscription_id))


@subs_command.command()
@source_argument
@_id
def resume(name: str, subscription_id: str) -> None:
    """Start the deliveries again."""
    _set_paused(name, subscription_id, False)
    say(_("Resumed subscription {id}.").format(id=subscription_id))


@subs_command.command()
@source_argument
@_id
@print_secret_option
@yes_option
@json_option
def rotate(name: str, subscription_id: str, print_secret: bool, yes: bool, as_json: bool) -> None:
    """Get a new secret, and retire the old one."""
    workspace, source = open_source(name)
    question = _("Rotate the secret of {id}?").format(id=subscription_id)
    _confirm_change(workspace, source, "rotate", rotation_consequences(workspace, source), question, yes)
    api_call = partial(rotate_secret, workspace, source, subscription_id)
    run_for_new_secret(workspace, api_call, _("Rotated the secret of {id}."), print_secret, as_json)


@subs_command.command("register-again")
@source_argument
@_id
@click.option("--url", metavar="URL", help="The same, unless given.")
@click.option("--events", metavar="A,B", help="The same, unless given.")
@print_secret_option
@yes_option
@json_option
def replace_(
    name: str,
    subscription_id: str,
    url: str | None,
    events: str | None,
    print_secret: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Replace a subscription that is disabled, or that cannot be changed."""
    workspace, source = open_source(name)
    old = find_subscription(workspace, source, subscription_id)
    question = _("Replace subscription {id} with a new one?").format(id=subscription_id)
    _confirm_change(workspace, source, "create", deletion_consequences(workspace, source), question, yes)
    chosen = old.events if events is None else events.split(",")
    api_call = partial(register_again, workspace, source, old, url or old.url, chosen)
    run_for_new_secret(workspace, api_call, _("Created subscription {id}."), print_secret, as_json)


@subs_command.command()
@source_argument
@click.argument("subscription_id", metavar="SUBSCRIPTION_ID", required=False)
@click.option("--to", "url", metavar="URL", help="Send a local test here, and not through the public URL.")
@click.option(
    "--timeout",
    type=click.IntRange(0, 86400),
    default=TIMEOUT,
    show_default=True,
    help="Seconds to wait for the vendor's test. 0 only asks for it.",
)
@yes_option
@json_option
def test(
    name: str, subscription_id: str | None, url: str | None, timeout: int, yes: bool, as_json: bool
) -> None:
    """Follow a test delivery to its arrival. Where the vendor has none, one is signed here."""
    workspace, source = open_source(name)
    receiver = running_receiver(workspace)
    if url:
        confirm_destination(url, yes)
    result = send_test(workspace, source, subscription_id, local_to=url, timeout=timeout if receiver else 0)
    if not (receiver or result.local):
        warn(_("No receiver is running on this log, so the test is not followed."))
    if as_json:
        print_json([msgspec.to_builtins(result)])
    if not result.passed:
        raise HookscopeError(result.summary)
    if not as_json:
        say(result.summary)


@subs_command.command()
@source_argument
@_id
@yes_option
def delete(name: str, subscription_id: str, yes: bool) -> None:
    """Delete a subscription for good, and retire its secret."""
    workspace, source = open_source(name)
    question = _("Delete subscription {id}?").format(id=subscription_id)
    _confirm_change(workspace, source, "delete", deletion_consequences(workspace, source), question, yes)
    delete_subscription(workspace, source, subscription_id)
    say(_("Deleted subscription {id}.").format(id=subscription_id))


@subs_command.command()
@source_argument
@click.option("--last", type=click.IntRange(1), default=10, show_default=True, help="How many calls.")
@json_option
def activity(name: str, last: int, as_json: bool) -> None:
    """Show the latest API calls and their replies, with credentials masked."""
    calls = api_activity(*open_source(name))[:last][::-1]
    if as_json:
        print_json(map(msgspec.to_builtins, calls))
    else:
        for call in calls:
            say(f"── {local_time(call.at)} ──\n{call.request}\n\n{call.reply}\n")


def _set_paused(name: str, subscription_id: str, paused: bool) -> None:
    workspace, source = open_source(name)
    _warn_if_production(workspace, source, "update")
    update_subscription(workspace, source, subscription_id, paused=paused)


def _warn_if_production(workspace: Workspace, source: Source, call: str) -> None:
    environment = open_api(workspace, source, call).environment
    if environment is ApiEnvironment.PRODUCTION:
        warn(production_warning(environment))


def _confirm_change(
    workspace: Workspace, source: Source, call: str, consequences: str, question: str, yes: bool
) -> None:
    caution = production_warning(open_api(workspace, source, call).environment)
    confirm(f"{caution} {consequences} {question}".strip(), yes)
