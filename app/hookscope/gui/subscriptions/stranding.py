"""Keeps subscriptions from being left on a public URL that no longer leads anywhere."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from hookscope.errors import HookscopeError
from hookscope.gui.subscriptions.guard import SecretGuard
from hookscope.gui.subscriptions.public_url import PublicUrl
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import Slot
from hookscope.gui.window import MainWindow
from hookscope.language import _, ngettext
from hookscope.model.reach import Phase

if TYPE_CHECKING:
    from hookscope.usecases.moving import Pointer

_TOPIC, _PAUSED = "public", "paused"


class Stranding(QObject):
    def __init__(self, window: MainWindow, public: PublicUrl, guard: SecretGuard) -> None:
        super().__init__(window)
        self._window, self._session, self._public, self._guard = window, window.session, public, guard
        self._leaving = False
        public.changed.connect(self._on_reach)
        window.may_close.append(self._may_close)

    def before_losing(self, then: Slot) -> None:
        """Offers to pause or delete what points at a temporary URL. `then` goes on without it."""
        if not self._offer_silence(then):
            then()

    def _offer_silence(self, then: Slot) -> bool:
        """False if there was nothing to ask about."""
        if not self._public.temporary_urls:
            return False
        from hookscope.gui.subscriptions.moving_dialogs import SilenceDialog
        from hookscope.usecases.moving import relying_on

        try:
            pointers = relying_on(self._session.workspace, self._public.temporary_urls)
        except HookscopeError:  # A log that cannot be read must not keep the window open.
            return False
        if pointers:
            SilenceDialog(self._window, self._guard, pointers, then).open()
        return bool(pointers)

    def _may_close(self) -> bool:
        def leave() -> None:
            self._leaving = True
            self._window.close()

        return self._leaving or not self._offer_silence(leave)

    def _on_reach(self) -> None:
        reach, banners = self._public.reach, self._window.banners
        banners.drop(_TOPIC)
        banners.drop(_PAUSED)
        if reach.phase is Phase.DEAD:
            text = _("The tunnel is down, so no vendor can deliver. {reason}").format(reason=reach.problem)
            banners.say(_TOPIC, text, Tone.BAD, [(_("Start it again"), self._restart)])
        elif reach.phase is Phase.UNREACHABLE:
            text = _("{url} does not reach the receiver. {reason}").format(
                url=reach.url, reason=reach.problem
            )
            banners.say(_TOPIC, text, Tone.BAD, [(_("Check now"), self._public.check_now)])
        elif url := self._public.url:
            self._look_for_strays(url)

    def _restart(self) -> None:
        try:
            self._public.start(agent=self._public.reach.agent, url=self._public.reach.url)
        except HookscopeError as error:
            self._session.jobs.failed.emit(error)

    def _look_for_strays(self, url: str) -> None:
        from hookscope.usecases.moving import left_behind, paused_on

        workspace = self._session.workspace
        self._session.jobs.run(
            lambda _progress: (left_behind(workspace, url), paused_on(workspace, url)),
            lambda found: self._mention(url, *found),
        )

    def _mention(self, url: str, behind: list["Pointer"], paused: list["Pointer"]) -> None:
        if self._public.url != url:
            return
        if behind:
            text = ngettext(
                "{count} subscription still points at an earlier public URL.",
                "{count} subscriptions still point at an earlier public URL.",
                len(behind),
            )
            self._offer(
                _TOPIC, text.format(count=len(behind)), _("Move…"), partial(self._offer_move, url, behind)
            )
        if paused:
            text = ngettext(
                "{count} subscription on this public URL is paused.",
                "{count} subscriptions on this public URL are paused.",
                len(paused),
            )
            self._offer(_PAUSED, text.format(count=len(paused)), _("Resume"), partial(self._resume, paused))

    def _offer(self, topic: str, text: str, verb: str, act: Slot) -> None:
        dismiss = _("Dismiss"), partial(self._window.banners.drop, topic)
        self._window.banners.say(topic, text, Tone.WARNING, [(verb, act), dismiss])

    def _resume(self, pointers: list["Pointer"]) -> None:
        from hookscope.usecases.moving import resume

        self._session.jobs.run(
            lambda _progress: resume(self._session.workspace, pointers),
            lambda _none: self._window.banners.drop(_PAUSED),
            label=_("Resuming"),
        )

    def _offer_move(self, url: str, pointers: list["Pointer"]) -> None:
        from hookscope.gui.subscriptions.moving_dialogs import MoveDialog

        dialog = MoveDialog(self._window, self._guard, pointers, url)
        dialog.accepted.connect(partial(self._window.banners.drop, _TOPIC))
        dialog.open()
