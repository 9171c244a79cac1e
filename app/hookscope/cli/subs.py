from functools import partial

import click
import msgspec

from hookscope.cli.common import (
    confirm,
    confirm_destination,
    json_option,
    open_workspace,
    print_json,
    print_table,
    say,
    warn,
    yes_option,
)
from hookscope.cli.granting import advise, run_granting
from hookscope.errors import HookscopeError
from hookscope.language import _
from hookscope.model.source import Source
from hookscope.text import local_time
from hookscope.usecases import granting, sources, subscriptions, trials, vendor_api
from hookscope.usecases.vendor_api import Stakes
from hookscope.usecases.workspace import Workspace

_source = click.argument("name", metavar="SOURCE")
_id = click.argument("identity", metavar="SUBSCRIPTION_ID")
_print_secret = click.option(
    "--print-secret", is_flag=True, help="Print the new secret, and do not store it. Needs no keyring."
)


@click.group("subs")
def subs_command() -> None:
    """Manage subscriptions at the vendor."""


@subs_command.command("list")
@_source
@json_option
def list_(name: str, as_json: bool) -> None:
    """List the subscriptions that the source's API key can see."""
    workspace, source = _opened(name)
    found = subscriptions.fetch(workspace, source)
    if as_json:
        print_json(map(msgspec.to_builtins, found))
        return
    _mark(workspace, source, "list")
    rows = (
        [each.id, each.state, each.environment, each.url, ",".join(each.events), each.disabled_reason]
        for each in found
    )
    print_table(["ID", "STATE", "ENVIRONMENT", "URL", "EVENTS", "DISABLED BECAUSE"], rows)


@subs_command.command()
@_source
@click.option("--url", required=True, metavar="URL", help="Where the vendor is to deliver.")
@click.option("--events", metavar="A,B", help="All of them, unless given.")
@_print_secret
@yes_option
@json_option
def create(name: str, url: str, events: str | None, print_secret: bool, yes: bool, as_json: bool) -> None:
    """Subscribe, and store the secret."""
    workspace, source = _opened(name)
    way = vendor_api.access(workspace, source, "create")
    url = subscriptions.checked_destination(way, url)
    chosen = subscriptions.checked_events(way, way.api.events if events is None else events.split(","))
    _mark(workspace, source, "create")
    others = (
        []
        if url in subscriptions.unfinished_urls(workspace, source)
        else subscriptions.best_known(workspace, source)
    )
    if twin := subscriptions.twin_warning(url, others):
        confirm(_("{warning} Subscribe again?").format(warning=twin), yes)
        warn(twin)
    advise(
        subscriptions.events_warning(workspace, source, chosen), subscriptions.sandbox_warning(source, url)
    )
    work = partial(granting.create, workspace, source, url, chosen)
    run_granting(workspace, work, _("Created subscription {id}."), print_secret, as_json)


@subs_command.command()
@_source
@_id
@click.option("--url", metavar="URL")
@click.option("--events", metavar="A,B")
def update(name: str, identity: str, url: str | None, events: str | None) -> None:
    """Change the URL or the events."""
    workspace, source = _opened(name)
    _mark(workspace, source, "update")
    if url is None and events is None:
        raise click.UsageError("Give --url, --events or both.")
    chosen = None if events is None else [event.strip() for event in events.split(",")]
    subscriptions.update(workspace, source, identity, url, chosen)
    advise(subscriptions.events_warning(workspace, source, chosen) if chosen else None)
    say(_("Changed subscription {id}.").format(id=identity))


@subs_command.command()
@_source
@_id
def pause(name: str, identity: str) -> None:
    """Stop the deliveries, and keep the settings and the secret."""
    _set_paused(name, identity, True)
    say(_("Paused subscription {id}.").format(id=identity))


@subs_command.command()
@_source
@_id
def resume(name: str, identity: str) -> None:
    """Start the deliveries again."""
    _set_paused(name, identity, False)
    say(_("Resumed subscription {id}.").format(id=identity))


@subs_command.command()
@_source
@_id
@_print_secret
@yes_option
@json_option
def rotate(name: str, identity: str, print_secret: bool, yes: bool, as_json: bool) -> None:
    """Get a new secret, and retire the old one."""
    workspace, source = _opened(name)
    question = _("Rotate the secret of {id}?").format(id=identity)
    _ask(workspace, source, "rotate", granting.rotation_consequences(workspace, source), question, yes)
    work = partial(granting.rotate, workspace, source, identity)
    run_granting(workspace, work, _("Rotated the secret of {id}."), print_secret, as_json)


