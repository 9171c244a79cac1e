"""Masks what the report takes from deliveries and expectations."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from hookscope.formats.export_item import ExportItem
from hookscope.masking.marker import MASK
from hookscope.masking.masker import Masker
from hookscope.masking.names import is_credential
from hookscope.masking.secret_search import SecretSearch
from hookscope.masking.structures import with_each_text
from hookscope.model.provenance import Provenance
from hookscope.store import deliveries
from hookscope.usecases.import_export.export_secrets import ExportSecrets
from hookscope.usecases.timeline.documents import Document
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.toml_table import TomlTable

_FIELD_VALUE = re.compile(r'([^\s(]+) = ("(?:[^"\\…]|\\[^…])*+\\?["…]?|[^\s,)]+)')
_FILTER_VALUE = re.compile(r'((?:body|header)\.[^\s:]+):("(?:[^"\\]|\\.)*"|\S+)', re.IGNORECASE)


class ReportMasker:
    """Masks the log's secrets, and whatever is or looks like a credential."""

    def __init__(self, workspace: Workspace) -> None:
        self._log, self._secrets = workspace.log, ExportSecrets(workspace)
        self._search = SecretSearch(self._secrets.values)

    def sentence(self, text: str) -> str:
        """Masks a filter, a step of an expectation, or a message that names no document."""
        return _masked_sentence(Masker(self._search), text)

    def document(self, document: Document, messages: Iterable[str]) -> tuple[Document, list[str]]:
        """Masks a document and the messages about it, also where they repeat a credential of its requests."""
        timeline = document.timeline
        ids = [each.delivery.id for event in timeline.events for each in event.attempts]
        ids += [each.id for each in timeline.strays]
        found = [
            secret
            for delivery, arrival in deliveries.with_arrivals(self._log, ids)
            for secret in self._secrets.found_in(
                ExportItem(replace(delivery, note=""), arrival, Provenance())
            )
        ]
        masker = Masker([*self._secrets.values, *found] if found else self._search)
        for _delivery, arrival in deliveries.with_arrivals(self._log, ids):
            masker.headers(arrival.request.headers)
            masker.data(arrival.request.target)
            masker.data(arrival.request.decoded_body() or b"")
        masked = with_each_text(document, masker.data, spared=TomlTable)
        return masked, [_masked_sentence(masker, each) for each in messages]


def _masked_sentence(masker: Masker, text: str) -> str:
    def hidden(match: re.Match[str]) -> str:
        """A value that was cut short could be the start of a secret, which no search would find."""
        name, value = match.groups()
        kept = match[0].removesuffix(value)
        if is_credential(name.rpartition(".")[2]):
            return kept + MASK
        return kept + "…" if value.endswith("…") else match[0]

    return masker.text(_FILTER_VALUE.sub(hidden, _FIELD_VALUE.sub(hidden, text)))
