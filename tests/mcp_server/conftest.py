import json
import os
import sys
from contextlib import ExitStack

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from hookscope.mcp_server.server import build_server


class Assistant:
    """Calls tools through the SDK's client, and keeps all that it was told."""

    def __init__(self, portal, client):
        self.portal, self.client, self.told = portal, client, ""

    def __call__(self, tool, *, fails=False, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        [content] = result.content
        assert result.is_error is fails, content.text
        self.told += content.text
        self.last = content.text
        return json.loads(content.text)["untrusted_data"] if content.text.startswith("{") else content.text

    def refusal(self, tool, **arguments):
        return self(tool, fails=True, **arguments)["error"]

    def ids(self, text, **arguments):
        return [each["id"] for each in self("list_deliveries", filter=text, **arguments)["deliveries"]]


@pytest.fixture
def connect():
    with start_blocking_portal() as portal, ExitStack() as clients:
        yield lambda server: Assistant(
            portal, clients.enter_context(portal.wrap_async_context_manager(Client(server)))
        )


@pytest.fixture
def assistant(connect, workspace):
    """It reaches a server in this process."""
    return connect(build_server(workspace))


@pytest.fixture
def stdio_assistant(connect):
    """It starts `hookscope mcp`, as an editor does."""
    return connect(
        StdioServerParameters(command=sys.executable, args=["-m", "hookscope", "mcp"], env=dict(os.environ))
    )
