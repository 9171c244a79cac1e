"""Moving subscriptions to a new public URL, and silencing those whose URL is about to end."""

from collections.abc import Sequence

from PySide6.QtWidgets import QDialogButtonBox

from hookscope.errors import HookscopeError
from hookscope.gui.subscriptions.guard import SecretGuard
from hookscope.gui.widgets.controls import Slot, button
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.window import MainWindow
from hookscope.language import _
from hookscope.usecases.granting import HandOver
from hookscope.usecases.moving import Pointer, move, silence


class _PointersDialog(Dialog):
    """Does one thing to each subscription in turn. After a failure, its button takes up what is left."""

    def __init__(
        self,
        window: MainWindow,
        guard: SecretGuard,
        pointers: Sequence[Pointer],
        title: str,
        words: str,
        verb: str,
    ) -> None:
        super().__init__(window, title, words, verb, danger=not all(each.changeable for each in pointers))
        self._window, self._guard, self._left = window, guard, list(pointers)
        headings = [_("Source"), _("What happens"), _("Environment"), _("URL")]
        self._table: Table[Pointer] = Table(_("Subscriptions"), headings, self._cells)
        self._table.show_all(pointers)
        self._table.setFixedHeight(130)
        self.body.addWidget(self._table)
        self.setMinimumWidth(760)

    def fate_of(self, pointer: Pointer) -> str:
        raise NotImplementedError

    def act_on(self, pointer: Pointer, hand_over: HandOver) -> None:
        """Called off the window's thread."""
        raise NotImplementedError

    def finish(self) -> None:
        raise NotImplementedError

    def proceed(self) -> None:
        def work(hand_over: HandOver) -> None:
            while self._left:
                self.act_on(self._left[0], hand_over)
                del self._left[0]

        self.buttons.setEnabled(False)
        self._guard.run(work, lambda _none: self.finish(), self._fail)

    def reject(self) -> None:
        if self.buttons.isEnabled():
            super().reject()

    def _cells(self, pointer: Pointer) -> list[Cell | str]:
        one = pointer.subscription
        return [pointer.source.name, self.fate_of(pointer), one.environment or "", Cell(one.url, mono=True)]

    def _fail(self, error: HookscopeError) -> None:
        self.buttons.setEnabled(True)
        self._table.show_all(self._left)
        self.complain(error)


class MoveDialog(_PointersDialog):
    def __init__(self, window: MainWindow, guard: SecretGuard, pointers: Sequence[Pointer], url: str) -> None:
        words = _(
            "They will point at {url}. One that cannot be changed is registered again and the old one "
            "deleted, so your own handler will need its new secret."
        ).format(url=url)
        super().__init__(window, guard, pointers, _("Move the subscriptions?"), words, _("Move them"))
        self._url = url
        self._notes: list[str] = []

    def fate_of(self, pointer: Pointer) -> str:
        return _("Change the URL, and resume") if pointer.changeable else _("Register again")

    def act_on(self, pointer: Pointer, hand_over: HandOver) -> None:
        self._notes += move(self._window.session.workspace, pointer, self._url, hand_over)

    def finish(self) -> None:
        self.accept()
        self._window.session.tell(_("The subscriptions now point at {url}.").format(url=self._url))
        if self._notes:
            Dialog(self._window, _("The subscriptions have moved"), "\n".join(self._notes)).open()


class SilenceDialog(_PointersDialog):
    def __init__(
        self, window: MainWindow, guard: SecretGuard, pointers: Sequence[Pointer], then: Slot
    ) -> None:
        title = _("Subscriptions point at a temporary URL")
        if all(each.changeable for each in pointers):
            verb = _("Pause them")
            words = _("Their URL ends with the tunnel, and the vendors will go on trying it.")
        else:
            verb = _("Pause or delete them")
            words = _(
                "Their URL ends with the tunnel, and the vendors will go on trying it. After three failed "
                "deliveries Notta disables a subscription for good, and emails the account's owner. Deleting "
                "cannot be undone."
            )
        super().__init__(window, guard, pointers, title, words, verb)
        self._then = then
        self.buttons.addButton(button(_("Leave them"), self.finish), QDialogButtonBox.ButtonRole.ActionRole)

    def fate_of(self, pointer: Pointer) -> str:
        return _("Pause") if pointer.changeable else _("Delete, as it cannot be paused")

    def act_on(self, pointer: Pointer, hand_over: HandOver) -> None:
        silence(self._window.session.workspace, pointer)

    def finish(self) -> None:
        self.accept()
        self._then()
