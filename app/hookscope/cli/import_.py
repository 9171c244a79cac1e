"""The `import` command, which reads captured requests into the log."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from hookscope.cli.common import (
    confirm,
    json_option,
    open_workspace,
    print_json,
    say,
    typed_secret,
    yes_option,
)
from hookscope.cli.show import findings
from hookscope.errors import HookscopeError
from hookscope.formats.capture import ParsedFile
from hookscope.i18n import _, ngettext
from hookscope.model.verdict import Verdict
from hookscope.text import format_count, shortened, visible
from hookscope.usecases.deliveries.inspection import Inspection, inspect_each
from hookscope.usecases.diagnosis.causes import explain
from hookscope.usecases.diagnosis.verdict_text import remarks
from hookscope.usecases.import_export.copy_report import restored_changes
from hookscope.usecases.import_export.import_file import import_requests
from hookscope.usecases.import_export.import_preview import describe_file
from hookscope.usecases.import_export.import_verify import VerifyWith
from hookscope.usecases.import_export.imports import (
    ImportSummary,
    import_named,
    remove_import,
    reverify_import,
)
from hookscope.usecases.import_export.read_input import (
    arrived_at,
    file_bytes,
    read_file,
    read_parts,
    read_text,
    stream_bytes,
)
from hookscope.usecases.indexing import index_imported
from hookscope.usecases.sources.secret_input import checked_variable
from hookscope.usecases.workspace import Workspace

_MAX_DETAILED = 10
_STANDARD_STREAM = Path("-")
_file = click.Path(path_type=Path, allow_dash=True, readable=False)


@click.command("import")
@click.argument("file", type=_file, required=False)
@click.option("--source", metavar="NAME", help="Judge it with this source's secrets.")
@click.option("--secret-env", "variable", metavar="VAR", help="Judge it with the secret in this variable.")
@click.option("--ask-secret", is_flag=True, help="Judge it with a secret read from standard input.")
@click.option("--vendor", help="Whose scheme applies, where the headers do not tell.")
@click.option("--set", "settings", metavar="KEY=VALUE", multiple=True, help="A setting of that vendor.")
@click.option(
    "--headers", type=_file, metavar="FILE", help="The headers are in this file, and FILE is the body."
)
@click.option("--at", "time", metavar="TIME", help="When it arrived, such as 2026-08-25T16:11:34Z.")
@click.option("--name", help="What to call the import. By default, after the file.")
@click.option("--again", metavar="IMPORT", help="In place of FILE: judge this earlier import again.")
@click.option("--remove", metavar="IMPORT", help="In place of FILE: delete this earlier import.")
@yes_option
@json_option
def import_command(
    file: Path | None,
    source: str | None,
    variable: str | None,
    ask_secret: bool,
    vendor: str | None,
    settings: tuple[str, ...],
    headers: Path | None,
    time: str | None,
    name: str | None,
    again: str | None,
    remove: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Import a HAR or case file, a cURL command, a log, or any other text that holds a request.

    FILE may be - for standard input. A secret given by --secret-env or --ask-secret is never saved.
    """
    if sum(each is not None for each in (file, again, remove)) != 1:
        raise click.UsageError("Give one of FILE, --again and --remove.")
    if ask_secret and variable:
        raise click.UsageError("Give --secret-env or --ask-secret, not both.")
    if sum([file == _STANDARD_STREAM, headers == _STANDARD_STREAM, ask_secret]) > 1:
        raise click.UsageError("Standard input can give only one of FILE, --headers and --ask-secret.")
    if time and file is None:
        raise click.UsageError("--at goes with FILE.")
    workspace = open_workspace()
    if remove is not None:
        group = import_named(workspace, remove)
        confirm(_("Delete {group} with its notes and replies?").format(group=group), yes)
        remove_import(workspace, group)
        return
    values = dict(each.partition("=")[::2] for each in settings)
    verify_with = VerifyWith(source, typed_secret() if ask_secret else _secret_in(variable), vendor, values)
    if file is None:
        _report(workspace, reverify_import(workspace, again or "", verify_with), as_json)
        return
    parsed = _read(workspace, file, headers)
    parsed = arrived_at(parsed, time) if time else parsed
    name = name or ("stdin" if file == _STANDARD_STREAM else file.stem)
    with _termination_as_exception():
        imported = import_requests(workspace, parsed, name, verify_with)
    if not as_json:
        say(describe_file(parsed))
    _report(workspace, imported, as_json)
    if not as_json and verify_with == VerifyWith() and set(imported.verdicts) == {Verdict.UNVERIFIED}:
        advice = _("To check the signatures: hookscope import --again {group} --source NAME")
        say(advice.format(group=imported.group))
    index_imported(workspace, len(imported.ids))


@contextmanager
def _termination_as_exception() -> Iterator[None]:
    """Makes SIGTERM unwind the stack as Ctrl+C does, so that a half-written import is removed."""

    def terminate(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # A second one must not interrupt the removal.
        sys.exit(128 + number)

    previous = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def _secret_in(variable: str | None) -> str | None:
    if variable is None:
        return None
    if not (secret := os.environ.get(checked_variable(variable))):
        raise HookscopeError(_("The variable that --secret-env names is not set."))
    return secret


def _read(workspace: Workspace, file: Path, headers: Path | None) -> ParsedFile:
    if headers:
        return read_parts(_bytes_of(headers), _bytes_of(file))
    if file == _STANDARD_STREAM:
        return read_text(_bytes_of(file), vendors=workspace.vendors)
    return read_file(file, vendors=workspace.vendors)


def _bytes_of(file: Path) -> bytes:
    if file == _STANDARD_STREAM:
        return stream_bytes(sys.stdin.buffer, _("The input"))
    return file_bytes(file)


def _report(workspace: Workspace, imported: ImportSummary, as_json: bool) -> None:
    if as_json:
        print_json(_json_record(workspace, each) for each in inspect_each(workspace, imported.ids))
        return
    say(imported.summary)
    detailed = imported.ids if len(imported.ids) == 1 else imported.failed
    for inspection in inspect_each(workspace, detailed[:_MAX_DETAILED]):
        _print_findings(workspace, inspection)
    if (omitted := len(detailed) - _MAX_DETAILED) > 0:
        text = ngettext(
            "{count} more failed. See: hookscope log source:{group}",
            "{count} more failed. See: hookscope log source:{group}",
            omitted,
        )
        say("\n" + text.format(count=format_count(omitted), group=imported.group))


def _json_record(workspace: Workspace, inspection: Inspection) -> dict[str, object]:
    causes = explain(workspace, inspection).causes
    restored = [each._asdict() for each in restored_changes(inspection)]
    return {
        **inspection.delivery.summary(),
        "causes": [each.summary() for each in causes],
        "restored": restored,
    }


def _print_findings(workspace: Workspace, inspection: Inspection) -> None:
    say(f"\n#{inspection.delivery.id}  {visible(shortened(inspection.delivery.title, 80))}")
    for line in findings(remarks(inspection), explain(workspace, inspection)):
        say(f"  {line}")
