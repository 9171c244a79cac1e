"""The JSON records that the command line prints and the MCP server returns. Scripts rely on their keys."""

import base64

import msgspec

from hookscope.model.cause import Explanation
from hookscope.model.message import Headers
from hookscope.model.send_attempt import SendAttempt
from hookscope.model.wire import wire_text
from hookscope.text import rfc3339
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.diagnosis.handler_search import Diagnosis
from hookscope.usecases.diagnosis.signature_steps import SignatureStep
from hookscope.usecases.diagnosis.verdict_text import Remark
from hookscope.usecases.import_export.copy_report import restored_changes
from hookscope.usecases.replay.responses import SendHistory, SendResult

Record = dict[str, object]


def delivery_record(
    inspection: Inspection,
    remarks: list[Remark],
    steps: list[SignatureStep],
    explanation: Explanation,
    history: SendHistory,
) -> Record:
    """Returns a delivery as `show` gives it."""
    request = inspection.arrival.request
    return {
        **inspection.delivery.summary(),
        **_headers_and_body(request.headers, request.body),
        "remarks": [remark.text for remark in remarks],
        "signature_steps": [msgspec.structs.asdict(step) for step in steps],
        "causes": [cause.summary() for cause in explanation.causes],
        "ruled_out": explanation.ruled_out,
        "untried": explanation.untried,
        "restored": [each._asdict() for each in restored_changes(inspection)],
        "forward": history.forward,
        "forwards": [{"destination": each.destination, "state": each.state} for each in history.forwards],
        "replies": list(map(reply_record, history.replies)),
    }


def reply_record(attempt: SendAttempt) -> Record:
    """Returns a handler's reply to a forward or a replay."""
    response = attempt.response
    return {
        "manner": attempt.mode,
        "resigned": attempt.resigning,
        "sent_at": rfc3339(attempt.sent_at),
        "url": attempt.url,
        "status": response.status,
        "error": response.error,
        "seconds": round(response.seconds, 4),
        **_headers_and_body(response.headers, response.body),
    }


def replay_record(sent: SendResult) -> Record:
    """Returns one send as `replay` gives it."""
    return {"id": sent.delivery.id, **reply_record(sent.reply), "signed_with": sent.signed_with}


def diagnosis_record(delivery_id: int, diagnosis: Diagnosis) -> Record:
    """Returns a diagnosis as `diagnose` gives it."""
    return {
        "id": delivery_id,
        "url": diagnosis.decisive.url,
        "outcome": diagnosis.outcome,
        "summary": diagnosis.summary,
        "causes": [cause.summary() for cause in diagnosis.causes],
        "untried": diagnosis.untried,
        "status": diagnosis.exchanges[0].response.status,
        "requests": len(diagnosis.exchanges),
    }


def _headers_and_body(headers: Headers, body: bytes) -> Record:
    return {
        "headers": [[wire_text(part) for part in pair] for pair in headers],
        "body_base64": base64.b64encode(body).decode(),
    }
