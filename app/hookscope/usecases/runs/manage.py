"""Naming a period or an import as a run, and renaming or removing one."""

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.filter_text import filter_term, parse_terms
from hookscope.model.source import IMPORT_PREFIX
from hookscope.model.traffic import END_OF_TIME, Period, Run
from hookscope.store import runs
from hookscope.store.traffic_counts import bounds_period, split_filter
from hookscope.usecases.traffic.chart import traffic_chart
from hookscope.usecases.workspace import Workspace

_MAX_NAME = 60
_HOUR = 3_600_000
_YEAR_3000 = 32_503_680_000_000


def all_runs(workspace: Workspace) -> list[Run]:
    """Returns the runs, the latest first."""
    return runs.all_runs(workspace.log)


def run_named(workspace: Workspace, name: str) -> Run:
    return runs.require(workspace.log, name)


def run_filter(run: Run) -> str:
    return filter_term("run", run.name)


def count_run(workspace: Workspace, run: Run) -> int:
    """Returns how many deliveries a run holds."""
    return sum(traffic_chart(workspace, runs.terms_of(run), bars=2).totals.values())


def draft_run(workspace: Workspace, text: str) -> Run:
    """Returns a run without a name, as near as one can be to what a filter matches."""
    text = runs.expand_runs(workspace.log, text)
    period, chart = split_filter(text, now_ms()).period, traffic_chart(workspace, text)
    span = chart.period if chart.bars else Period(now_ms() - _HOUR, now_ms())
    since, until = (own if abs(own) < END_OF_TIME else seen for own, seen in zip(period, span, strict=True))
    sources = [term.values for term in parse_terms(text) if term.key == "source" and not term.negated]
    named = runs.source_named(workspace.log, sources[0][0]) if sources and len(sources[0]) == 1 else None
    if since <= now_ms() and not (named or "").startswith(IMPORT_PREFIX):
        until = min(until, now_ms() // 1000 * 1000 + 1000)  # The last bar may reach into the next run.
    return Run("", since, until, named)


def add_run(workspace: Workspace, name: str, text: str, *, replacing: str | None = None) -> Run:
    """Names what a filter of `since:`, `until:` and `source:` holds now.

    It takes the place of the run named `replacing`, and never of any other.
    """
    now, text = now_ms(), runs.expand_runs(workspace.log, text)
    period, source = split_filter(text, now).period, _source_in(workspace, text)
    if source and source.startswith(IMPORT_PREFIX):
        period = period.within(runs.period_of_source(workspace.log, source))
    elif period.since == Period().since:
        raise HookscopeError(_("Say when the run began, as in since:1h, or name an import with source:."))
    elif period.until == Period().until:
        period = period._replace(until=now + 1)
    if period.since >= period.until:
        raise HookscopeError(_("A run must begin before it ends."))
    if period.since < 0 or period.until > _YEAR_3000:
        raise HookscopeError(_("A run must lie between the years 1970 and 3000."))
    return _save(workspace, Run(name, period.since, period.until, source), replacing)


def rename_run(workspace: Workspace, old: str, new: str) -> Run:
    return _save(workspace, replace(run_named(workspace, old), name=new), old)


def remove_run(workspace: Workspace, name: str) -> None:
    """Forgets a run's name. Its deliveries stay."""
    runs.delete(workspace.log, run_named(workspace, name).name)


def _source_in(workspace: Workspace, text: str) -> str | None:
    source = None
    for term in parse_terms(text):
        if bounds_period(term):
            continue
        if term.key != "source" or term.negated or len(term.values) > 1 or source:
            problem = _("A run takes since:, until: and one source:, but not {term}. Save a filter for that.")
            raise HookscopeError(problem.format(term=text[term.start : term.end]))
        [name] = term.values
        source = runs.source_named(workspace.log, name) or runs.source_named(
            workspace.log, IMPORT_PREFIX + name
        )
        if source is None:
            raise HookscopeError(_("No source or import is named {name}.").format(name=name))
    return source


def _save(workspace: Workspace, run: Run, replacing: str | None) -> Run:
    log, run = workspace.log, replace(run, name=" ".join(run.name.split()))
    if not (0 < len(run.name) <= _MAX_NAME and run.name.isprintable()):
        raise HookscopeError(_("Give the run a name of up to {count} characters.").format(count=_MAX_NAME))
    with log.writing():
        if replacing and (old := runs.find(log, replacing)):
            runs.delete(log, old.name)
        if taken := runs.find(log, run.name):
            raise HookscopeError(_("A run is already named {name}.").format(name=taken.name))
        runs.add(log, run)
    return run