@subs_command.command("register-again")
@_source
@_id
@click.option("--url", metavar="URL", help="The same, unless given.")
@click.option("--events", metavar="A,B", help="The same, unless given.")
@_print_secret
@yes_option
@json_option
def register_again(
    name: str,
    identity: str,
    url: str | None,
    events: str | None,
    print_secret: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Replace a subscription that is disabled, or that cannot be changed."""
    workspace, source = _opened(name)
    old = subscriptions.find(workspace, source, identity)
    question = _("Replace subscription {id} with a new one?").format(id=identity)
    _ask(workspace, source, "create", subscriptions.deletion_consequences(workspace, source), question, yes)
    chosen = old.events if events is None else events.split(",")
    work = partial(granting.register_again, workspace, source, old, url or old.url, chosen)
    run_granting(workspace, work, _("Created subscription {id}."), print_secret, as_json)


@subs_command.command()
@_source
@click.argument("identity", metavar="SUBSCRIPTION_ID", required=False)
@click.option("--to", "url", metavar="URL", help="Send a local test here, such as through your tunnel.")
@click.option(
    "--timeout",
    type=click.IntRange(0, 86400),
    default=trials.PATIENCE,
    show_default=True,
    help="Seconds to wait for the vendor's test. 0 only asks for it.",
)
@yes_option
@json_option
def test(name: str, identity: str | None, url: str | None, timeout: int, yes: bool, as_json: bool) -> None:
    """Follow a test delivery to its arrival. Where the vendor has none, one is signed here."""
    workspace, source = _opened(name)
    receiver = trials.running_receiver(workspace)
    if url or vendor_api.lack(workspace, source, "test"):
        if url is None and receiver is None:
            raise HookscopeError(
                _("A local test needs a receiver. Start `hookscope listen` or the window, and try again.")
            )
        confirm_destination(url := url or f"{receiver}/{source.name}", yes)
        trial = trials.send_local(workspace, source, url, identity)
    elif identity is None:
        raise click.UsageError("Missing argument 'SUBSCRIPTION_ID'.")
    else:
        queued = trials.ask_vendor(workspace, source, identity)
        if timeout and receiver:
            trial = trials.follow(workspace, source, queued, patience=timeout)
        else:
            advise(
                None if receiver else _("No receiver is running on this log, so the test is not followed.")
            )
            summary = _("The test {event} is queued.").format(event=queued.event_id)
            trial = trials.Trial(True, summary, queued.event_id, local=False)
    if as_json:
        print_json([msgspec.to_builtins(trial)])
    if not trial.passed:
        raise HookscopeError(trial.summary)
    if not as_json:
        say(trial.summary)


@subs_command.command()
@_source
@_id
@yes_option
def delete(name: str, identity: str, yes: bool) -> None:
    """Delete a subscription for good, and retire its secret."""
    workspace, source = _opened(name)
    question = _("Delete subscription {id}?").format(id=identity)
    _ask(workspace, source, "delete", subscriptions.deletion_consequences(workspace, source), question, yes)
    subscriptions.delete(workspace, source, identity)
    say(_("Deleted subscription {id}.").format(id=identity))


@subs_command.command()
@_source
@click.option("--last", type=click.IntRange(1), default=10, show_default=True, help="How many calls.")
@json_option
def activity(name: str, last: int, as_json: bool) -> None:
    """Show the latest API calls and their replies, with credentials masked."""
    calls = vendor_api.activity(*_opened(name))[:last][::-1]
    if as_json:
        print_json(map(msgspec.to_builtins, calls))
    else:
        for call in calls:
            say(f"── {local_time(call.at)} ──\n{call.request}\n\n{call.reply}\n")


def _opened(name: str) -> tuple[Workspace, Source]:
    workspace = open_workspace()
    return workspace, sources.source_named(workspace, name)


def _set_paused(name: str, identity: str, paused: bool) -> None:
    workspace, source = _opened(name)
    _mark(workspace, source, "update")
    subscriptions.update(workspace, source, identity, paused=paused)


def _mark(workspace: Workspace, source: Source, call: str) -> None:
    stakes = vendor_api.access(workspace, source, call).stakes
    if stakes is Stakes.PRODUCTION:
        warn(vendor_api.caution(stakes))


def _ask(
    workspace: Workspace, source: Source, call: str, consequences: str, question: str, yes: bool
) -> None:
    caution = vendor_api.caution(vendor_api.access(workspace, source, call).stakes)
    confirm(f"{caution} {consequences} {question}".strip(), yes)
