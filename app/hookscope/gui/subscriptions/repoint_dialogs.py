"""The dialogs that move subscriptions to a new public URL, or pause or delete them before a URL ends."""

from collections.abc import Sequence

from PySide6.QtWidgets import QDialogButtonBox

from hookscope.errors import HookscopeError
from hookscope.gui.subscriptions.secret_guard import SecretGuard
from hookscope.gui.widgets.controls import Slot, button
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.usecases.subscriptions.create_rotate import ShowUnsaved
from hookscope.usecases.subscriptions.repoint import (
    TunnelSubscription,
    move_consequences,
    pause_or_delete,
    repoint,
)


class _BulkChangeDialog(Dialog):
    """Applies one change to each subscription in turn. After a failure, its button retries the rest."""

    def __init__(
        self,
        window: MainWindow,
        guard: SecretGuard,
        affected: Sequence[TunnelSubscription],
        title: str,
        words: str,
        verb: str,
    ) -> None:
        super().__init__(window, title, words, verb, danger=not all(each.changeable for each in affected))
        self._window, self._guard, self._remaining = window, guard, list(affected)
        headings = [_("Source"), _("What happens"), _("Environment"), _("URL")]
        self._table: Table[TunnelSubscription] = Table(_("Subscriptions"), headings, self._cells)
        self._table.show_all(affected)
        self._table.setFixedHeight(130)
        self.body.addWidget(self._table)
        self.setMinimumWidth(760)

    def describe_change(self, subscribed: TunnelSubscription) -> str:
        raise NotImplementedError

    def act_on(self, subscribed: TunnelSubscription, show_unsaved: ShowUnsaved) -> None:
        """Applies the change to one subscription. It runs off the window's thread."""
        raise NotImplementedError

    def finish(self) -> None:
        raise NotImplementedError

    def submit(self) -> None:
        def work(show_unsaved: ShowUnsaved) -> None:
            while self._remaining:
                self.act_on(self._remaining[0], show_unsaved)
                del self._remaining[0]

        self.buttons.setEnabled(False)
        self._guard.run(work, lambda _none: self.finish(), self._fail)

    def reject(self) -> None:
        if self.buttons.isEnabled():
            super().reject()

    def _cells(self, subscribed: TunnelSubscription) -> list[Cell | str]:
        one = subscribed.subscription
        return [
            subscribed.source.name,
            self.describe_change(subscribed),
            one.environment or "",
            Cell(one.url, mono=True),
        ]

    def _fail(self, error: HookscopeError) -> None:
        self.buttons.setEnabled(True)
        self._table.show_all(self._remaining)
        self.show_error(error)


class RepointDialog(_BulkChangeDialog):
    def __init__(
        self, window: MainWindow, guard: SecretGuard, affected: Sequence[TunnelSubscription], url: str
    ) -> None:
        words = move_consequences(url)
        super().__init__(window, guard, affected, _("Move the subscriptions?"), words, _("Move them"))
        self._url = url
        self._notes: list[str] = []

    def describe_change(self, subscribed: TunnelSubscription) -> str:
        return subscribed.move_label

    def act_on(self, subscribed: TunnelSubscription, show_unsaved: ShowUnsaved) -> None:
        self._notes += repoint(self._window.session.workspace, subscribed, self._url, show_unsaved)

    def finish(self) -> None:
        self.accept()
        self._window.session.show_status(_("The subscriptions now point at {url}.").format(url=self._url))
        if self._notes:
            Dialog(self._window, _("The subscriptions have moved"), "\n".join(self._notes)).open()


class PauseOrDeleteDialog(_BulkChangeDialog):
    def __init__(
        self, window: MainWindow, guard: SecretGuard, affected: Sequence[TunnelSubscription], then: Slot
    ) -> None:
        title = _("Subscriptions point at a temporary URL")
        if all(each.changeable for each in affected):
            verb = _("Pause them")
            words = _("Their URL stops working with the tunnel, but the vendors will go on trying it.")
        else:
            verb = _("Pause or delete them")
            words = _(
                "Their URL stops working with the tunnel, but the vendors will go on trying it. After three "
                "failed deliveries Notta disables a subscription for good, and emails the account's owner. "
                "Deleting cannot be undone."
            )
        super().__init__(window, guard, affected, title, words, verb)
        self._then = then
        self.buttons.addButton(button(_("Leave them"), self.finish), QDialogButtonBox.ButtonRole.ActionRole)

    def describe_change(self, subscribed: TunnelSubscription) -> str:
        return _("Pause") if subscribed.changeable else _("Delete, as it cannot be paused")

    def act_on(self, subscribed: TunnelSubscription, show_unsaved: ShowUnsaved) -> None:
        pause_or_delete(self._window.session.workspace, subscribed)

    def finish(self) -> None:
        self.accept()
        self._then()
