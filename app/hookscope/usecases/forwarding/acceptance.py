"""Records what is sent to a handler by any other route than a forward."""

from hookscope.http_client.urls import same_endpoint
from hookscope.model.send_attempt import SendAttempt
from hookscope.store import deliveries, forwards, send_attempts
from hookscope.store import destinations as destination_store
from hookscope.usecases.workspace import Workspace


def record_attempt(
    workspace: Workspace, delivery_id: int, attempt: SendAttempt, *, same_event: bool = True
) -> None:
    """Stores a replay. If it was queued for the destination that accepted it, that counts as its forward."""
    log = workspace.log
    with log.writing():
        send_attempts.record_once(log, delivery_id, attempt)
        if not (attempt.response.ok and same_event):
            return
        for delivery in deliveries.read(log, [delivery_id]):
            for destination in destination_store.all_destinations(log, delivery.source):
                reached = same_endpoint(destination.url, attempt.url, or_below=destination.keep_path)
                if reached and forwards.state_of(log, destination.id, delivery_id):
                    forwards.accept(log, destination.id, [delivery_id])
