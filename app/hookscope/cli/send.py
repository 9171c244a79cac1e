"""The `send` and `scenarios` commands, which play, list and save scenarios."""

import random

import click

from hookscope.cli.common import (
    TakesFilter,
    confirm_destination,
    json_option,
    open_workspace,
    print_json,
    print_table,
    required_filter_argument,
    say,
    warn,
    yes_option,
)
from hookscope.cli.source_argument import open_source, source_argument
from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.scenarios.twists import Twist
from hookscope.text import format_duration, visible
from hookscope.usecases.deliveries.query import Query, find_deliveries
from hookscope.usecases.scenarios.catalog import scenario_named, scenarios_for
from hookscope.usecases.scenarios.play import (
    SentDelivery,
    dropped_event_note,
    plan_scenario,
    play_scenario,
    unnoticeable_note,
)
from hookscope.usecases.scenarios.record import save_as_scenario


def _parse_values(
    _context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("Write it as NAME=VALUE.")
    return dict(pair.partition("=")[::2] for pair in pairs)


@click.command("send")
@source_argument
@click.argument("scenario")
@click.option("--to", "url", required=True, metavar="URL", help="The whole URL to send to.")
@click.option(
    "--set", "values", multiple=True, metavar="NAME=VALUE", callback=_parse_values, help="Change a value."
)
@click.option("--twist", "twists", multiple=True, type=click.Choice([each.value for each in Twist]))
@click.option("--seed", type=int, help="The same seed gives the same twists.")
@json_option
@yes_option
def send_command(
    name: str,
    scenario: str,
    url: str,
    values: dict[str, str],
    twists: tuple[str, ...],
    seed: int | None,
    as_json: bool,
    yes: bool,
) -> None:
    """Play a scenario, signed with the source's secret.

    Exits with 1 if a good delivery is refused, or a tampered or stale one is accepted.
    """
    workspace, source = open_source(name)
    seed = random.randrange(10_000) if seed is None else seed
    chosen = scenario_named(workspace, source, scenario)
    plan = plan_scenario(chosen, values, set(map(Twist, twists)), seed)
    confirm_destination(url, yes)
    if twists:
        warn(_("Seed: {seed}").format(seed=seed))
    if dropped := dropped_event_note(chosen, plan):
        warn(dropped)
    unexpected = 0
    for sent in play_scenario(workspace, source, plan, url):
        if sent.response.error:
            raise HookscopeError(sent.response.error)
        unexpected += not sent.as_expected
        if as_json:
            print_json([_json_record(sent)])
        else:
            say(_line(sent))
        if note := unnoticeable_note([sent]):
            warn(note)
    if unexpected:
        raise HookscopeError(_("Replies that were not as they should be: {count}.").format(count=unexpected))


def _json_record(sent: SentDelivery) -> dict[str, object]:
    return {
        "event_id": sent.envelope.event_id,
        "event_type": sent.envelope.event_type,
        "document_id": sent.envelope.document_id,
        "twist": sent.planned.twist,
        "status": sent.response.status,
        "as_expected": sent.as_expected,
    }


def _line(sent: SentDelivery) -> str:
    planned, response = sent.planned, sent.response
    twist = f"({planned.twist})" if planned.twist else ""
    what = f"{planned.number}. {visible(sent.envelope.event_type or '')} {twist}"
    return f"{what:44} {response.status}  {format_duration(response.seconds)}"


@click.group("scenarios")
def scenarios_command() -> None:
    """List scenarios, or save your own."""


@scenarios_command.command("list")
@source_argument
def list_(name: str) -> None:
    """List the scenarios for a source's vendor."""
    workspace, source = open_source(name)
    catalog = scenarios_for(workspace, source)
    rows = (
        [each.name, len(each.events), ", ".join(each.values), each.about and _(each.about)]
        for each in catalog.scenarios.values()
    )
    print_table(["NAME", "EVENTS", "VALUES", "ABOUT"], rows)
    if catalog.problems:
        raise HookscopeError(" ".join(catalog.problems))


@scenarios_command.command(cls=TakesFilter)
@click.argument("name")
@required_filter_argument
def save(name: str, terms: tuple[str, ...]) -> None:
    """Save the deliveries that match as a scenario."""
    workspace = open_workspace()
    path = save_as_scenario(workspace, find_deliveries(workspace, Query(" ".join(terms))), name)
    say(_("Saved {path}.").format(path=path))
