"""Deliveries written by hand from the vendors' pages, with none of Hookscope's own signing."""

import hmac
import http.client
import json
import socket
import time
from typing import NamedTuple

SECRET = "nt_whsec_made-up-for-tests"


class Reply(NamedTuple):
    status: int
    body: bytes


def notta_body(event="evt_1", kind="dte.emitted", document="doc-1", at="2026-08-25T16:11:34Z", **data):
    data = {"dte_id": document, "sii_status": "sending", "sii_env": "cert", "observed_at": at, **data}
    return json.dumps({"id": event, "type": kind, "data": data}, separators=(",", ":")).encode()


def apifact_body(
    event="e1", kind="document.accepted", document="doc-1", at="2026-08-19T15:04:05.000Z", **more
):
    body = {"schemaVersion": "1.0", "eventId": event, "eventType": kind, "occurredAt": at}
    return json.dumps({**body, "data": {"documentId": document}, **more}).encode()


def cufy_body(event="e1", version=1, document="doc-1", **more):
    body = {
        "event_id": event,
        "type": "document.validated",
        "document_id": document,
        "resource_version": version,
    }
    return json.dumps({**body, "company_id": "acme", "environment": "test", **more}).encode()


def signature_headers(vendor, body, secret=SECRET, at=None, key_id="k1"):
    at = int(time.time()) if at is None else at
    prefix = f"apifact:webhook:v1\0{at}\0" if vendor == "apifact" else f"{at}."
    digest = hmac.digest(secret.encode(), prefix.encode() + body, "sha256").hex()
    return {
        "notta": [("Notta-Signature", f"t={at},v1={digest}")],
        "apifact": [("Apifact-Signature", f"t={at},v1={digest}"), ("Apifact-Timestamp", str(at))],
        "cufy": [
            ("X-Cufy-Timestamp", str(at)),
            ("X-Cufy-Signature", f"v1={digest}"),
            ("X-Cufy-Key-Id", key_id),
        ],
    }[vendor]


def wire(target, body=b"", headers=(), method="POST", length=True):
    lines = [f"{method} {target} HTTP/1.1", "Host: test", *(f"{name}: {value}" for name, value in headers)]
    lines += [f"Content-Length: {len(body)}"] * length
    return "\r\n".join([*lines, "", ""]).encode("latin-1") + body


def read_reply(connection):
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return Reply(response.status, response.read())


class Client:
    """Sends to a loopback port."""

    def __init__(self, port):
        self.port = port

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=20)

    def raw(self, data):
        with self.connect() as connection:
            connection.sendall(data)
            return read_reply(connection)

    def post(self, target, body=b"", headers=(), method="POST"):
        return self.raw(wire(target, body, headers, method)).status

    def deliver(self, body, vendor="notta", target=None, headers=(), **signing):
        return self.post(
            target or f"/{vendor}", body, [*signature_headers(vendor, body, **signing), *headers]
        )


def eventually(condition, seconds=15):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never came true."
        time.sleep(0.01)
    return value
