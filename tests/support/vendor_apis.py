"""A vendor that answers as a test tells it to, and the samples on Notta's page."""

import json

from hookscope.usecases.sources.secrets import set_api_key

API_KEY = "ntt_cert_made-up-key"
NEW_SECRET = "nt_whsec_shown-only-once"
HOOK_URL = "https://tuapp.com/webhooks/notta"
"""Only ever named in a request to a stand-in. Nothing is sent to it."""
NOTTA_ID = "01957a91-0b50-7000-8000-0000000000aa"
NOTTA_SUBSCRIPTION = {
    "id": NOTTA_ID,
    "url": HOOK_URL,
    "events": ["dte.emitted", "dte.status_changed", "dte.rejected"],
    "sii_env": "cert",
    "active": True,
    "created_at": "2026-08-25T16:11:15.011Z",
    "disabled_at": None,
    "disabled_reason": None,
}


def reply(status, body=None, **headers):
    content = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body).encode()
    return status, content, {name.replace("_", "-"): value for name, value in headers.items()}


class Vendor:
    """Answers each method with what a test has put in `replies`: a reply, or a function that gives one."""

    def __init__(self, handler, workspace, add_source):
        self._handler, self._workspace, self._add_source = handler, workspace, add_source
        self.replies = {"GET": reply(200, {"webhooks": []})}
        self.url = handler.url
        handler.answer = self._answer

    def source(self, vendor="notta", key=API_KEY, **settings):
        source = self._add_source(vendor, api_url=self.url, **{"secret": None, **settings})
        set_api_key(self._workspace, source, key)
        return source

    def calls(self, method=None):
        return [each for each in self._handler.received if method in (None, each.method)]

    def _answer(self, request):
        answer = self.replies[request.method]
        return answer() if callable(answer) else answer
