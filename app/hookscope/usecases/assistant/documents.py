"""Timelines and expectations for an assistant, masked as the sign-off report is."""

from collections.abc import Sequence

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.masking.names import is_credential
from hookscope.model.document import DocumentSort
from hookscope.model.progress import Progress
from hookscope.usecases.assistant.filters import checked_plain_filter
from hookscope.usecases.expectations.check import ExpectationResult, Failure, check_expectations, failures
from hookscope.usecases.expectations.definition import Expectation, steps_of, validate
from hookscope.usecases.expectations.saved import saved_expectations
from hookscope.usecases.report.masking import ReportMasker
from hookscope.usecases.timeline.board import Totals, documents_matching
from hookscope.usecases.timeline.documents import Document, read_documents
from hookscope.usecases.workspace import Workspace


def masked_documents(
    workspace: Workspace, text: str, sort: DocumentSort, limit: int, progress: Progress
) -> tuple[Totals, list[Document]]:
    """Returns the totals of the documents that match a filter, and the first of them."""
    matching, masker = (
        documents_matching(workspace, checked_plain_filter(text), progress),
        ReportMasker(workspace),
    )
    found = read_documents(workspace, matching.keys(sort, limit=limit), progress)
    return matching.totals(), [masker.document(each, ())[0] for each in found]


def check_given_or_saved(
    workspace: Workspace, given: Sequence[Expectation], text: str, timeout: float, progress: Progress
) -> list[ExpectationResult]:
    """Checks an assistant's expectations or, if it gives none, those that are saved in the log."""
    for expectation in given:
        validate(expectation)
        checked_plain_filter(expectation.documents)
    if not (expectations := given or saved_expectations(workspace)):
        raise HookscopeError(_("No expectation is saved in this log. Give one."))
    for field in (key for each in expectations for step in steps_of(each) for key, _value in step.where):
        if any(map(is_credential, field.split("."))):  # Pass or fail would confirm a guess.
            raise HookscopeError(_("{field} is masked, so it cannot be checked here.").format(field=field))
    return check_expectations(workspace, expectations, checked_plain_filter(text), timeout, progress)


def masked_failures(workspace: Workspace, result: ExpectationResult, limit: int) -> list[Failure]:
    """Returns the failures of the newest documents, and any failure of the count."""
    keys, masker = sorted([*result.failed, *result.under_way])[-limit:], ReportMasker(workspace)
    documents = {(each.source, each.id): each for each in read_documents(workspace, keys)}
    failed, under_way = (
        {key: reasons[key] for key in keys if key in reasons} for reasons in (result.failed, result.under_way)
    )
    masked = []
    for failure in failures(workspace, replace(result, failed=failed, under_way=under_way)):
        if failure.document_id is None:
            masked.append(failure)
        elif document := documents.get((failure.source or "", failure.document_id)):
            document, [message] = masker.document(document, [failure.message])
            masked.append(
                replace(failure, document_id=document.id, name=document.timeline.name, message=message)
            )
    return masked
