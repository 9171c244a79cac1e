"""Running the receiver, with the work that goes on beside it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from hookscope.errors import Cancelled, HookscopeError
from hookscope.receiver.limits import Limits
from hookscope.receiver.messages import Listening, Report, Stopped, StopReason
from hookscope.receiver.process import Parent
from hookscope.receiver.service import CannotListen, Receiver
from hookscope.usecases.deliveries.reverify import reverify_at_start
from hookscope.usecases.forwarding.worker import run_forwarder
from hookscope.usecases.workspace import Workspace


def receiver_for(
    workspace: Workspace, report: Callable[[Report], None], limits: Limits | None = None
) -> Receiver:
    beside = partial(_beside, workspace)
    return Receiver(workspace.log, workspace.vault, workspace.vendors, report, limits or Limits(), beside)


def serve_parent(workspace: Workspace, host: str, port: int, parent: Parent) -> None:
    """The whole life of the window's child process."""
    try:
        receiver = receiver_for(workspace, parent.report)
        parent.serve(receiver.apply, receiver.stop)
        receiver.run(host, port)
    except CannotListen as error:
        parent.report(error.stopped)
    except HookscopeError as error:
        parent.report(Stopped(StopReason.LOG, str(error)))


@contextmanager
def _beside(workspace: Workspace, listening: Listening) -> Iterator[None]:
    over = threading.Event()

    def until_over(done: int, total: int) -> None:
        if over.is_set():
            raise Cancelled

    def catch_up() -> None:
        with suppress(Cancelled, HookscopeError):  # The next start takes up what is left.
            reverify_at_start(workspace, until_over)

    threading.Thread(target=catch_up, name="catch-up", daemon=True).start()
    try:
        with run_forwarder(workspace):
            yield
    finally:
        over.set()
