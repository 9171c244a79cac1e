"""Turns a logged delivery into the request that a destination gets, and sends it."""

import re
from urllib.parse import quote, unquote

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.http_client.client import SendWithHost
from hookscope.http_client.urls import URL_CHARACTERS, checked_url, default_timeout, same_endpoint
from hookscope.i18n import _
from hookscope.masking.tokens import has_marker
from hookscope.model.clock import now_ms
from hookscope.model.destination import Destination
from hookscope.model.message import Headers, without_headers
from hookscope.model.request import Request
from hookscope.model.response import Response, SendFailure
from hookscope.model.send_attempt import FORWARD_HEADER, Resigning, SendAttempt, SendMode
from hookscope.model.target import split_target
from hookscope.model.verdict import Verdict
from hookscope.store import forwards, search
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.forwarding.credentials import extra_headers, own_key
from hookscope.usecases.forwarding.destinations import all_destinations
from hookscope.usecases.replay.addressing import send_url
from hookscope.usecases.replay.resign import (
    Signer,
    as_it_was_signed,
    has_expired,
    is_bound_to_url,
    resigned,
    signing_key,
)
from hookscope.usecases.replay.signing_target import signing_target
from hookscope.usecases.sources.key_pairs import is_test_key
from hookscope.usecases.sources.manage import source_named
from hookscope.usecases.sources.tokens import TokenUnavailable, with_tokens
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.signing.hidden_tokens import without_echo

_AWAY_STATUSES = (429, 502, 503, 504)
_AWAY_FAILURES = (SendFailure.UNREACHABLE, SendFailure.CLOSED_EARLY)


def is_away(response: Response) -> bool:
    """Returns whether a response says that the handler is not there just now, and not that it refuses."""
    return response.status in _AWAY_STATUSES or response.failure in _AWAY_FAILURES


def timeout_of(destination: Destination) -> float:
    return destination.timeout or default_timeout(destination.url)


def url_for(destination: Destination, request: Request) -> str | None:
    """Returns where a request goes, or None if its path would lead out from under the destination's.

    No signature covers the path, so whoever sends a delivery again can choose it.
    """
    below = (
        quote(split_target(request.target)[1].partition(b"?")[0], URL_CHARACTERS)
        if destination.keep_path
        else ""
    )
    if not below:
        return destination.url
    if ".." in re.split(r"[/\\;]", unquote(below)):
        return None
    parts = checked_url(destination.url)
    return parts._replace(path=parts.path.rstrip("/") + below).geturl()


def destination_at(workspace: Workspace, source: str, url: str) -> Destination | None:
    """Returns the source's destination that this URL leads to, if any."""
    own = all_destinations(workspace, source)
    exact = (each for each in own if same_endpoint(each.url, url))
    below = (each for each in own if each.keep_path and same_endpoint(each.url, url, or_below=True))
    return next(exact, None) or next(below, None)


def with_extra_headers(request: Request, headers: Headers) -> Request:
    """Returns the request with a destination's headers in place of its own. An empty one only removes."""
    if not headers:
        return request
    kept = without_headers(request.headers, [name.lower() for name, _value in headers])
    return replace(request, headers=kept + tuple(pair for pair in headers if pair[1]))


