"""The `traffic` and `incidents` commands, which show deliveries over time."""

import click

from hookscope.cli.common import (
    TakesFilter,
    filter_argument,
    json_option,
    open_workspace,
    print_json,
    print_table,
    say,
    warn,
)
from hookscope.i18n import _
from hookscope.model.traffic import DeliveryOutcome
from hookscope.text import rfc3339
from hookscope.usecases.traffic.chart import Chart, traffic_chart
from hookscope.usecases.traffic.incidents import Incident, find_incidents
from hookscope.usecases.traffic.period import typed_time

_BAR_WIDTH = 30


@click.command("traffic", cls=TakesFilter)
@filter_argument
@json_option
@click.option("--bars", type=click.IntRange(2, 1000), default=24, help="Draw at most this many bars.")
def traffic_command(terms: tuple[str, ...], as_json: bool, bars: int) -> None:
    """Count deliveries over time, by outcome."""
    workspace, text = open_workspace(), " ".join(terms)
    chart = traffic_chart(workspace, text, bars=bars)
    if as_json:
        print_json(_record(chart, bucket) for bucket in range(len(chart.bars)))
    elif chart.bars:
        _draw(chart)
        _tell(find_incidents(workspace, text))
    else:
        warn(_("No delivery matches."))


@click.command("incidents", cls=TakesFilter)
@filter_argument
@json_option
def incidents_command(terms: tuple[str, ...], as_json: bool) -> None:
    """List the times when a source's deliveries kept failing in one way."""
    found = find_incidents(open_workspace(), " ".join(terms))
    if as_json:
        print_json(each.summary() for each in reversed(found))
    elif found:
        _tell(found)
    else:
        warn(_("No source failed several times in a row."))


def _record(chart: Chart, bucket: int) -> dict[str, object]:
    since, until = map(rfc3339, chart.buckets.period(bucket, bucket))
    counts = {outcome.value: chart.bars[bucket].get(outcome, 0) for outcome in reversed(DeliveryOutcome)}
    return {"since": since, "until": until, **counts}


def _draw(chart: Chart) -> None:
    outcomes, peak = list(reversed(chart.totals)), chart.peak
    rows = (
        [
            typed_time(chart.buckets.period(bucket, bucket).since),
            *(bar.get(outcome) for outcome in outcomes),
            "#" * -(-sum(bar.values()) * _BAR_WIDTH // peak) or " ",
        ]
        for bucket, bar in enumerate(chart.bars)
    )
    print_table(["SINCE", *(outcome.upper() for outcome in outcomes), ""], rows)


def _tell(incidents: list[Incident]) -> None:
    for incident in reversed(incidents):
        say(f"{incident.sentence()} {incident.detail}\n  {incident.filter}")
