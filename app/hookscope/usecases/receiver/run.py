"""Runs the receiver together with its background work."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from hookscope.errors import Cancelled, HookscopeError
from hookscope.model.forward_report import ForwardReport
from hookscope.receiver.limits import Limits
from hookscope.receiver.messages import Listening, Report, Stopped, StopReason
from hookscope.receiver.observer import Observer
from hookscope.receiver.process import Parent
from hookscope.receiver.service import CannotListen, Receiver
from hookscope.usecases.backup import check_long_log
from hookscope.usecases.deliveries.reverify import reverify_at_start
from hookscope.usecases.forwarding.worker import run_forwarder
from hookscope.usecases.indexing import run_indexer
from hookscope.usecases.workspace import Workspace


def receiver_for(
    workspace: Workspace,
    report: Callable[[Report], None],
    limits: Limits | None = None,
    observers: Sequence[Observer] = (),
    on_forward: Callable[[ForwardReport], None] | None = None,
) -> Receiver:
    """Builds the workspace's receiver, without starting it."""
    work = partial(_background_work, workspace, observers, on_forward)
    return Receiver(workspace.log, workspace.vault, workspace.vendors, report, limits or Limits(), work)


def serve_parent(workspace: Workspace, host: str, port: int, parent: Parent) -> None:
    """Runs a receiver in the window's child process, and sends its reports to the window."""
    try:
        receiver = receiver_for(workspace, parent.report)
        parent.serve(receiver.apply, receiver.stop)
        receiver.run(host, port)
    except CannotListen as error:
        parent.report(error.stopped)
    except HookscopeError as error:
        parent.report(Stopped(StopReason.LOG, str(error)))


@contextmanager
def _background_work(
    workspace: Workspace,
    observers: Sequence[Observer],
    on_forward: Callable[[ForwardReport], None] | None,
    listening: Listening,
) -> Iterator[Sequence[Observer]]:
    """Runs the forwarder, the indexer and the start-up re-verification while the receiver listens."""
    stopped = threading.Event()

    def cancel_if_stopped(done: int, total: int) -> None:
        if stopped.is_set():
            raise Cancelled

    def reverify() -> None:
        with suppress(Cancelled, HookscopeError):  # The next start takes up what is left.
            reverify_at_start(workspace, cancel_if_stopped)

    check_long_log(workspace)  # Before anything is acknowledged into it.
    threading.Thread(target=reverify, name="reverify", daemon=True).start()
    try:
        with run_forwarder(workspace, on_forward) as forwarder, run_indexer(workspace):
            yield [forwarder, *observers]
    finally:
        stopped.set()
