"""The receiver's public URL, and its place in the top bar."""

from PySide6.QtCore import QObject, Signal

from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import Elided, Glyph, action, tool, tooltip
from hookscope.gui.widgets.layout import panel, row
from hookscope.gui.window import MainWindow
from hookscope.i18n import N_, _
from hookscope.model.public_url import PublicUrlPhase, PublicUrlState, TunnelTimings
from hookscope.text import visible
from hookscope.usecases.receiver.public_url import PublicUrlMonitor, checked_public_url

_LOOKS = {
    PublicUrlPhase.OFF: ("globe", Tone.MUTED, N_("Not public")),
    PublicUrlPhase.STARTING: ("clock", Tone.MUTED, N_("Starting {agent}…")),
    PublicUrlPhase.PROVING: ("clock", Tone.WARNING, N_("Checking {url}…")),
    PublicUrlPhase.READY: ("globe", Tone.GOOD, N_("Public: {url}")),
    PublicUrlPhase.UNREACHABLE: ("warning", Tone.BAD, N_("Unreachable: {url}")),
    PublicUrlPhase.DEAD: ("bad", Tone.BAD, N_("The tunnel is down")),
}


def look_of(state: PublicUrlState) -> tuple[str, Tone, str]:
    glyph, tone, words = _LOOKS[state.phase]
    return glyph, tone, visible(_(words).format(agent=state.agent, url=state.url))


class PublicUrl(QObject):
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
        """Only while it is proved to lead here."""
        return self.state.url if self.state.phase is PublicUrlPhase.READY else None

    def start(self, *, agent: str | None = None, url: str | None = None) -> None:
        """Raises `HookscopeError` for what is no URL, and while there is no receiver."""
        session, local_url = self._session, self._session.require_url()
        first = (
            PublicUrlState(PublicUrlPhase.STARTING, agent=agent)
            if agent
            else PublicUrlState(PublicUrlPhase.PROVING, checked_public_url(url or ""))
        )

        def report(state: PublicUrlState) -> None:
            session.jobs.post(lambda: self._hear(state) if self._monitor is monitor else None)

        monitor = self._monitor = PublicUrlMonitor(
            session.workspace, first, local_url, report, self.timings, self._monitor
        )
        self._hear(first)

    def check_now(self) -> None:
        if self._monitor:
            self._monitor.check_now()

    def stop(self) -> None:
        monitor, self._monitor = self._monitor, None
        if monitor:
            self._session.jobs.run(lambda _progress: monitor.stop())
            self._hear(PublicUrlState(PublicUrlPhase.OFF))

    def _hear(self, state: PublicUrlState) -> None:
        self.state = state
        if state.url and state.temporary:
            self.temporary_urls.add(state.url)
        self.changed.emit()


def show_in_top_bar(window: MainWindow, public: PublicUrl) -> None:
    light, words = Glyph("globe"), Elided(role="strong")
    words.setMaximumWidth(380)
    copy = action(
        window, _("Copy the public URL"), lambda: window.session.copy(public.url or ""), glyph="copy"
    )
    state = panel(row(light, words, tool(copy, worded=False), spacing=4))
    window.header.addWidget(state)

    def show() -> None:
        glyph, tone, text = look_of(public.state)
        light.change(glyph, tone)
        words.setText(text)
        words.setToolTip(tooltip(f"{text}\n{visible(public.state.problem or '')}".strip()))
        copy.setEnabled(public.url is not None)
        state.setVisible(public.state.phase is not PublicUrlPhase.OFF)

    public.changed.connect(show)
    show()
