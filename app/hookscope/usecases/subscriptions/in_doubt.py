"""Making a call that issues a secret, so that an unknown outcome is never forgotten."""

from collections.abc import Iterator
from contextlib import contextmanager

from hookscope.store import secret_requests
from hookscope.store.secret_requests import SecretRequest
from hookscope.usecases.workspace import Workspace
from hookscope.vendor_api.errors import ApiError


@contextmanager
def recorded(workspace: Workspace, request: SecretRequest, advice: str) -> Iterator[None]:
    """Keeps a request on disk until its secret is stored or shown, or the vendor has refused it.

    `advice` is added to an error after which the call may still have taken effect.
    """
    with secret_requests.under_way(workspace.log, request) as token:
        try:
            yield
        except ApiError as error:
            if error.in_doubt:
                raise ApiError(f"{error} {advice}", error.status, error.code) from None
            secret_requests.finish(workspace.log, token)
            raise
        secret_requests.finish(workspace.log, token)
