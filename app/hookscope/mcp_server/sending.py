"""The tools that send to a handler on this machine. An assistant reads their docstrings."""

from typing import Annotated

from msgspec.structs import replace
from pydantic import Field

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.mcp_server.cancellation import stop_if_cancelled
from hookscope.mcp_server.parameters import DeliveryId, HandlerUrl
from hookscope.mcp_server.reading import REPLY_PAGE
from hookscope.mcp_server.results import with_body_as_text, with_masked_texts
from hookscope.usecases.assistant.masking import AssistantMasker
from hookscope.usecases.assistant.sending import (
    check_secret_stays,
    local_handler_url,
    local_state_address,
    plan_signing,
)
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.diagnosis.diagnose import diagnose
from hookscope.usecases.handler_check.results import STATE_CODES, Grade, check_summary
from hookscope.usecases.handler_check.run import check_handler
from hookscope.usecases.records import Record, diagnosis_record, replay_record
from hookscope.usecases.replay.replay import ReplayPlan, replay
from hookscope.usecases.replay.resign import Signer
from hookscope.usecases.replay.responses import TIMEOUT
from hookscope.usecases.sources.manage import source_named
from hookscope.usecases.workspace import Workspace

_Resign = Annotated[bool, Field(description="Sign it anew, as one whose timestamp has expired needs.")]
_SourceName = Annotated[str, Field(description="The source whose vendor and secret the handler serves.")]
_StateUrl = Annotated[
    str | None,
    Field(
        max_length=2000,
        description="Where a GET gives a document's state, with {document} for its id. Only with this can "
        "the check prove that repeats and late events change nothing.",
    ),
]
_StateField = Annotated[str | None, Field(description="The one field of the state to compare: data.status.")]


class SendingTools:
    """The tools that send one workspace's deliveries, or made-up ones."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def replay(self, id: DeliveryId, url: HandlerUrl, resign: _Resign = False) -> Record:
        """Sends a logged delivery, byte for byte, to a handler on this machine, and returns its reply. The
        handler may apply the event.
        """
        workspace, url = self._workspace, local_handler_url(self._workspace, url)
        inspection = plan_signing(workspace, id).inspection if resign else inspect(workspace, id)
        check_secret_stays(workspace, inspection, url)
        masker = AssistantMasker(workspace)
        mask = masker.sentences(inspection)  # It may refuse, and must do so before anything is sent.
        plan = ReplayPlan([id], url, Signer() if resign else None, timeout=TIMEOUT)
        [sent] = replay(workspace, plan, stop_if_cancelled)
        [reply] = masker.delivery(inspection, [sent.reply]).replies
        label = sent.signed_with and mask(sent.signed_with)
        record = replay_record(replace(sent, reply=reply, signed_with=label))
        return {**with_body_as_text(record, reply.response, REPLY_PAGE), "caveats": masker.caveats()}

    def diagnose(self, id: DeliveryId, url: HandlerUrl) -> Record:
        """Finds out why a handler on this machine refuses a delivery, and names the mistake and its fix.

        It sends the delivery many times, signed as each common mistake would expect, until one is accepted.
        The handler may then apply the event.
        """
        workspace, url = self._workspace, local_handler_url(self._workspace, url)
        plan = plan_signing(workspace, id)
        check_secret_stays(workspace, plan.inspection, url)
        mask = AssistantMasker(workspace).sentences(plan.inspection)
        record = diagnosis_record(id, diagnose(workspace, plan, url, stop_if_cancelled))
        return dict(with_masked_texts(record, mask))

    def check(
        self,
        source: _SourceName,
        url: HandlerUrl,
        state_url: _StateUrl = None,
        state_field: _StateField = None,
    ) -> Record:
        """Tests a handler on this machine against its vendor's rules, with made-up events: good, forged,
        stale, repeated and late ones. Each rule gets a grade and a fix. The handler may apply the events.
        """
        workspace, url = self._workspace, local_handler_url(self._workspace, url)
        chosen = source_named(workspace, source)
        check_secret_stays(workspace, chosen, url)
        if state_field and not state_url:
            raise HookscopeError(_("state_field needs state_url."))
        state = local_state_address(workspace, state_url, state_field) if state_url else None
        checks = list(check_handler(workspace, chosen, url, stop_if_cancelled, state))
        masker = AssistantMasker(workspace)
        if masker.hides_replies:
            checks = [replace(each, seen="") if each.code in STATE_CODES else each for each in checks]
        return {
            "passed": all(each.result is not Grade.FAIL for each in checks),
            "summary": check_summary(checks),
            "checks": with_masked_texts([each.summary() for each in checks], masker.sentences()),
            "caveats": masker.caveats(),
        }
