"""The receiver's public URL, and its place in the top bar."""

from PySide6.QtCore import QObject, Signal

from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import ElidedLabel, IconWidget, action, tool, tooltip
from hookscope.gui.widgets.layout import panel, row
from hookscope.gui.window import MainWindow
from hookscope.i18n import N_, _
from hookscope.model.public_url import PublicUrlPhase, PublicUrlState, TunnelTimings
from hookscope.text import visible
from hookscope.usecases.receiver.public_url import PublicUrlMonitor, starting_state

_APPEARANCES = {
    PublicUrlPhase.OFF: ("globe", Tone.MUTED, N_("Not public")),
    PublicUrlPhase.STARTING: ("clock", Tone.MUTED, N_("Starting {agent}…")),
    PublicUrlPhase.PROVING: ("clock", Tone.WARNING, N_("Checking {url}…")),
    PublicUrlPhase.READY: ("globe", Tone.GOOD, N_("Public: {url}")),
    PublicUrlPhase.UNCONFIRMED: ("warning", Tone.WARNING, N_("Unconfirmed: {url}")),
    PublicUrlPhase.UNREACHABLE: ("warning", Tone.BAD, N_("Unreachable: {url}")),
    PublicUrlPhase.DEAD: ("bad", Tone.BAD, N_("The tunnel is down")),
}


def appearance_of(state: PublicUrlState) -> tuple[str, Tone, str]:
    icon, tone, words = _APPEARANCES[state.phase]
    return icon, tone, visible(_(words).format(agent=state.agent, url=state.url))


class PublicUrl(QObject):
    """Starts and stops the public URL's monitor, and signals each change of state."""

    changed = Signal()

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._session = window.session
        self._monitor: PublicUrlMonitor | None = None
        self.timings = TunnelTimings()
        self.state = PublicUrlState(PublicUrlPhase.OFF)
        self.temporary_urls: set[str] = set()
        """Every URL of this run that will not outlast it."""
        self._session.receiver_changed.connect(self.check_now)
        window.on_close.append(lambda: self._monitor.stop() if self._monitor else None)

    @property
    def url(self) -> str | None:
        """Returns the public URL if it is proved to reach this receiver or cannot be checked from here."""
        return self.state.url if self.state.usable else None

    def start(self, *, agent: str | None = None, url: str | None = None) -> None:
        """Starts a tunnel with `agent`, or checks the user's own `url`.

        Raises `HookscopeError` if the URL is invalid or the receiver is not running.
        """
        session, local_url = self._session, self._session.require_url()
        first = starting_state(agent, url)

        def report(state: PublicUrlState) -> None:
            session.jobs.post(lambda: self._set_state(state) if self._monitor is monitor else None)

        monitor = self._monitor = PublicUrlMonitor(
            session.workspace, first, local_url, report, self.timings, self._monitor
        )
        self._set_state(first)

    def check_now(self) -> None:
        if self._monitor:
            self._monitor.check_now()

    def stop(self) -> None:
        monitor, self._monitor = self._monitor, None
        if monitor:
            self._session.jobs.run(lambda _progress: monitor.stop())
            self._set_state(PublicUrlState(PublicUrlPhase.OFF))

    def _set_state(self, state: PublicUrlState) -> None:
        self.state = state
        if state.url and state.temporary:
            self.temporary_urls.add(state.url)
        self.changed.emit()


def show_in_top_bar(window: MainWindow, public: PublicUrl) -> None:
    light, words = IconWidget("globe"), ElidedLabel(role="strong")
    words.setMaximumWidth(380)
    copy = action(
        window, _("Copy the public URL"), lambda: window.session.copy(public.url or ""), icon="copy"
    )
    state = panel(row(light, words, tool(copy, with_text=False), spacing=4))
    window.header.addWidget(state)

    def show() -> None:
        icon, tone, text = appearance_of(public.state)
        light.set_icon(icon, tone)
        words.setText(text)
        words.setToolTip(tooltip(f"{text}\n{visible(public.state.problem or '')}".strip()))
        copy.setEnabled(public.url is not None)
        state.setVisible(public.state.phase is not PublicUrlPhase.OFF)

    public.changed.connect(show)
    show()
