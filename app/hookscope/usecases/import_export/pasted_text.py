"""Keeping the text that an import was read from, without the secrets that customers paste beside it."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from hookscope.masking.marker import MASK
from hookscope.masking.secret_search import SecretSearch
from hookscope.model.restoration import Paste, Reading
from hookscope.store import pastes
from hookscope.usecases.import_export.signed_reading import ImportedRequest
from hookscope.usecases.workspace import Workspace

_NAMED_SECRET = re.compile(
    rb"""(?i)(secreto?(?:[_ ]?key)?\b(?: is| es)?[\s"'`:=>\]]{1,8}+|(?=whsec_))"""
    rb"""(?=[\w+/=-]{0,80}?[0-9_])[\w+/=-]{8,}+"""
)


def paste_to_keep(
    text: bytes, readings: Sequence[Reading], imported: ImportedRequest, secrets: SecretSearch
) -> Paste | None:
    """Returns what to store beside a request, or None if the request is all that its text held."""
    several = readings[1:] or imported.lookalikes
    if not (imported.restored or several or (text and (readings or imported.arrival.lossy))):
        return None

    def masked(data: bytes) -> bytes:
        data = secrets.replace(data, MASK.encode())
        lowered = data.lower()
        return (
            _NAMED_SECRET.sub(rb"\1" + MASK.encode(), data)
            if b"secret" in lowered or b"whsec_" in lowered
            else data
        )

    others = [each for each in readings[1:] if masked(each.body) == each.body]
    versions = tuple(
        tuple(replace(each, body=masked(each.body)) for each in body) for body in imported.lookalikes
    )
    return Paste(masked(text or imported.readings[0].body), (*readings[:1], *others), versions)


def pasted_text(workspace: Workspace, delivery_id: int) -> bytes | None:
    """Returns the text that a delivery was read from, if it was kept."""
    paste = pastes.of_delivery(workspace.log, delivery_id)
    return paste.text if paste else None
