"""Writing deliveries out. One is held at a time, however many there are."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.formats import curl_writer, har, raw_http, records, spreadsheet, ticket
from hookscope.formats.exhibit import Exhibit
from hookscope.formats.kinds import Format
from hookscope.formats.masking import MASK, Masker
from hookscope.language import _, ngettext
from hookscope.model.progress import Progress, unwatched
from hookscope.model.provenance import Provenance, expectations
from hookscope.store import replies, settings
from hookscope.text import byte_size, counted
from hookscope.usecases import explaining
from hookscope.usecases.files import save_file
from hookscope.usecases.inspecting import Inspection, inspect_each
from hookscope.usecases.remarks import name_of, remarks
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.profile import Profile

MOST_COPIED = 8 << 20
MOST_FRUITLESS = 50
"""After so many thorough searches that proved nothing, the rest are quick."""

_WRITERS: dict[Format, Callable[[Iterable[Exhibit]], Iterator[bytes]]] = {
    Format.CASE: records.write_case,
    Format.HAR: har.write,
    Format.CURL: curl_writer.write,
    Format.HTTP: raw_http.write,
    Format.JSONL: records.write_lines,
    Format.CSV: spreadsheet.write,
    Format.TICKET: ticket.write,
}


class Export:
    def __init__(self, workspace: Workspace, ids: Sequence[int], kind: Format, *, mask: bool = True) -> None:
        """Without `mask`, credentials such as cookies stay in. Secrets never do."""
        self._workspace, self._ids, self._kind = workspace, ids, kind
        held = workspace.vault.keys(settings.secrets(workspace.log))
        secrets = [*(key.value for key in held if key.value), *workspace.vault.memory.values()]
        self._masker = Masker(secrets, credentials=mask)
        self._cut = self._fruitless = 0
        self.count = 0

    def pieces(self, progress: Progress = unwatched) -> Iterator[bytes]:
        return _WRITERS[self._kind](self._exhibits(progress))

    def save(self, path: Path, progress: Progress = unwatched) -> None:
        log = self._workspace.log.path.resolve()
        if path.resolve().parent == log.parent and path.resolve().name.startswith(log.name):
            raise HookscopeError(_("{path} is Hookscope's own log. Choose another file.").format(path=path))
        save_file(path, self.pieces(progress))

    def text(self, progress: Progress = unwatched) -> str:
        """For the clipboard, in a format that is always text."""
        text = bytearray()
        for piece in self.pieces(progress):
            text += piece
            if len(text) > MOST_COPIED:
                problem = _("This is over {limit}, too much for the clipboard. Export it to a file.")
                raise HookscopeError(problem.format(limit=byte_size(MOST_COPIED)))
        return text.decode()

    @property
    def changed_a_body(self) -> bool:
        return bool(self._masker.altered) and self._kind is not Format.CSV

    def caveats(self) -> list[str]:
        """Once it is written: how it differs from what arrived."""
        said = []
        if masked := self._masker.masked:
            text = ngettext("{count} credential is masked.", "{count} credentials are masked.", masked)
            said.append(text.format(count=counted(masked)))
        if self._kind is Format.CSV:
            return said
        if altered := self._masker.altered:
            text = _("A secret in the body of {ids} is replaced by {mask}, so the signature no longer fits.")
            listed = ", ".join(f"#{each}" for each in altered[:5]) + "…" * (len(altered) > 5)
            said.append(text.format(ids=listed, mask=MASK.decode()))
        if self._cut:
            text = ngettext(
                "{count} body was too large, and only its start was kept.",
                "{count} bodies were too large, and only their starts were kept.",
                self._cut,
            )
            said.append(text.format(count=counted(self._cut)))
        return said

    def _exhibits(self, progress: Progress) -> Iterator[Exhibit]:
        def report(_done: int = 0, _total: int = 0) -> None:
            progress(self.count, len(self._ids))

        spared = {name: _signature_headers(each) for name, each in self._workspace.vendors.profiles.items()}
        for inspection in inspect_each(self._workspace, self._ids):
            report()
            exhibit = Exhibit(inspection.delivery, inspection.arrival, _provenance(inspection))
            if self._kind in (Format.CASE, Format.TICKET):
                exhibit = self._with_findings(exhibit, inspection, report)
            self.count += 1
            self._cut += inspection.arrival.cut
            yield self._masker(exhibit, spared.get(inspection.delivery.vendor or "", ()))

    def _with_findings(self, exhibit: Exhibit, inspection: Inspection, progress: Progress) -> Exhibit:
        thorough = self._fruitless < MOST_FRUITLESS
        explanation = explaining.explain(self._workspace, inspection, progress, thorough=thorough)
        self._fruitless += bool(explanation.ruled_out)
        findings = []
        if self._kind is Format.TICKET:
            findings = [
                (name_of(each.about) if each.about else "", each.text) for each in remarks(inspection)
            ]
            findings[1:1] = [(explaining.title_of(cause), cause.message) for cause in explanation.causes]
        answers = replies.of_delivery(self._workspace.log, inspection.delivery.id)
        return replace(exhibit, explanation=explanation, replies=answers, findings=findings)


def _provenance(inspection: Inspection) -> Provenance:
    provenance = inspection.provenance or Provenance(source=expectations(inspection.source))
    return replace(provenance, secret_label=inspection.secret_label)


def _signature_headers(profile: Profile) -> set[bytes]:
    """They prove nothing without the secret, and whoever opens the export needs them."""
    names = (name for spellings in profile.signature.all_headers for name in spellings)
    return {name.lower().encode() for name in names} - {b"authorization"}
