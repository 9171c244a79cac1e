"""The menu that adds, edits, deletes, opens and saves the log's expectations."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from hookscope.gui.session import Session
from hookscope.gui.timeline.expectation_dialog import ExpectationDialog
from hookscope.gui.widgets.controls import action
from hookscope.gui.widgets.dialogs import ask, choose_file_to_open, choose_file_to_save
from hookscope.i18n import _
from hookscope.text import shortened, visible
from hookscope.usecases.expectations.check import ExpectationResult
from hookscope.usecases.expectations.definition import Expectation, expectations_toml, read_expectations
from hookscope.usecases.expectations.junit import expectations_junit
from hookscope.usecases.expectations.saved import delete_expectation, save_expectations
from hookscope.usecases.files import save_file


class ExpectationMenu(QMenu):
    changed = Signal()

    def __init__(
        self, parent: QWidget, session: Session, results: Callable[[], list[ExpectationResult]]
    ) -> None:
        super().__init__(parent)
        self._pane, self._session, self._results = parent, session, results
        self.aboutToShow.connect(self._refill)

    def fill(self, menu: QMenu) -> None:
        results = self._results()
        menu.addAction(action(menu, _("New expectation…"), partial(self._edit, None), icon="add"))
        for result in results:
            name = visible(shortened(result.expectation.name, 40)).replace("&", "&&")
            menu.addSeparator()
            for text, slot, icon in (
                (_("Edit “{name}”…"), self._edit, "edit"),
                (_("Delete “{name}”…"), self._delete, "delete"),
            ):
                menu.addAction(
                    action(menu, text.format(name=name), partial(slot, result.expectation), icon=icon)
                )
        menu.addSeparator()
        menu.addAction(action(menu, _("Add from a file…"), self._open, icon="import"))
        if results:
            menu.addAction(action(menu, _("Save as a file…"), self._save, icon="export"))
            menu.addAction(
                action(menu, _("Save the results as JUnit XML…"), self._save_results, icon="export")
            )

    def _refill(self) -> None:
        self.clear()
        self.fill(self)

    def _edit(self, saved: Expectation | None) -> None:
        dialog = ExpectationDialog(
            self._pane, self._session, saved or Expectation(""), saved=saved is not None
        )
        dialog.accepted.connect(self.changed)
        dialog.open()

    def _delete(self, expectation: Expectation) -> None:
        title = _("Delete the expectation {name}?").format(name=expectation.name)
        work = partial(delete_expectation, self._session.workspace, expectation.name)
        ask(self._pane, title, _("No delivery is deleted."), _("Delete"), partial(self._change, work))

    def _open(self) -> None:
        def read(path: Path) -> None:
            self._session.jobs.run(lambda _progress: read_expectations(path), self._add, owner=self)

        choose_file_to_open(self._pane, read, "TOML (*.toml);;* (*)")

    def _add(self, new: list[Expectation]) -> None:
        add = partial(self._change, partial(save_expectations, self._session.workspace, new))
        old = {result.expectation.name: result.expectation for result in self._results()}
        if replaced := [each.name for each in new if old.get(each.name, each) != each]:
            title = _("Replace the expectations that have these names?")
            ask(self._pane, title, "\n".join(replaced[:10]), _("Replace"), add)
        else:
            add()

    def _save(self) -> None:
        content = expectations_toml(result.expectation for result in self._results()).encode()
        choose_file_to_save(self._pane, "expectations.toml", lambda path: self._session.save(path, content))

    def _save_results(self) -> None:
        session, results = self._session, self._results()

        def save(path: Path) -> None:
            session.write(
                path, lambda _progress: save_file(path, [expectations_junit(session.workspace, results)])
            )

        choose_file_to_save(self._pane, "expectations.xml", save)

    def _change(self, work: Callable[[], None]) -> None:
        self._session.jobs.run(lambda _progress: work(), lambda _none: self.changed.emit(), owner=self)
