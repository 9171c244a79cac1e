"""The `hookscope` command. Each subcommand's module is imported only when it is needed."""

import importlib
import sys
from pathlib import Path
from typing import Any

import click

from hookscope.bundled import VERSION
from hookscope.errors import HookscopeError
from hookscope.text import visible

DATA_DIR = "hookscope.data_dir"

_MODULES = {
    "gui": "window",
    "demo": "window",
    "listen": "listen",
    "source": "source",
    "secret": "secret",
    "log": "log",
    "show": "show",
    "subs": "subs",
    "state": "state",
    "import": "transfer",
    "export": "transfer",
    "replay": "replay",
    "compare": "compare",
    "timeline": "timeline",
    "send": "send",
    "scenarios": "send",
    "check": "check",
    "wait": "wait",
    "vendors": "vendors",
    "sandbox": "sandbox",
}


def _remember_data_dir(context: click.Context, _option: click.Parameter, folder: Path | None) -> None:
    if folder:
        context.meta[DATA_DIR] = folder


_data_dir = click.Option(
    ["--data-dir"],
    type=click.Path(file_okay=False, path_type=Path),
    callback=_remember_data_dir,
    expose_value=False,
    help="The folder that holds the log. Also HOOKSCOPE_DATA_DIR.",
)


def _take_data_dir_anywhere(command: click.Command) -> click.Command:
    if _data_dir not in command.params:
        command.params.append(_data_dir)
        for subcommand in getattr(command, "commands", {}).values():
            _take_data_dir_anywhere(subcommand)
    return command


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(f"hookscope.cli.{_MODULES[cmd_name]}")
        return _take_data_dir_anywhere(getattr(module, f"{cmd_name}_command"))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HookscopeError as error:
            click.echo(visible(str(error)), err=True)
            ctx.exit(1)


@click.group(cls=_Commands, invoke_without_command=True, params=[_data_dir])
@click.option("--port", type=click.IntRange(0, 65535), help="The receiver's port, when no command is given.")
@click.version_option(VERSION, message="Hookscope %(version)s")
@click.pass_context
def hookscope(context: click.Context, port: int | None) -> None:
    """Inspect webhook traffic. With no command, opens the window."""
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")  # Captured text may not fit the terminal's encoding.
    if context.invoked_subcommand is None:
        from hookscope.cli.window import gui_command

        context.invoke(gui_command, port=port)
    elif port is not None:
        raise click.UsageError("Put --port after the command.")
