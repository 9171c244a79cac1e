"""The `runs` commands, which name, list and compare runs."""

from collections.abc import Iterator
from itertools import groupby

import click

from hookscope.cli.common import (
    TakesFilter,
    json_option,
    open_workspace,
    print_json,
    print_table,
    required_filter_argument,
    say,
    warn,
)
from hookscope.i18n import _
from hookscope.model.traffic import Run
from hookscope.text import rfc3339
from hookscope.usecases.runs.compare import SECTION_TITLES, RunComparison, change_cells, compare_runs
from hookscope.usecases.runs.manage import add_run, all_runs, count_run, remove_run, rename_run, run_filter
from hookscope.usecases.traffic.period import typed_time


@click.group("runs")
def runs_command() -> None:
    """Name a period or an import as a run, and compare runs."""


@runs_command.command(cls=TakesFilter)
@click.argument("name")
@required_filter_argument
@click.option("--replace", is_flag=True, help="Replace a run that has this name.")
def add(name: str, terms: tuple[str, ...], replace: bool) -> None:
    """Name a run. FILTER takes since:, until: and source:, and the run ends now unless told."""
    workspace = open_workspace()
    run = add_run(workspace, name, " ".join(terms), replacing=name if replace else None)
    words = _("Saved the run, whose filter is {filter}. Deliveries in it: {count}.")
    say(words.format(filter=run_filter(run), count=count_run(workspace, run)))


@runs_command.command("list")
@json_option
def list_runs(as_json: bool) -> None:
    """List the runs, the latest last."""
    workspace = open_workspace()
    counted = [(run, count_run(workspace, run)) for run in reversed(all_runs(workspace))]
    if as_json:
        print_json(_record(run, count) for run, count in counted)
    elif counted:
        rows = ([run.name, typed_time(run.since), typed_time(run.until), run.source, n] for run, n in counted)
        print_table(["NAME", "SINCE", "UNTIL", "SOURCE", "DELIVERIES"], rows)
    else:
        warn(_("There is no run. Name one with `hookscope runs add NAME since:1h`."))


@runs_command.command()
@click.argument("name")
@click.argument("new_name")
def rename(name: str, new_name: str) -> None:
    """Give a run another name."""
    say(_("The run is now named {name}.").format(name=rename_run(open_workspace(), name, new_name).name))


@runs_command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a run. Its deliveries stay."""
    remove_run(open_workspace(), name)
    say(_("Removed the run {name}.").format(name=name))


@runs_command.command()
@click.argument("before")
@click.argument("after")
@json_option
def compare(before: str, after: str, as_json: bool) -> None:
    """Compare two runs: counts, sequences, timings, and the fields of each event type."""
    comparison = compare_runs(open_workspace(), before, after)
    if as_json:
        print_json(_records(comparison))
        if comparison.partial_types:
            warn(comparison.shape_note)
        return
    names = comparison.before.name, comparison.after.name
    for section, figures in groupby(comparison.figures, lambda figure: figure.section):
        rows = ([*(cell or " " for cell in each.cells()), each.title] for each in figures)
        print_table([*names, "CHANGE", _(SECTION_TITLES[section]).upper()], rows)
        say("")
    if comparison.changes:
        changes = map(change_cells, comparison.changes)
        rows = ([kind, field, change.text, *shapes] for kind, field, change, *shapes in changes)
        print_table(["TYPE", "FIELD", "CHANGE", *names], rows)
    if comparison.shape_note:
        say(comparison.shape_note)


def _record(run: Run, count: int) -> dict[str, object]:
    times = {"since": rfc3339(run.since), "until": rfc3339(run.until)}
    return {"name": run.name, **times, "source": run.source, "deliveries": count}


def _records(comparison: RunComparison) -> Iterator[dict[str, object]]:
    yield from (figure._asdict() for figure in comparison.figures)
    for change in comparison.changes:
        before, after = (shape and shape._asdict() for shape in (change.before, change.after))
        yield {"section": "fields", **change._asdict(), "before": before, "after": after}
