"""Writing deliveries out. One is held at a time, however many there are."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.formats.export_item import ExportItem
from hookscope.formats.export_masker import ExportMasker
from hookscope.formats.names import Format
from hookscope.formats.registry import WRITERS
from hookscope.i18n import _, ngettext
from hookscope.masking.marker import MASK
from hookscope.model.progress import Progress, no_progress
from hookscope.model.provenance import Provenance, verification_settings
from hookscope.model.request import Arrival
from hookscope.model.wire import wire_text
from hookscope.store import send_attempts
from hookscope.text import format_count, format_size
from hookscope.usecases.deliveries.inspection import Inspection, inspect_each
from hookscope.usecases.diagnosis.causes import cause_title, explain
from hookscope.usecases.diagnosis.verdict_text import remarks, state_label
from hookscope.usecases.files import save_file
from hookscope.usecases.import_export.export_secrets import ExportSecrets
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.causes.search import MAX_THOROUGH_FAILURES

MAX_COPIED = 8 << 20


class Export:
    """Writes deliveries in one format, with secrets masked."""

    def __init__(self, workspace: Workspace, ids: Sequence[int], kind: Format, *, mask: bool = True) -> None:
        """Prepares the export. With `mask` off, credentials such as cookies stay in, but secrets never do."""
        self._workspace, self._ids, self._kind = workspace, ids, kind
        self._secrets = ExportSecrets(workspace)
        self._masker = ExportMasker(self._secrets.values, credentials=mask)
        self._cut = self._fruitless = 0
        self.count = 0

    def pieces(self, progress: Progress = no_progress) -> Iterator[bytes]:
        return WRITERS[self._kind].write(self.items(progress))

    def save(self, path: Path, progress: Progress = no_progress) -> None:
        log = self._workspace.log.path.resolve()
        if path.resolve().parent == log.parent and path.resolve().name.startswith(log.name):
            raise HookscopeError(_("{path} is Hookscope's own log. Choose another file.").format(path=path))
        save_file(path, self.pieces(progress))

    def text(self, progress: Progress = no_progress) -> str:
        """Returns the export as text for the clipboard, and raises if it is too large."""
        text = bytearray()
        for piece in self.pieces(progress):
            text += piece
            if len(text) > MAX_COPIED:
                problem = _("This is over {limit}, too much for the clipboard. Export it to a file.")
                raise HookscopeError(problem.format(limit=format_size(MAX_COPIED)))
        return text.decode()

    @property
    def changed_a_body(self) -> bool:
        return bool(self._masker.altered) and self._kind is not Format.CSV

    def caveats(self) -> list[str]:
        """Returns sentences on how the export differs from what arrived. Call it after writing."""
        caveats = []
        if masked := self._masker.masked:
            text = ngettext("{count} credential is masked.", "{count} credentials are masked.", masked)
            caveats.append(text.format(count=format_count(masked)))
        if unset := self._secrets.unset_variables:
            text = _("Part of this export could not be searched for the secret in {names}, which is not set.")
            caveats.append(text.format(names=", ".join(sorted(unset))))
        if self._kind is Format.CSV:
            return caveats
        if altered := self._masker.altered:
            text = _(
                "A credential in the body of {ids} is replaced by {mask}, so the signature no longer fits."
            )
            listed = ", ".join(f"#{each}" for each in altered[:5]) + "…" * (len(altered) > 5)
            caveats.append(text.format(ids=listed, mask=MASK))
        if self._cut:
            text = ngettext(
                "{count} body was too large, and only its start was kept.",
                "{count} bodies were too large, and only their starts were kept.",
                self._cut,
            )
            caveats.append(text.format(count=format_count(self._cut)))
        return caveats

    def items(self, progress: Progress) -> Iterator[ExportItem]:
        """Yields each delivery, masked."""

        def report(_done: int = 0, _total: int = 0) -> None:
            progress(self.count, len(self._ids))

        unmasked_headers: dict[str, set[bytes]] = {}
        for inspection in inspect_each(self._workspace, self._ids):
            report()
            item = ExportItem(inspection.delivery, _with_signed_origin(inspection), _provenance(inspection))
            if self._kind in (Format.CASE, Format.TICKET):
                item = self._with_findings(item, inspection, report)
            elif self._kind is Format.CSV and inspection.events:
                item = replace(item, events=inspection.events)
            self.count += 1
            self._cut += inspection.arrival.cut and not inspection.arrival.defect
            if (profile := inspection.profile) and profile.name not in unmasked_headers:
                unmasked_headers[profile.name] = signature_headers(profile)
            spared = unmasked_headers.get(inspection.delivery.vendor or "", ())
            yield self._masker(item, spared, [*self._secrets.found_in(item), *item.arrival.withheld.split()])

    def _with_findings(self, item: ExportItem, inspection: Inspection, progress: Progress) -> ExportItem:
        thorough = self._fruitless < MAX_THOROUGH_FAILURES
        explanation = explain(self._workspace, inspection, progress, thorough=thorough)
        self._fruitless += bool(explanation.ruled_out)
        findings = []
        if self._kind is Format.TICKET:
            findings = [
                (state_label(each.about) if each.about else "", each.text) for each in remarks(inspection)
            ]
            findings[1:1] = [(cause_title(cause), cause.message) for cause in explanation.causes]
        attempts = send_attempts.of_delivery(self._workspace.log, inspection.delivery.id)
        return replace(item, explanation=explanation, replies=attempts, findings=findings)


def _with_signed_origin(inspection: Inspection) -> Arrival:
    """Returns the arrival with the origin that its source's signed URL gives, where the path is the same."""
    arrival, url = inspection.arrival, inspection.signed_url
    origin = url.removesuffix(wire_text(arrival.request.target))
    return replace(arrival, origin=origin) if inspection.source.signed_url and origin != url else arrival


def _provenance(inspection: Inspection) -> Provenance:
    provenance = inspection.provenance or Provenance(source=verification_settings(inspection.source))
    return replace(provenance, secret_label=inspection.secret_label, test_key=inspection.test_key)


def signature_headers(profile: Profile) -> set[bytes]:
    """Returns the names of a vendor's signature headers, which are left unmasked.

    They prove nothing without the secret, and whoever opens the export needs them. A token is the secret.
    """
    signing = [scheme for scheme in profile.schemes if scheme.algorithm != "token"]
    names = (name for scheme in signing for spellings in scheme.all_headers for name in spellings)
    return {name.lower().encode() for name in names} - {b"authorization"}
