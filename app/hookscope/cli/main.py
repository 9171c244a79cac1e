"""The `hookscope` command. Each subcommand's module is imported only when it is needed."""

import gc
import importlib
import sys
from functools import cache
from typing import Any

import click

from hookscope.bundled import VERSION
from hookscope.cli.data_dir import data_dir_option, take_data_dir_anywhere
from hookscope.errors import HookscopeError
from hookscope.text import visible

_MODULES = {
    "gui": "window",
    "demo": "window",
    "listen": "listen",
    "source": "source",
    "secret": "secret",
    "setup": "setup",
    "workspace": "workspace",
    "log": "log",
    "filters": "filters",
    "show": "show",
    "subs": "subscriptions",
    "state": "state",
    "import": "import_",
    "export": "export",
    "forward": "forward",
    "replay": "replay",
    "diagnose": "diagnose",
    "compare": "compare",
    "timeline": "timeline",
    "expect": "expect",
    "traffic": "traffic",
    "incidents": "traffic",
    "runs": "runs",
    "report": "report",
    "send": "send",
    "scenarios": "send",
    "check": "check",
    "snippet": "snippet",
    "wait": "wait",
    "delete": "delete",
    "backup": "backup",
    "vendors": "vendors",
    "sandbox": "sandbox",
    "mcp": "mcp",
    "completion": "completion",
}


@cache
def _load(name: str) -> click.Command:
    # Modules are never garbage. Collections that walk them, here and at the exit, slow a short command.
    gc.disable()
    try:
        module = importlib.import_module(f"hookscope.cli.{_MODULES[name]}")
    finally:
        gc.freeze()
        gc.enable()
    return take_data_dir_anywhere(getattr(module, f"{name}_command"))


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command = _load(cmd_name) if cmd_name in _MODULES else None
        if command and ctx.resilient_parsing:  # A shell is asking for completions.
            importlib.import_module("hookscope.cli.completion").offer_names(command)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HookscopeError as error:
            click.echo(visible(str(error)), err=True)
            ctx.exit(1)


@click.group(cls=_Commands, invoke_without_command=True, params=[data_dir_option])
@click.option("--port", type=click.IntRange(0, 65535), help="The receiver's port, when no command is given.")
@click.version_option(VERSION, message="Hookscope %(version)s")
@click.pass_context
def hookscope(context: click.Context, port: int | None) -> None:
    """Inspect webhook traffic. With no command, opens the window."""
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")  # Captured text may not fit the terminal's encoding.
    if context.invoked_subcommand is None:
        context.invoke(_load("gui"), port=port)
    elif port is not None:
        raise click.UsageError("Put --port after the command.")
