"""Where an assistant may send, and what it may have signed. No user is there to be asked."""

from hookscope.errors import HookscopeError
from hookscope.http_client.urls import DEFAULT_PORTS, checked_url, is_loopback, whole_url
from hookscope.i18n import _
from hookscope.model.source import Source
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.diagnosis.diagnose import DiagnosisPlan, plan_diagnosis
from hookscope.usecases.forwarding.outgoing import destination_at
from hookscope.usecases.handler_check.state import DOCUMENT, StateAddress
from hookscope.usecases.sources.manage import all_sources
from hookscope.usecases.subscriptions.send_test import running_receiver
from hookscope.usecases.workspace import Workspace


def local_handler_url(workspace: Workspace, url: str) -> str:
    """Returns a handler's whole URL, and raises unless what is sent there stays on this machine.

    The receiver would forward it to any destination, and a vendor's API could change a subscription.
    """
    if not is_loopback(url):
        problem = _(
            "{host} is not this machine. An assistant may send only to localhost, 127.0.0.1 or [::1]."
        )
        raise HookscopeError(problem.format(host=checked_url(url).hostname))
    own = filter(None, [running_receiver(workspace), *(each.api_url for each in all_sources(workspace))])
    if _port(url) in map(_port, filter(is_loopback, own)):
        problem = _("Port {port} is Hookscope's receiver or a vendor's API. Give the handler's own URL.")
        raise HookscopeError(problem.format(port=_port(url)))
    return whole_url(url)


def local_state_address(workspace: Workspace, url: str, field: str | None) -> StateAddress:
    """Returns where a handler tells a document's state, under the same rules as the handler's URL."""
    if DOCUMENT in checked_url(url).netloc:
        raise HookscopeError(_("Put {placeholder} in the path or the query.").format(placeholder=DOCUMENT))
    return StateAddress(local_handler_url(workspace, url), field)


def check_secret_stays(workspace: Workspace, sent: Source | Inspection, url: str) -> None:
    """Raises if what is to be sent carries a secret as it is, and the user has not chosen this URL."""
    if isinstance(sent, Source):
        source, profile, holds_token = sent, workspace.vendors.get(sent.vendor), False
    else:
        source, profile, holds_token = sent.source, sent.profile, bool(sent.arrival.withheld)
    sends_token = profile is not None and any(each.algorithm == "token" for each in profile.schemes)
    if (holds_token or sends_token) and not destination_at(workspace, source.name, url):
        problem = _(
            "This carries the secret itself, so an assistant may send it only to a destination of {source}."
        )
        raise HookscopeError(problem.format(source=source.name))


def plan_signing(workspace: Workspace, delivery_id: int) -> DiagnosisPlan:
    """Plans to sign a delivery anew, and raises if anyone could have sent it."""
    plan = plan_diagnosis(workspace, delivery_id)
    if plan.doubt:
        raise HookscopeError(_("{doubt} Only the user can do that, in Hookscope.").format(doubt=plan.doubt))
    return plan


def _port(url: str) -> int:
    parts = checked_url(url)
    return parts.port or DEFAULT_PORTS[parts.scheme]
