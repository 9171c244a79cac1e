"""What the commands share: the workspace, questions, filters and output."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import click

from hookscope import i18n
from hookscope.cli.data_dir import given_data_dir
from hookscope.cli.hidden_input import hidden_input
from hookscope.errors import HookscopeError
from hookscope.http_client.urls import checked_url, is_loopback
from hookscope.i18n import _
from hookscope.text import visible
from hookscope.usecases.preferences import read_preferences
from hookscope.usecases.sources.secret_problems import report_interruptions
from hookscope.usecases.workspace import Folders, Workspace

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")
yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")
filter_argument = click.argument("terms", metavar="[FILTER]", nargs=-1)
required_filter_argument = click.argument("terms", metavar="FILTER", nargs=-1, required=True)
delivery_id = click.IntRange(1, (1 << 63) - 1)


class TakesFilter(click.Command):
    """Lets a filter start with a minus, as `-is:test` does, without being taken for an option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        negated = [len(arg) > 2 and arg[0] == "-" and arg[1] != "-" for arg in args]
        return super().parse_args(ctx, [" " * hide + arg for hide, arg in zip(negated, args, strict=True)])


def chosen_folders() -> Folders:
    return Folders.chosen(given_data_dir())


def open_workspace() -> Workspace:
    folders = chosen_folders()
    preferences, _problem = read_preferences(folders)
    i18n.set_language(i18n.best_language([preferences.language, *i18n.terminal_languages()]))
    workspace = Workspace(folders)
    report_interruptions(workspace, warn)
    return workspace


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the options that the user gave, without those that were left out."""
    return {name: value for name, value in options.items() if value is not None}


def confirm(question: str, yes: bool) -> None:
    """Asks the user a question, and raises unless they agree or gave --yes."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise HookscopeError(_("{question} Add --yes to go ahead.").format(question=question))
    click.confirm(visible(question), abort=True, err=True)


def confirm_destination(url: str, yes: bool) -> None:
    if not is_loopback(url):
        confirm(_("Send to {host}, which is not this machine?").format(host=checked_url(url).hostname), yes)


def typed_secret() -> str:
    """Reads a secret from a hidden prompt, or from piped standard input."""
    if not sys.stdin.isatty():
        return sys.stdin.buffer.read(64 << 10).decode("utf-8", "surrogateescape")
    typed = ""
    with hidden_input(_("Secret")) as read_line:
        # PEM comes in several lines.
        while not typed.strip() or typed.count("-----BEGIN ") > typed.count("-----END "):
            typed += read_line() + "\n"
    return typed.strip("\n")


def say(text: str) -> None:
    """Prints text to standard output, with control characters escaped."""
    click.echo(visible(text, keep_lines=True))


def warn(text: str) -> None:
    """Prints one line to standard error, with control characters escaped."""
    click.echo(visible(text), err=True)


def print_json(records: Iterable[object]) -> None:
    """Prints one JSON object a line, in ASCII so that no captured character can act on a terminal."""
    sys.stdout.writelines(f"{json.dumps(record)}\n" for record in records)
    sys.stdout.flush()


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [
        list(headings),
        *([visible("-" if cell in (None, "") else str(cell)) for cell in row] for row in rows),
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    click.echo("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))
