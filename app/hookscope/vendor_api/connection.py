"""Making one call to a vendor's API, and keeping a masked record of it."""

import json
import re
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from urllib.parse import quote, urljoin

from hookscope.errors import HookscopeError
from hookscope.http_client.client import call_api
from hookscope.http_client.urls import checked_api_url
from hookscope.i18n import _
from hookscope.masking.masker import Masker
from hookscope.model.clock import now_ms
from hookscope.model.request import Request
from hookscope.model.response import Response, SendFailure
from hookscope.model.subscription import ApiCall
from hookscope.vendor_api import parsing
from hookscope.vendor_api.call_text import MASK, reply_text, request_text
from hookscope.vendor_api.errors import ApiError, ApiUnreachable, api_error, retry_after
from hookscope.vendors.api import Api

_MAX_WAIT = 3
_HEADERS = {"Accept": "application/json", "Accept-Encoding": "identity", "User-Agent": "Hookscope"}


class ApiConnection:
    """Makes authenticated calls to one vendor's API, and records each with its credentials masked."""

    def __init__(
        self,
        api: Api,
        vendor: str,
        origin: str,
        key: str,
        record: Callable[[ApiCall], object],
        secrets: Iterable[str] = (),
    ) -> None:
        """`secrets` are masked, as the key is, wherever a reply repeats them."""
        if not (key.isascii() and key.isprintable()):
            raise HookscopeError(_("The API key holds a character that no header can carry. Copy it again."))
        self.api, self.vendor, self._origin = api, vendor, checked_api_url(origin)
        self._key, self._record, self._masker = key, record, Masker([key, *secrets], mask=MASK)

    def call(
        self,
        call: str,
        body: Mapping[str, object] | None = None,
        *,
        idempotency_key: str | None = None,
        brings_secret: bool = False,
        **path_values: str,
    ) -> Response:
        """Makes a call and returns its 2xx response, or raises `ApiError`.

        A call that is safe to repeat waits out a short 429.
        """
        method, path = call.split(" ")
        for name, value in path_values.items():
            if not value.strip(". "):  # It would name the collection, or what lies above it.
                raise HookscopeError(_("“{id}” is not an id.").format(id=value))
            path = path.replace(f"{{{name}}}", quote(value, safe="", errors="replace"))
        headers = {**_HEADERS, self.api.auth_header: self.api.auth_prefix + self._key}
        if body is not None:
            headers["Content-Type"] = "application/json"
        if idempotency_key and self.api.idempotency_header:
            headers[self.api.idempotency_header] = idempotency_key
        pairs = tuple((name.encode(), value.encode()) for name, value in headers.items())
        request = Request(method, b"/", pairs, b"" if body is None else json.dumps(body).encode())

        response = self._send(request, path, brings_secret)
        wait = retry_after(response.headers) if response.status == 429 else None
        if wait is not None and wait <= _MAX_WAIT and (method == "GET" or idempotency_key):
            time.sleep(wait)
            response = self._send(request, path, brings_secret)
        if response.status is None:
            unsent = response.failure in (SendFailure.UNREACHABLE, SendFailure.INVALID)
            raise (ApiUnreachable if unsent else ApiError)(self._masker.text(response.error or ""))
        if not response.ok:
            raise api_error(
                self.api, self.vendor, response.status, response.headers, response.body, self._masker
            )
        return response

    def call_for(self, link: str, call: str) -> str | None:
        """Returns the call that reads a link in the reply to `call`, unless it leads off that call's path.

        The API key goes with it, so a reply may choose only the query.
        """
        path = call.split(" ")[1].partition("?")[0]
        with suppress(ValueError):
            address, _mark, query = urljoin(self._origin + path, link).partition("?")
            if address == self._origin + path and re.fullmatch(r"[!-~]+", query):
                return f"GET {path}?{query}"
        return None

    def _send(self, request: Request, path: str, brings_secret: bool) -> Response:
        started, url = now_ms(), self._origin + path
        response = call_api(request, url, self.api.timeout)
        only = parsing.harmless_keys(self.api) if brings_secret and (response.status or 0) < 400 else None
        sent, reply = request_text(self._masker, request, url), reply_text(self._masker, response, only)
        self._record(ApiCall(started, request.method, url, sent, response.seconds, response.status, reply))
        return response
