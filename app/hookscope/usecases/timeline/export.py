"""The list of documents for other programs: as JSON records, or as CSV."""

from collections.abc import Iterable, Iterator

from hookscope.formats.csv_table import table_row
from hookscope.model.document import Problem
from hookscope.model.send_attempt import ForwardState
from hookscope.text import rfc3339
from hookscope.usecases.timeline.documents import Document
from hookscope.usecases.timeline.wording import sequence_text

_COLUMNS = (
    *("name", "document_id", "source", "state", "outcome", "verified", "problems", "events", "sequence"),
    *("deliveries", "took_seconds", "first_received_at", "last_received_at", "failed_expectations"),
)


def document_record(document: Document) -> dict[str, object]:
    """Returns a document as `timeline --json` prints it. Scripts rely on these keys."""
    timeline, took = document.timeline, document.took
    return {
        "source": document.source,
        "document_id": document.id,
        "name": timeline.name,
        "state": document.state.value,
        "outcome": document.outcome,
        "verified": timeline.verified,
        "took_seconds": None if took is None else took / 1000,
        "problems": _problem_codes(document),
        "failed_at_handler": sorted(
            number for number, sent in document.sent_on.items() if sent.forward is ForwardState.FAILED
        ),
        "events": [
            {
                "event_id": each.id,
                "event_type": each.type,
                "order": each.order_text,
                "deliveries": [attempt.delivery.id for attempt in each.attempts],
            }
            for each in timeline.events
        ],
        "absent": [
            {"event_type": each.event_type, "certainty": each.certainty} for each in timeline.absences
        ],
    }


def documents_csv(documents: Iterable[Document]) -> Iterator[bytes]:
    """Yields a heading and a line for each document. No cell can act as a formula."""
    yield table_row(_COLUMNS)
    for document in documents:
        cells = document_record(document) | {
            "verified": int(document.timeline.verified),
            "problems": " ".join(_problem_codes(document)),
            "events": len(document.timeline.events),
            "sequence": sequence_text(document).replace("→", ">") if document.timeline.events else "",
            "deliveries": document.total,
            "first_received_at": rfc3339(document.first_at),
            "last_received_at": rfc3339(document.last_at),
            "failed_expectations": " ".join(each.sentence for each in document.unmet),
        }
        yield table_row(cells[name] for name in _COLUMNS)


def _problem_codes(document: Document) -> list[str]:
    return [problem.value for problem in Problem if problem in document.problems]