class ForwardSender:
    """Sends deliveries to one destination, as its settings stand. Make a new one when they change.

    Making one raises `HookscopeError` if a secret of the destination cannot be read.
    """

    def __init__(self, workspace: Workspace, destination: Destination) -> None:
        self._workspace, self._destination = workspace, destination
        self._source = source_named(workspace, destination.source)
        self._key, self._headers = own_key(workspace, destination), extra_headers(workspace, destination)
        self._host = Request("", b"", self._headers, b"").header(b"host") or None
        self._mark = forwards.mark(workspace.log).encode()

    def send(
        self, send: SendWithHost, delivery_id: int, verdict: Verdict, request: Request, newest_id: int = 0
    ) -> SendAttempt:
        """Forwards one delivery. It raises `HookscopeError` if that needs a signature and cannot get one.

        A URL may lead back to Hookscope through a tunnel or another name, so a header marks each forward.
        `newest_id` is the log's newest id, if the caller has just read it.
        """
        log, destination, sent_at = self._workspace.log, self._destination, now_ms()
        if (url := url_for(destination, request)) is None:
            problem = _("Its path leads out from under the destination's URL, so it was not sent.")
            return self._unsent(sent_at, problem)
        profile, resigning = self._workspace.vendors.get(self._source.vendor), None
        if verdict is Verdict.VERIFIED and self._source.vendor:
            request, resigning = self._signed(delivery_id, request, url)
        try:
            request = with_extra_headers(self._with_tokens(delivery_id, request), self._headers)
        except TokenUnavailable as error:
            if not error.for_good:
                raise
            return self._unsent(sent_at, str(error))
        mark = b"%d.%d.%s" % (delivery_id, destination.id, self._mark)
        newest = newest_id or search.newest_id(log)
        marked = replace(request, headers=(*request.headers, (FORWARD_HEADER, mark)))
        response = send(marked, send_url(url, request) if resigning else url, host=self._host)
        response = without_echo(profile, request, response)
        if echo := forwards.first_with_header(log, b" " + mark, newest):
            problem = _(
                "It came back as #{id}: the forwarding URL leads to Hookscope itself, not to a handler."
            )
            response = Response(None, seconds=response.seconds, error=problem.format(id=echo))
        return SendAttempt(SendMode.FORWARDED, sent_at, url, response, destination.id, resigning)

    def _unsent(self, sent_at: int, problem: str) -> SendAttempt:
        refusal = Response(None, error=problem, failure=SendFailure.INVALID)
        return SendAttempt(SendMode.FORWARDED, sent_at, self._destination.url, refusal, self._destination.id)

    def _with_tokens(self, delivery_id: int, request: Request) -> Request:
        parts = (request.target, request.body, *(value for _name, value in request.headers))
        if not any(map(has_marker, parts)):  # Most have none, and are spared a reading.
            return request
        return with_tokens(self._workspace, inspect(self._workspace, delivery_id).arrival, request)

    def _signed(self, delivery_id: int, request: Request, url: str) -> tuple[Request, Resigning | None]:
        """Signs a verified delivery afresh if the destination could not verify it as it is."""
        workspace, key = self._workspace, self._key
        profile = workspace.vendors.require(self._source.vendor)
        if key:
            why = Resigning.DESTINATION_SECRET
            if profile.alternatives:
                profile = as_it_was_signed(workspace, inspect(workspace, delivery_id), profile, key)
        elif has_expired(profile, request):
            why = Resigning.EXPIRED
        elif is_bound_to_url(profile, request):
            why = Resigning.OTHER_URL
        else:
            return request, None
        if key is None:
            inspection = inspect(workspace, delivery_id)
            matched = inspection.matched
            # The handler holds the vendor's public key, and only the vendor can sign for that.
            if profile.signature.uses_public_key and not (matched and is_test_key(workspace, matched)):
                return request, None
            try:
                profile, key = signing_key(workspace, inspection, Signer())
            except HookscopeError as error:
                problem = _("The signature of #{id} has expired, and it cannot be signed afresh. {reason}")
                if why is Resigning.OTHER_URL:
                    problem = _("#{id} was signed for another URL, and cannot be signed afresh. {reason}")
                raise HookscopeError(problem.format(id=delivery_id, reason=error)) from error
        return resigned(profile, request, key, signing_target(workspace, self._source, url, self._host)), why


def came_back(request: Request, mark: bytes) -> bool:
    """Returns whether a request is one of this log's own forwards."""
    return mark in (request.header(FORWARD_HEADER.lower()) or b"")
