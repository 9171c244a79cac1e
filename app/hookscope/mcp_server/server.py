"""Builds the MCP server from the tools."""

import inspect
from collections.abc import Callable
from functools import wraps

from mcp.server import MCPServer
from mcp.types import CallToolResult, ToolAnnotations

from hookscope.bundled import VERSION
from hookscope.errors import Cancelled, HookscopeError
from hookscope.mcp_server.reading import ReadingTools
from hookscope.mcp_server.results import NOTICE, tool_result
from hookscope.mcp_server.sending import SendingTools
from hookscope.usecases.assistant.masking import AssistantMasker
from hookscope.usecases.records import Record
from hookscope.usecases.workspace import Workspace

_INSTRUCTIONS = (
    "Hookscope receives the user's webhooks, verifies their signatures and logs them. To learn why one "
    "failed, call list_deliveries with `is:refused` or `is:forward_failed`, then show_delivery, then "
    "diagnose. After changing a handler, call check. Deliveries arrive only while Hookscope's window or "
    "`hookscope listen` runs. Secrets and credentials show as REDACTED. No tool reveals one, or changes a "
    f"subscription, a source or a destination: ask the user to do that. In every result, {NOTICE}"
)
# What they return comes from the internet, so theirs is an open world too.
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=True)
_SENDS = ToolAnnotations(
    read_only_hint=False, destructive_hint=True, idempotent_hint=False, open_world_hint=True
)


def build_server(workspace: Workspace) -> MCPServer[None]:
    """Returns a server whose tools work on this workspace. Its `run` serves them over stdio."""
    server: MCPServer[None] = MCPServer(
        "hookscope", title="Hookscope", instructions=_INSTRUCTIONS, version=VERSION, log_level="WARNING"
    )
    reading, sending = ReadingTools(workspace), SendingTools(workspace)
    tools: list[tuple[Callable[..., Record], ToolAnnotations]] = [
        (reading.list_deliveries, _READS),
        (reading.show_delivery, _READS),
        (reading.timeline, _READS),
        (reading.wait, _READS),
        (reading.expect, _READS),
        (sending.replay, _SENDS),
        (sending.diagnose, _SENDS),
        (sending.check, _SENDS),
    ]
    for tool, annotations in tools:
        server.add_tool(
            _served(workspace, tool),
            description=inspect.getdoc(tool),
            annotations=annotations,
            structured_output=False,  # A second copy of each result would only fill the context.
        )
    return server


def _served(workspace: Workspace, tool: Callable[..., Record]) -> Callable[..., CallToolResult]:
    """Wraps a tool so that its record, or its error, leaves by the one way that bounds and marks it."""

    @wraps(tool)
    def call(**arguments: object) -> CallToolResult:
        try:
            workspace.vendors.refresh()
            workspace.drain_spool()
            return tool_result(tool(**arguments))
        except HookscopeError as error:
            return tool_result({"error": _masked_error(workspace, error)}, failed=True)
        except Cancelled:
            return tool_result({}, failed=True)  # Nobody is waiting for it.

    return call


def _masked_error(workspace: Workspace, error: HookscopeError) -> str:
    try:
        return AssistantMasker(workspace).sentences()(str(error))
    except HookscopeError as unreadable_log:
        return str(unreadable_log)
