"""The `completion` command, and the names that it lets a shell complete."""

import os
import re
from contextlib import suppress

import click
from click.shell_completion import CompletionItem, get_completion_class

from hookscope.cli.data_dir import given_data_dir
from hookscope.errors import HookscopeError
from hookscope.usecases.completion import known_names
from hookscope.usecases.workspace import Folders, Workspace

_VARIABLE = "_HOOKSCOPE_COMPLETE"
# Bash inserts an offer unquoted, and some offers are captured text.
_SAFE = re.compile(r"[\w.,:/@+-]+")

_BY_NAME = {
    "source": "source",
    "vendor": "vendor",
    "saved": "saved filter",
    "destination": "destination",
    "scenario": "scenario",
    "subscription_id": "subscription",
}
_BY_METAVAR = {"SOURCE": "source", "FILTER": "filter", "[FILTER]": "filter"}
_BY_GROUP = {"source": "source", "filters": "saved filter", "runs": "run", "forward": "destination"}
"""What the plain arguments of a group's commands name, unless the command makes a new one."""
_PLAIN_ARGUMENTS = ("name", "before", "after")
_CREATING = ("add", "save")


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion_command(context: click.Context, shell: str) -> None:
    """Print the script that lets a shell complete commands, options and names.

    \b
    bash, in ~/.bashrc:  eval "$(hookscope completion bash)"
    zsh, in ~/.zshrc:    eval "$(hookscope completion zsh)"
    fish:                hookscope completion fish > ~/.config/fish/completions/hookscope.fish
    """
    script = get_completion_class(shell)
    assert script is not None
    click.echo(script(context.find_root().command, {}, "hookscope", _VARIABLE).source())


def offer_names(command: click.Command, group: str | None = None) -> None:
    """Makes each parameter of a command and its subcommands offer the names that it can take."""
    for parameter in command.params:
        kind = _BY_METAVAR.get(parameter.metavar or "") or _BY_NAME.get(parameter.name or "")
        if isinstance(parameter, click.Argument) and parameter.name in _PLAIN_ARGUMENTS:
            kind = kind or (None if command.name in _CREATING else _BY_GROUP.get(group or ""))
        if kind and parameter.type is click.STRING:
            parameter.type = _Name(kind)
    for subcommand in getattr(command, "commands", {}).values():
        offer_names(subcommand, command.name)


class _Name(click.types.StringParamType):
    """A text that names something in the workspace."""

    def __init__(self, kind: str) -> None:
        self._kind = kind

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        before, typed = _before_the_colon(ctx.params.get(param.name or ""), incomplete)
        source, names = ctx.params.get("source") or ctx.params.get("name"), []
        with suppress(HookscopeError), ctx.scope(cleanup=False):
            names = known_names(
                Workspace(Folders.chosen(given_data_dir())), self._kind, source, before + typed
            )
        fitting = (each for each in names if each.startswith(before + typed) and _SAFE.fullmatch(each))
        return [CompletionItem(each.removeprefix(before)) for each in dict.fromkeys(fitting)]


def _before_the_colon(earlier: object, incomplete: str) -> tuple[str, str]:
    """Splits a word into what the shell will keep and what it will replace.

    Bash passes `source:no` as three words, and replaces only what follows the colon.
    """
    if os.environ.get(_VARIABLE) == "bash_complete" and isinstance(earlier, tuple):
        match [word.strip() for word in (*earlier, incomplete)]:
            case [*_rest, key, ":"]:
                return f"{key}:", ""
            case [*_rest, key, ":", typed]:
                return f"{key}:", typed
    return "", incomplete
