"""Files as other tools write them, and importing them in a test."""

import base64
import json
from pathlib import Path

from hookscope.formats import detect
from hookscope.usecases.import_export.import_file import import_requests
from hookscope.usecases.import_export.import_verify import VerifyWith
from tests.support.empty_log import start_with_empty_log
from tests.support.traffic import signature_headers, wire

SIGNED_AT = 1_787_674_294
CAPTURED_AT = "2026-08-25T16:11:35Z"
PASTES = Path(__file__).parent.parent / "formats" / "pastes"
"""Model-written imitations of what customers send. expected.json names each one's outcome."""
PASTE_OUTCOMES = json.loads((PASTES / "expected.json").read_text())


def signed(body, vendor="notta", **signing):
    return [("Content-Type", "application/json"), *signature_headers(vendor, body, at=SIGNED_AT, **signing)]


def pretty(body):
    return json.dumps(json.loads(body), indent=2).encode()


def as_curl(body, headers):
    options = "".join(f"  -H '{name}: {value}' \\\n" for name, value in headers).encode()
    quoted = body.replace(b"'", b"'\\''")
    return b"curl 'https://shop.example/hook' \\\n%s  --data-raw '%s'\n" % (options, quoted)


def as_raw(body, headers):
    return wire("/hook", body, headers)


def har_entry(body, headers, time=CAPTURED_AT, status=204, **request):
    request = {
        "method": "POST",
        "url": "https://shop.example/hook",
        "headers": [{"name": name, "value": value} for name, value in headers],
        "postData": {"mimeType": "application/json", "text": body.decode()},
        **request,
    }
    return {"startedDateTime": time, "request": request, "response": {"status": status}}


def har_of(*entries):
    return json.dumps({"log": {"version": "1.2", "entries": entries}}, indent=1).encode()


def as_har(body, headers):
    return har_of(har_entry(body, headers))


def ngrok_item(message, time=CAPTURED_AT, response=None):
    return {"start": time, "request": {"raw": base64.b64encode(message).decode()}, "response": response}


def as_ngrok(body, headers):
    return json.dumps({"uri": "/api/requests/http", "requests": [ngrok_item(as_raw(body, headers))]}).encode()


def site_item(body, headers, time="2026-08-25 16:11:35"):
    listed = {name.lower(): [value] for name, value in [*headers, ("Content-Length", str(len(body)))]}
    url = "https://webhook.site/hook"
    return {"method": "POST", "url": url, "content": body.decode(), "headers": listed, "created_at": time}


def as_webhook_site(body, headers):
    return json.dumps({"data": [site_item(body, headers)], "total": 1}).encode()


WRITERS = [as_curl, as_raw, as_har, as_ngrok, as_webhook_site]


def only(data):
    [capture] = detect.read(data.encode() if isinstance(data, str) else data).captures
    return capture


def bring_in(workspace, data, name="ticket", **check):
    start_with_empty_log(workspace.folders)
    return import_requests(workspace, detect.read(data), name, VerifyWith(**check))


def has_outcome(outcome, verdict, causes, text):
    return {
        "verified": verdict == "verified",
        "authentic": verdict == "verified" or bool(causes),
        "inconclusive": verdict == "inconclusive" and "Ask for" in text,
        "refused": verdict != "verified",
    }[outcome]
