"""Applies the masker to every part of a delivery that is about to be exported."""

from collections.abc import Collection
from typing import TypeVar

from msgspec.structs import replace

from hookscope.formats.export_item import ExportItem
from hookscope.masking.marker import marked_as_masked
from hookscope.masking.masker import Masker
from hookscope.masking.secret_search import SecretSearch
from hookscope.masking.structures import joined_texts, with_each_text
from hookscope.model.message import without_headers
from hookscope.model.request import Request
from hookscope.model.response import Response
from hookscope.text import visible

M = TypeVar("M", Request, Response)


class ExportMasker:
    """Masks the items of an export: secrets always, and other credentials unless `credentials` is false."""

    def __init__(self, secrets: Collection[str], *, credentials: bool = True) -> None:
        self._secrets, self._search, self._credentials = secrets, SecretSearch(secrets), credentials
        self.masked = 0
        """How many credentials were masked."""
        self.altered: list[int] = []
        """The deliveries whose body was changed."""

    def __call__(
        self, item: ExportItem, signature_headers: Collection[bytes] = (), found: Collection[str] = ()
    ) -> ExportItem:
        """Returns the item masked. `found` are the secrets that its request was seen to hold on arrival."""
        search = SecretSearch([*self._secrets, *found]) if found else self._search
        masker = Masker(search, credentials=self._credentials)
        masked = _masked_item(item, masker, signature_headers)
        self.masked += masker.count
        if masker.count:  # Any part may repeat a credential that only a later part names.
            masked = _masked_item(masked, masker, signature_headers)
        arrival, request = masked.arrival, masked.arrival.request
        if request.body != item.arrival.request.body:
            self.altered.append(item.delivery.id)
            if request.header(b"content-length") is not None:
                request = request.with_header(b"Content-Length", b"%d" % len(request.body))
            arrival = replace(arrival, request=marked_as_masked(request), lossy=True)
        return replace(
            masked, arrival=arrival, delivery=replace(masked.delivery, target=visible(request.target))
        )


def _masked_item(item: ExportItem, masker: Masker, signature_headers: Collection[bytes]) -> ExportItem:
    request = _masked_message(item.arrival.request, masker, signature_headers)
    request = replace(request, target=masker.data(request.target))
    replies = [
        replace(each, url=masker.text(each.url), response=_masked_message(each.response, masker))
        for each in item.replies
    ]
    delivery = replace(item.delivery, target="", note=masker.text(item.delivery.note))
    item = replace(item, delivery=delivery, arrival=replace(item.arrival, request=request), replies=replies)
    texts = joined_texts(item, spared=Request)  # Few hold a secret, and one search tells.
    return item if masker.known(texts) == texts else with_each_text(item, masker.known, spared=Request)


def _masked_message(message: M, masker: Masker, spared: Collection[bytes] = ()) -> M:
    headers, content = masker.headers(message.headers, spared), message.decoded_body() or message.body
    if (masked := masker.data(content)) == content:
        return replace(message, headers=headers)
    if content is not message.body:
        headers = without_headers(headers, {b"content-encoding"})
    return replace(message, headers=headers, body=masked)
