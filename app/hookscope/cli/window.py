"""The commands that open the window."""

import os
import sys

import click

from hookscope.cli.common import chosen_folders
from hookscope.cli.listen_options import host_option, port_option
from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.usecases.throwaway import throwaway_workspace
from hookscope.usecases.workspace import Workspace


@click.command("gui")
@host_option
@port_option
def gui_command(host: str, port: int | None) -> None:
    """Open the window."""
    _open_window(Workspace(chosen_folders(), long_running=True), host, port)


@click.command("demo")
@host_option
@port_option
def demo_command(host: str, port: int | None) -> None:
    """Open the window on a throwaway log, with sample traffic."""
    _open_window(throwaway_workspace(chosen_folders()), host, port)


def _open_window(workspace: Workspace, host: str, port: int | None) -> None:
    if sys.platform == "linux" and not any(map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise HookscopeError(_("There is no display to open the window on. `hookscope listen` needs none."))
    from hookscope.gui.application import run

    run(workspace, host, port)
