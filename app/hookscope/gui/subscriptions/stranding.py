"""Keeps subscriptions from being left on a public URL that no longer leads anywhere."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QDialogButtonBox

from hookscope.errors import HookscopeError
from hookscope.gui.subscriptions.guard import SecretGuard
from hookscope.gui.subscriptions.public_url import PublicUrl
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import Slot, button
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.window import MainWindow
from hookscope.language import _, ngettext
from hookscope.model.reach import Phase

if TYPE_CHECKING:
    from hookscope.usecases.granting import HandOver
    from hookscope.usecases.moving import Pointer

_TOPIC = "public"


class Stranding(QObject):
    def __init__(self, window: MainWindow, public: PublicUrl, guard: SecretGuard) -> None:
        super().__init__(window)
        self._window, self._session, self._public, self._guard = window, window.session, public, guard
        self._leaving = False
        public.changed.connect(self._on_reach)
        window.may_close.append(self._may_close)

    def before_losing(self, then: Slot) -> None:
        """Offers to pause or delete what points at a temporary URL. `then` goes on without it."""
        if pointers := self._relying():
            self._offer_silence(pointers, then)
        else:
            then()

    def _relying(self) -> list["Pointer"]:
        if not self._public.temporary_urls:
            return []
        from hookscope.usecases.moving import relying_on

        try:
            return relying_on(self._session.workspace, self._public.temporary_urls)
        except HookscopeError:  # A log that cannot be read must not keep the window open.
            return []

    def _may_close(self) -> bool:
        def leave() -> None:
            self._leaving = True
            self._window.close()

        pointers = [] if self._leaving else self._relying()
        if pointers:
            self._offer_silence(pointers, leave)
        return not pointers

    def _on_reach(self) -> None:
        reach, banners = self._public.reach, self._window.banners
        banners.drop(_TOPIC)
        if reach.phase is Phase.DEAD:
            text = _("The tunnel is down, so no vendor can deliver. {reason}").format(reason=reach.problem)
            banners.say(_TOPIC, text, Tone.BAD, [(_("Start it again"), self._restart)])
        elif reach.phase is Phase.UNREACHABLE:
            text = _("{url} does not reach the receiver. {reason}").format(
                url=reach.url, reason=reach.problem
            )
            banners.say(_TOPIC, text, Tone.BAD, [(_("Check now"), self._public.check_now)])
        elif url := self._public.url:
            from hookscope.usecases.moving import left_behind

            self._session.jobs.run(
                lambda _progress: left_behind(self._session.workspace, url), partial(self._mention, url)
            )

    def _restart(self) -> None:
        try:
            self._public.start(agent=self._public.reach.agent, url=self._public.reach.url)
        except HookscopeError as error:
            self._session.jobs.failed.emit(error)

    def _mention(self, url: str, pointers: list["Pointer"]) -> None:
        if pointers and self._public.url == url:
            text = ngettext(
                "{count} subscription still points at an earlier public URL.",
                "{count} subscriptions still point at an earlier public URL.",
                len(pointers),
            )
            offers = [
                (_("Move…"), partial(self._offer_move, url, pointers)),
                (_("Dismiss"), partial(self._window.banners.drop, _TOPIC)),
            ]
            self._window.banners.say(_TOPIC, text.format(count=len(pointers)), Tone.WARNING, offers)

    def _offer_move(self, url: str, pointers: list["Pointer"]) -> None:
        from hookscope.usecases.moving import move

        def moved(notes: Sequence[str]) -> None:
            self._window.banners.drop(_TOPIC)
            self._session.tell(_("The subscriptions now point at {url}.").format(url=url))
            if notes:
                Dialog(self._window, _("The subscriptions have moved"), "\n".join(notes)).open()

        words = _(
            "They will point at {url}. One that cannot be changed is registered again and the old one "
            "deleted, so your own handler will need its new secret."
        )
        _PointersDialog(
            self._window,
            self._guard,
            (_("Move the subscriptions?"), words.format(url=url), _("Move them")),
            (_("Change the URL, and resume"), _("Register again")),
            pointers,
            lambda pointer, hand_over: move(self._session.workspace, pointer, url, hand_over),
            moved,
        ).open()

    def _offer_silence(self, pointers: list["Pointer"], then: Slot) -> None:
        from hookscope.usecases.moving import silence

        def quieten(pointer: "Pointer", _hand_over: "HandOver") -> Sequence[str]:
            silence(self._session.workspace, pointer)
            return ()

        def leave_them() -> None:
            dialog.accept()
            then()

        words = _(
            "Their URL ends with the tunnel, and the vendors will go on trying it. After three failed "
            "deliveries Notta disables a subscription for good, and emails the account's owner. Deleting "
            "cannot be undone."
        )
        dialog = _PointersDialog(
            self._window,
            self._guard,
            (_("Subscriptions point at a temporary URL"), words, _("Pause or delete them")),
            (_("Pause"), _("Delete, as it cannot be paused")),
            pointers,
            quieten,
            lambda _notes: then(),
        )
        dialog.buttons.addButton(button(_("Leave them"), leave_them), QDialogButtonBox.ButtonRole.ActionRole)
        dialog.open()


class _PointersDialog(Dialog):
    """Does one thing to each subscription in turn. After a failure, its button takes up what is left."""

    def __init__(
        self,
        window: MainWindow,
        guard: SecretGuard,
        texts: tuple[str, str, str],
        deeds: tuple[str, str],
        pointers: list["Pointer"],
        act: Callable[["Pointer", "HandOver"], Sequence[str]],
        then: Callable[[Sequence[str]], object],
    ) -> None:
        """`deeds` names what is done to one that can be changed, and to one that cannot."""
        super().__init__(window, *texts, danger=not all(each.changeable for each in pointers))
        self._guard, self._left, self._act, self._then = guard, list(pointers), act, then
        self._notes: list[str] = []
        self._table: Table[Pointer] = Table(
            _("Subscriptions"),
            [_("Source"), _("What happens"), _("Environment"), _("URL")],
            lambda each: [
                each.source.name,
                deeds[not each.changeable],
                each.subscription.environment or "",
                Cell(each.subscription.url, mono=True),
            ],
        )
        self._table.show_all(pointers)
        self._table.setFixedHeight(130)
        self.body.addWidget(self._table)
        self.setMinimumWidth(760)

    def proceed(self) -> None:
        def work(hand_over: "HandOver") -> None:
            while self._left:
                self._notes += self._act(self._left[0], hand_over)
                del self._left[0]

        self.buttons.setEnabled(False)
        self._guard.run(work, self._finish, self._fail)

    def reject(self) -> None:
        if self.buttons.isEnabled():
            super().reject()

    def _finish(self, _none: None) -> None:
        self.accept()
        self._then(self._notes)

    def _fail(self, error: HookscopeError) -> None:
        self.buttons.setEnabled(True)
        self._table.show_all(self._left)
        self.complain(error)
