"""The `expect` command, which checks documents against a file of expectations."""

from pathlib import Path

import click
import msgspec

from hookscope.cli.common import TakesFilter, filter_argument, json_option, open_workspace, print_json, say
from hookscope.cli.junit import junit_option, prints_text, write_junit
from hookscope.cli.timeline import note_long_wait
from hookscope.errors import HookscopeError
from hookscope.i18n import _, ngettext
from hookscope.text import visible
from hookscope.usecases.expectations.check import ExpectationResult, check_expectations, failures
from hookscope.usecases.expectations.definition import read_expectations
from hookscope.usecases.expectations.junit import expectations_junit
from hookscope.usecases.report.page import save_report
from hookscope.usecases.workspace import Workspace


@click.command("expect", cls=TakesFilter)
@click.argument("file", type=click.Path(path_type=Path))
@filter_argument
@json_option
@junit_option
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Write the sign-off report.")
@click.option(
    "--timeout",
    type=click.FloatRange(0),
    default=0.0,
    metavar="S",
    help="Wait this many seconds for documents that are still under way.",
)
def expect_command(
    file: Path, terms: tuple[str, ...], as_json: bool, junit: str | None, html: Path | None, timeout: float
) -> None:
    """Check documents against the expectations in a TOML file. Exits with 1 if one fails or none matches."""
    as_text = prints_text(junit, as_json)
    workspace = open_workspace()
    results = check_expectations(
        workspace, read_expectations(file), " ".join(terms), timeout, note_long_wait()
    )
    if junit:
        write_junit(junit, expectations_junit(workspace, results))
    if html:
        save_report(workspace, html, " ".join(terms), results)
    for result in results:
        if as_json:
            print_json(map(msgspec.to_builtins, failures(workspace, result)))
        elif as_text:
            say(_report(workspace, result))
    if unmet := sum(not result.passed for result in results):
        problem = ngettext(
            "{count} of {total} expectations was not met.",
            "{count} of {total} expectations were not met.",
            unmet,
        )
        raise HookscopeError(problem.format(count=unmet, total=len(results)))


def _report(workspace: Workspace, result: ExpectationResult) -> str:
    grade = _("Pass") if result.passed else _("Fail")
    lines = [f"{grade}  {result.expectation.name}: {result.summary}"]
    for failure in failures(workspace, result):
        about = [failure.source, failure.name, failure.document_id]
        lines.append("  " + "  ".join(filter(None, [*about, failure.message])))
    return "\n".join(map(visible, lines))
