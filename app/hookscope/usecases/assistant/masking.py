"""Masks all that an assistant is told, as an export is masked."""

import base64
import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from hookscope.formats.export_item import ExportItem
from hookscope.formats.export_masker import ExportMasker
from hookscope.i18n import _
from hookscope.masking.masker import Masker
from hookscope.masking.secret_search import WHOLE_WORD_BELOW
from hookscope.model.provenance import Provenance
from hookscope.model.send_attempt import SendAttempt
from hookscope.model.wire import wire_bytes
from hookscope.store import sources as source_store
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.import_export.export import signature_headers
from hookscope.usecases.import_export.export_secrets import ExportSecrets
from hookscope.usecases.workspace import Workspace

_CUT_WORD = re.compile(r'(?<![^\s"…])[^\s"…]++(?=…)')


class AssistantMasker:
    """Masks the results of one call. It holds the secrets as they were when it was made."""

    def __init__(self, workspace: Workspace) -> None:
        self._secrets = ExportSecrets(workspace)
        self._values = [form for each in self._secrets.values for form in _forms_of(each)]
        self._export = ExportMasker(self._values)
        live = (each for each in source_store.all_secrets(workspace.log) if each.retired_at is None)
        self._unreadable = [key.secret for key in workspace.vault.keys(live, 0) if key.value is None]

    @property
    def hides_replies(self) -> bool:
        """Whether handlers' replies are left out, since they could quote a secret that cannot be read."""
        return bool(self._unreadable)

    def caveats(self) -> list[str]:
        """Returns a sentence if anything could not be searched for a secret."""
        text = _(
            "A secret of {sources} cannot be read by this process, so what handlers replied is left out. "
            "`hookscope secret list` says why. Requests were searched for it only as they arrived."
        )
        names = ", ".join(sorted({each.source for each in self._unreadable}))
        return [text.format(sources=names)] if names else []

    def delivery(self, inspection: Inspection, replies: Sequence[SendAttempt] = ()) -> ExportItem:
        """Returns a delivery, its request and these replies to it, masked."""
        item = ExportItem(inspection.delivery, inspection.arrival, Provenance())
        if self.hides_replies:
            replies = [
                replace(each, response=replace(each.response, headers=(), body=b"")) for each in replies
            ]
        spared = signature_headers(inspection.profile) if inspection.profile else ()
        return self._export(replace(item, replies=replies), spared, self._found_in(inspection))

    def sentences(self, about: Inspection | None = None) -> Callable[[str], str]:
        """Returns a function that masks a sentence, also where it repeats a credential of this delivery."""
        if about is None:
            masker = Masker(self._values)
        else:
            masker, request = Masker([*self._values, *self._found_in(about)]), about.arrival.request
            masker.headers(request.headers)
            masker.data(request.target)
            masker.data(request.decoded_body() or request.body)
        # A word that was cut short could be the start of a secret, which no search would find.
        return lambda text: _CUT_WORD.sub("", masker.text(text))

    def _found_in(self, inspection: Inspection) -> list[str]:
        """Returns the secrets that a request held on arrival, and the markers that stand for its tokens."""
        item = ExportItem(inspection.delivery, inspection.arrival, Provenance())
        return [*self._secrets.found_in(item), *inspection.arrival.withheld.split()]


def _forms_of(secret: str) -> list[str]:
    """Returns a secret as a handler may quote it: whole, in base64, or without "Bearer " or "user:"."""
    encoded = base64.b64encode(wire_bytes(secret)).decode().rstrip("=")
    parts = encoded, secret.partition(" ")[2], secret.partition(":")[2]
    return [secret, *(each for each in parts if len(each) >= WHOLE_WORD_BELOW)]
