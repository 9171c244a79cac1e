"""Asks which deliveries to export, and in what format."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from hookscope.formats.names import Format
from hookscope.formats.registry import WRITERS, format_label
from hookscope.gui.import_export.progress_dialog import ProgressDialog
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import check_box, combo_box, paragraph, set_options
from hookscope.gui.widgets.dialogs import choose_file_to_save
from hookscope.gui.window import MainWindow
from hookscope.i18n import N_, _, ngettext
from hookscope.model.progress import Progress
from hookscope.model.source import IMPORT_PREFIX
from hookscope.text import format_count
from hookscope.usecases.deliveries.query import Query, find_deliveries
from hookscope.usecases.fixtures.export import FIXTURE_LABELS, FixtureExport, FixtureFormat
from hookscope.usecases.import_export.export import Export

_SELECTED, _MATCHING = "selected", "matching"
_PURPOSES: dict[str, str] = {
    Format.CASE: N_(
        "For a colleague, who sees the same verdicts, causes, replies and notes without the secret."
    ),
    Format.HAR: N_("For proxies, browsers' tools and API clients."),
    Format.CURL: N_("Shell commands that send the same bytes again."),
    Format.POWERSHELL: N_("PowerShell commands that send the same body again."),
    Format.HTTP: N_("The requests as they were on the wire, one after another."),
    Format.JSONL: N_("For scripts: one object on each line, with headers and body."),
    Format.CSV: N_("For a spreadsheet: one row for each delivery, without headers or body."),
    Format.TICKET: N_("For a ticket: the verdict, the cause and the request, to be read."),
    **dict.fromkeys(
        (FixtureFormat.PYTEST, FixtureFormat.NODE_TEST),
        N_("A folder with the bodies, and a test that signs them and posts them to a handler."),
    ),
    FixtureFormat.JSON_SCHEMA: N_("A folder with a schema for each event type, inferred from these bodies."),
}


class ExportDialog(ProgressDialog):
    def __init__(self, window: MainWindow, selected: Sequence[int]) -> None:
        super().__init__(window, _("Export"), verb=_("Export…"))
        self._window, self._session = window, window.session
        self._ids: dict[str, Sequence[int]] = {}
        self._scope = combo_box(_("Deliveries"))
        last = str(self._session.layout.value("export_format", Format.CASE.value))
        formats = [(each.value, format_label(each)) for each in WRITERS]
        formats += [(each.value, _(label)) for each, label in FIXTURE_LABELS.items()]
        self._format = combo_box(_("Format"), formats, last)
        self._purpose = paragraph(tone=Tone.MUTED)
        self._purpose.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self._mask = check_box(_("Mask passwords, tokens and cookies, in bodies too"), True)
        self.add_row(_("Deliveries"), self._scope)
        self.add_row(_("Format"), self._format)
        self.add_row("", self._purpose)
        self.add_row("", self._mask, _("Signing secrets and API keys are never exported."))
        self._format.currentIndexChanged.connect(self._on_format)
        self._on_format()
        self._add_scope(_SELECTED, selected)
        # Repeats that the list folds away belong to the story, so the filter is run again without folding.
        query = Query(window.deliveries.model.query.text)
        work = partial(find_deliveries, self._session.workspace, query)
        self._session.jobs.run(work, partial(self._add_scope, _MATCHING), failed=self.show_error, owner=self)

    def submit(self) -> None:
        chosen, ids = self._format.currentData(), self._ids[self._scope.currentData()]
        group = (self._window.sidebar.entry.source or _("deliveries")).removeprefix(IMPORT_PREFIX)
        name = _("delivery-{id}").format(id=ids[0]) if len(ids) == 1 else group
        self._session.layout.setValue("export_format", chosen)
        if chosen in FIXTURE_LABELS:
            choose_file_to_save(
                self, f"{name}-{chosen}".replace(".", "-"), partial(self._save, FixtureFormat(chosen), ids)
            )
            return
        kind = Format(chosen)
        kinds = f"{format_label(kind)} (*{WRITERS[kind].suffix})"
        choose_file_to_save(self, name + WRITERS[kind].suffix, partial(self._save, kind, ids), kinds)

    def _save(self, kind: Format | FixtureFormat, ids: Sequence[int], path: Path) -> None:
        window, mask = self._window, self._mask.isChecked()

        def save(progress: Progress) -> Export | FixtureExport:
            workspace = window.session.workspace
            export = (
                Export(workspace, sorted(ids), kind, mask=mask)
                if isinstance(kind, Format)
                else FixtureExport(workspace, sorted(ids), kind, mask=mask)
            )
            export.save(path, progress)
            return export

        def saved(export: Export | FixtureExport) -> None:
            text = ngettext(
                "Exported {count} delivery to {file}.", "Exported {count} deliveries to {file}.", export.count
            )
            report(window, text.format(count=format_count(export.count), file=path.name), export)

        self.run_and_close(self._session.jobs, save, saved)

    def _add_scope(self, scope: str, ids: Sequence[int]) -> None:
        if ids:
            self._ids[scope] = ids
        elif scope == _MATCHING and not self._ids:
            self.problem.say(_("There are no deliveries to export."), Tone.WARNING)
        set_options(self._scope, [(each, _scope_text(each, len(held))) for each, held in self._ids.items()])
        self.submit_button.setEnabled(bool(self._ids))

    def _on_format(self) -> None:
        self._purpose.setText(_(_PURPOSES[self._format.currentData()]))


def _scope_text(scope: str, count: int) -> str:
    if scope == _SELECTED:
        text = ngettext("The {count} that is selected", "The {count} that are selected", count)
    else:
        text = ngettext("The {count} that matches the filter", "All {count} that match the filter", count)
    return text.format(count=format_count(count))


def copy_as(window: MainWindow, kind: Format, ids: Sequence[int]) -> None:
    """Copies deliveries to the clipboard in an export format."""
    session = window.session

    def write(progress: Progress) -> tuple[str, Export]:
        export = Export(session.workspace, ids, kind)
        return export.text(progress), export

    def copy(written: tuple[str, Export]) -> None:
        session.copy(written[0])
        report(window, _("Copied."), written[1])

    session.jobs.run(write, copy, label=_("Copying"))


def report(window: MainWindow, done: str, export: Export | FixtureExport) -> None:
    """Tells the user that an export is done, with its caveats."""
    said = " ".join([done, *export.caveats()])
    if export.changed_a_body:  # This must not pass unseen, as a word in the status bar may.
        dismiss = (_("Dismiss"), partial(window.banners.drop, "export"))
        window.banners.say("export", said, Tone.WARNING, [dismiss])
    else:
        window.session.show_status(said)
