"""The tools that only read the log. An assistant reads their docstrings."""

from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec.structs import replace
from pydantic import Field

from hookscope.mcp_server.cancellation import stop_if_cancelled
from hookscope.mcp_server.parameters import DeliveryFilter, DeliveryId, DocumentFilter, Limit, Timeout
from hookscope.mcp_server.results import with_body_as_text, with_masked_texts
from hookscope.model.document import DocumentSort
from hookscope.usecases.assistant.documents import check_given_or_saved, masked_documents, masked_failures
from hookscope.usecases.assistant.masking import AssistantMasker
from hookscope.usecases.assistant.search import MaskedSearch
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.deliveries.query import ListRow
from hookscope.usecases.diagnosis.causes import explain
from hookscope.usecases.diagnosis.double_subscription import double_subscription_remark
from hookscope.usecases.diagnosis.signature_steps import signature_steps
from hookscope.usecases.diagnosis.verdict_text import remarks
from hookscope.usecases.expectations.definition import Expectation
from hookscope.usecases.list_record import list_record
from hookscope.usecases.records import Record, delivery_record, reply_record
from hookscope.usecases.replay.responses import send_history
from hookscope.usecases.subscriptions.send_test import running_receiver
from hookscope.usecases.timeline.batch_events import batch_record
from hookscope.usecases.timeline.export import document_record
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.toml_files import convert_table

REPLY_PAGE = 1500
_BODY_PAGE = 12_000
_REPLIES = 5
_FAILURES = 20
_SENTENCES = ("remarks", "signature_steps", "causes", "ruled_out", "untried", "restored")

_Offset = Annotated[int, Field(ge=0, description="Where to read on: an earlier result's body_continues_at.")]
_Before = Annotated[DeliveryId | None, Field(description="Only deliveries with a lower id.")]
_After = Annotated[int, Field(ge=0, lt=1 << 53, description="Only deliveries with a higher id.")]
_Expectations = Annotated[
    list[dict[str, Any]] | None,
    Field(
        max_length=20,
        description='Such as [{"name": "Accepted", "documents": "source:notta", "sequence": ["dte.emitted", '
        '"dte.status_changed*", "dte.accepted|dte.rejected"], "within": "10m", "count": 3}]. A step may end '
        'in +, * or ?, or be {"type": "dte.accepted", "where": {"data.folio": 336}}. Give a name, and a '
        "sequence, a time or a count. Without any, those that the user has saved are checked.",
    ),
]


class ReadingTools:
    """The tools that read one workspace."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def list_deliveries(
        self, filter: DeliveryFilter = "", limit: Limit = 20, before: _Before = None
    ) -> Record:
        """Lists the webhook deliveries that match a filter, newest first, with their verdicts and flags.

        If `more` or `truncated` is true, call it again with `before` set to `searched_back_to` if that is
        given, or else to the last id listed.
        """
        masker = AssistantMasker(self._workspace)
        page = MaskedSearch(self._workspace, masker, filter, stop_if_cancelled).newest(limit, before=before)
        return {
            "deliveries": [self._listed(row, masker) for row in page.rows],
            "more": page.more,
            "searched_back_to": page.searched_back_to,
            "caveats": masker.caveats(),
        }

    def show_delivery(self, id: DeliveryId, body_offset: _Offset = 0) -> Record:
        """Shows one delivery: its headers and body, each step of its signature check, the proven causes of
        a refusal with their fixes, and the latest replies of the user's handler.
        """
        workspace, masker = self._workspace, AssistantMasker(self._workspace)
        inspection, history = inspect(workspace, id), send_history(workspace, id, _REPLIES)
        explanation = explain(workspace, inspection, stop_if_cancelled)
        said = [*remarks(inspection), double_subscription_remark(workspace, inspection.delivery, explanation)]
        # The evidence quotes the request, cut where a secret could be.
        steps = [replace(step, evidence="") for step in signature_steps(inspection)]
        masked, mask = masker.delivery(inspection, history.replies), masker.sentences(inspection)
        shown = replace(inspection, delivery=masked.delivery, arrival=masked.arrival)
        history = replace(history, replies=[])
        record = delivery_record(shown, [each for each in said if each], steps, explanation, history)
        record |= {key: with_masked_texts(record[key], mask) for key in _SENTENCES}
        record["replies"] = [
            with_body_as_text(reply_record(each), each.response, REPLY_PAGE) for each in masked.replies
        ]
        record |= with_masked_texts(batch_record(workspace, inspection.delivery), mask)
        record["caveats"] = masker.caveats()
        return with_body_as_text(record, masked.arrival.request, _BODY_PAGE, body_offset)

    def timeline(
        self, filter: DocumentFilter = "", sort: DocumentSort = DocumentSort.NEWEST, limit: Limit = 20
    ) -> Record:
        """Lists documents, such as invoices, each with its events in order, its state, its problems and the
        events that never came. `totals` counts all that match.
        """
        totals, found = masked_documents(self._workspace, filter, sort, limit, stop_if_cancelled)
        return {"totals": msgspec.to_builtins(totals), "documents": list(map(document_record, found))}

    def wait(
        self, filter: DeliveryFilter = "", count: Limit = 1, timeout: Timeout = 30, after: _After = 0
    ) -> Record:
        """Waits until `count` matching deliveries are in the log, and lists them, newest first.

        Those that are there already count too. To wait for what you are about to trigger, first take the
        newest id from list_deliveries, and give it as `after`.
        """
        masker = AssistantMasker(self._workspace)
        page = MaskedSearch(self._workspace, masker, filter, stop_if_cancelled).wait(count, timeout, after)
        return {
            "timed_out": len(page.rows) < count,
            "deliveries": [self._listed(row, masker) for row in page.rows],
            "searched_back_to": page.searched_back_to,
            "receiver": running_receiver(self._workspace),
            "caveats": masker.caveats(),
        }

    def expect(
        self, expectations: _Expectations = None, filter: DocumentFilter = "", timeout: Timeout = 0
    ) -> Record:
        """Checks that documents had the expected events, in order and in time, and says how each that did
        not went wrong. With a timeout it waits for documents that are still under way. It saves nothing.
        """
        given = [
            convert_table(each, Expectation, Path(f"expectations[{place}]"))
            for place, each in enumerate(expectations or [])
        ]
        results = check_given_or_saved(self._workspace, given, filter, timeout, stop_if_cancelled)
        records = [
            {
                "name": each.expectation.name,
                "passed": each.passed,
                "summary": each.summary,
                "failures": msgspec.to_builtins(masked_failures(self._workspace, each, _FAILURES)),
            }
            for each in results
        ]
        return {"passed": all(each.passed for each in results), "expectations": records}

    def _listed(self, row: ListRow, masker: AssistantMasker) -> Record:
        if events := batch_record(self._workspace, row.delivery):
            events = with_masked_texts(events, masker.sentences(inspect(self._workspace, row.delivery.id)))
        return list_record(row) | events
