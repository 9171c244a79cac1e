"""The `mcp` command, which serves the log to a coding assistant."""

import sys
import threading
from importlib.util import find_spec

import click

from hookscope.cli.common import open_workspace, warn
from hookscope.errors import HookscopeError
from hookscope.i18n import _


@click.command("mcp")
def mcp_command() -> None:
    """Serve the log to a coding assistant, by the Model Context Protocol on standard input and output."""
    workspace = open_workspace()
    if find_spec("mcp") is None:
        raise HookscopeError(
            _("The MCP server is an extra. Install Hookscope again as hookscope[mcp], or use the bundle.")
        )
    from hookscope.mcp_server.server import build_server  # The SDK is optional, and slow to import.

    if sys.stdin.isatty():
        warn(_("This waits for an MCP client. Add the command to your assistant's settings. Ctrl+D ends it."))
    # On this thread a signal would have to wait for the SDK's read of standard input, which never ends.
    serving = threading.Thread(target=build_server(workspace).run, args=["stdio"], name="mcp", daemon=True)
    serving.start()
    serving.join()
