"""Keeps subscriptions from being left on a public URL that no longer leads anywhere."""

from functools import partial

from PySide6.QtCore import QObject

from hookscope.errors import HookscopeError
from hookscope.gui.jobs import Job
from hookscope.gui.subscriptions.public_url import PublicUrl
from hookscope.gui.subscriptions.repoint_dialogs import PauseOrDeleteDialog, RepointDialog
from hookscope.gui.subscriptions.secret_guard import SecretGuard
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import Slot
from hookscope.gui.window import MainWindow
from hookscope.i18n import _, ngettext
from hookscope.model.progress import Progress
from hookscope.model.public_url import PublicUrlPhase
from hookscope.usecases.subscriptions.repoint import (
    TunnelSubscription,
    active_on,
    on_stale_urls,
    paused_on,
    refresh_listings,
    resume_subscriptions,
)

_TOPIC, _PAUSED = "public", "paused"


class StaleUrlWatcher(QObject):
    def __init__(self, window: MainWindow, public: PublicUrl, guard: SecretGuard) -> None:
        super().__init__(window)
        self._window, self._session, self._public, self._guard = window, window.session, public, guard
        self._leaving = False
        self._check: Job | None = None
        public.changed.connect(self._on_public_url_changed)
        window.may_close.append(self._may_close)

    def confirm_stop(self, then: Slot) -> None:
        """Offers to pause or delete the subscriptions on a temporary URL, and then calls `then`."""
        workspace, urls = self._session.workspace, set(self._public.temporary_urls)

        def find(_progress: Progress) -> list[TunnelSubscription]:
            refresh_listings(workspace)
            return active_on(workspace, urls)

        def offer(affected: list[TunnelSubscription]) -> None:
            if affected:
                PauseOrDeleteDialog(self._window, self._guard, affected, then).open()
            else:
                then()

        if not urls:
            then()
            return
        # A log that cannot be read must not keep the window open.
        self._check = self._session.jobs.run(
            find, offer, failed=lambda _error: offer([]), label=_("Asking the vendor…")
        )

    def _may_close(self) -> bool:
        def leave() -> None:
            self._leaving = True
            self._window.close_again()

        # Whoever closes a second time does not want to wait for a vendor that is slow to answer.
        if self._leaving or (self._check and not self._check.finished) or not self._public.temporary_urls:
            return True
        self.confirm_stop(leave)
        return False

    def _on_public_url_changed(self) -> None:
        state, banners = self._public.state, self._window.banners
        banners.drop(_TOPIC)
        banners.drop(_PAUSED)
        if state.phase is PublicUrlPhase.DEAD:
            text = _("The tunnel is down, so no vendor can deliver. {reason}").format(reason=state.problem)
            banners.say(_TOPIC, text, Tone.BAD, [(_("Start it again"), self._restart)])
        elif state.phase is PublicUrlPhase.UNREACHABLE:
            text = _("{url} does not reach the receiver. {reason}").format(
                url=state.url, reason=state.problem
            )
            banners.say(_TOPIC, text, Tone.BAD, [(_("Check now"), self._public.check_now)])
        elif url := self._public.url:
            self._find_stale_subscriptions(url)

    def _restart(self) -> None:
        try:
            self._public.start(agent=self._public.state.agent, url=self._public.state.url)
        except HookscopeError as error:
            self._session.jobs.failed.emit(error)

    def _find_stale_subscriptions(self, url: str) -> None:
        workspace = self._session.workspace

        def find(_progress: Progress) -> tuple[list[TunnelSubscription], list[TunnelSubscription]]:
            refresh_listings(workspace)
            return on_stale_urls(workspace, url), paused_on(workspace, url)

        self._session.jobs.run(find, lambda found: self._show_banners(url, *found))

    def _show_banners(
        self, url: str, stale: list[TunnelSubscription], paused: list[TunnelSubscription]
    ) -> None:
        if self._public.url != url:
            return
        if stale:
            text = ngettext(
                "{count} subscription still points at an earlier public URL.",
                "{count} subscriptions still point at an earlier public URL.",
                len(stale),
            )
            self._offer(
                _TOPIC, text.format(count=len(stale)), _("Move…"), partial(self._offer_move, url, stale)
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

    def _resume(self, affected: list[TunnelSubscription]) -> None:
        self._session.jobs.run(
            lambda _progress: resume_subscriptions(self._session.workspace, affected),
            lambda _none: self._window.banners.drop(_PAUSED),
            label=_("Resuming"),
        )

    def _offer_move(self, url: str, affected: list[TunnelSubscription]) -> None:
        dialog = RepointDialog(self._window, self._guard, affected, url)
        dialog.accepted.connect(partial(self._window.banners.drop, _TOPIC))
        dialog.open()
