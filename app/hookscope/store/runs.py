"""The runs that the log keeps, and the `run:` term that stands for one."""

from msgspec.structs import astuple

from hookscope.i18n import N_, _
from hookscope.model.filter_text import FilterError, filter_term, read_terms
from hookscope.model.traffic import Period, Run
from hookscope.store.database import Log
from hookscope.store.filter_field import Condition, FilterField, FilterValue
from hookscope.text import rfc3339

_COLUMNS = ("since", "until", "only_source")


def all_runs(log: Log) -> list[Run]:
    """Returns the runs, the latest first."""
    return [Run(*row) for row in log.rows("SELECT * FROM runs ORDER BY since DESC, name")]


def find(log: Log, name: str) -> Run | None:
    """Returns the run with this name, in any case."""
    wanted = " ".join(name.split()).casefold()
    return next((run for run in all_runs(log) if run.name.casefold() == wanted), None)


def require(log: Log, name: str) -> Run:
    if run := find(log, name):
        return run
    problem = _("No run is named {name}.").format(name=name)
    if names := [run.name for run in all_runs(log)[:10]]:
        problem += " " + _("The latest runs are: {names}.").format(names=", ".join(names))
    raise FilterError(problem)


def add(log: Log, run: Run) -> None:
    with log.writing() as db:
        db.execute("INSERT INTO runs VALUES (?, ?, ?, ?)", astuple(run))


def delete(log: Log, name: str) -> None:
    with log.writing() as db:
        db.execute("DELETE FROM runs WHERE name = ?", [name])


def source_named(log: Log, name: str) -> str | None:
    """Returns the log's own spelling of a source's or an import's name."""
    names = "SELECT name FROM sources UNION SELECT source FROM tallies WHERE count > 0"
    found: str | None = log.value(
        f"SELECT name FROM ({names}) WHERE name = ?1 COLLATE NOCASE ORDER BY name != ?1", [name]
    )
    return found


def period_of_source(log: Log, source: str) -> Period:
    """Returns the period that holds all the deliveries of a source that has some."""
    sql = "SELECT min(received_at), max(received_at) + 1 FROM deliveries WHERE source = ?"
    return Period(*log.rows(sql, [source])[0])


def terms_of(run: Run) -> str:
    """Returns a filter that matches a run without naming it."""
    period = f"since:{rfc3339(run.since)} until:{rfc3339(run.until)}"
    return f"{period} {filter_term('source', run.source)}" if run.source else period


def expand_runs(log: Log, text: str) -> str:
    """Restates a filter's runs as periods and sources, which have indexes. It raises for an unknown run.

    A term that excludes a run, or names several, stays a `run:` term.
    """
    for term in reversed(read_terms(text)):
        if term.key == "run" and all(term.values):
            named = [require(log, name) for name in term.values]
            if term.negated:
                terms = [f"-{filter_term('run', run.name)}" for run in named]
            elif len(named) > 1:
                terms = ["run:" + ",".join(run.name for run in named)]
            else:
                terms = [terms_of(named[0])]
            text = text[: term.start] + " ".join(terms) + text[term.end :]
    return text


def _in_run(value: FilterValue) -> Condition:
    since, until, source = (f"(SELECT {each} FROM runs WHERE name = ?)" for each in _COLUMNS)
    sql = f"received_at >= {since} AND received_at < {until} AND source = coalesce({source}, source)"
    return Condition(sql, [value.text] * len(_COLUMNS))


RUN_FILTER = FilterField("run", N_("A named run"), _in_run, lambda log: [run.name for run in all_runs(log)])
