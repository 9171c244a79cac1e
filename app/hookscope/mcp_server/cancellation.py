"""Lets a client cancel a use case that is running on one of the SDK's worker threads."""

import asyncio

from anyio import from_thread

from hookscope.errors import Cancelled


def stop_if_cancelled(done: int, total: int) -> None:
    """The `Progress` of a tool. It raises once the client has cancelled the call, or has gone."""
    try:
        from_thread.check_cancelled()
    except asyncio.CancelledError:
        raise Cancelled from None
