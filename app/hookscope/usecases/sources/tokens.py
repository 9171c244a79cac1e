"""Gives a logged request back the tokens and passwords that the log holds only markers for."""

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.masking.tokens import put_back, withheld_ids
from hookscope.model.request import Arrival, Request
from hookscope.store import sources as source_store
from hookscope.usecases.workspace import Workspace


class TokenUnavailable(HookscopeError):
    """A token that was kept out of the log cannot be read now."""

    def __init__(self, message: str, *, for_good: bool) -> None:
        super().__init__(message)
        self.for_good = for_good
        """Its secret was removed, so waiting will not help."""


def with_tokens(workspace: Workspace, arrival: Arrival, edited: Request | None = None) -> Request:
    """Returns a delivery's request as it was sent, or an edited copy with the same tokens back in it.

    It raises `TokenUnavailable`, since a marker must never be sent in a token's place.
    """
    request = edited or arrival.request
    if not arrival.withheld:
        return request
    wanted = withheld_ids(arrival)
    keys = workspace.vault.keys(each for each in source_store.all_secrets(workspace.log) if each.id in wanted)
    values = {key.secret.id: key.value for key in keys if key.value}
    for missing in wanted - values.keys():
        if put_back(arrival, request, {missing: ""}) == request:  # It was edited out, or signed anew.
            continue
        if any(key.secret.id == missing for key in keys):
            problem = _(
                "Its token is secret #{id}, which cannot be read. Unlock the keyring, or set its variable."
            )
            raise TokenUnavailable(problem.format(id=missing), for_good=False)
        problem = _("Its token was secret #{id}, which has been removed. Sign it again to send it.")
        raise TokenUnavailable(problem.format(id=missing), for_good=True)
    return put_back(arrival, request, values)
