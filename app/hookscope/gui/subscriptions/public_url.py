"""The receiver's public URL, and its place in the top bar."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import Elided, Glyph, action, tool, tooltip
from hookscope.gui.widgets.layout import panel, row
from hookscope.gui.window import MainWindow
from hookscope.language import N_, _
from hookscope.model.reach import Pace, Phase, Reach
from hookscope.text import visible

if TYPE_CHECKING:
    from hookscope.usecases.going_public import Exposure

_LOOKS = {
    Phase.OFF: ("globe", Tone.MUTED, N_("Not public")),
    Phase.STARTING: ("clock", Tone.MUTED, N_("Starting {agent}…")),
    Phase.PROVING: ("clock", Tone.WARNING, N_("Checking {url}…")),
    Phase.READY: ("globe", Tone.GOOD, N_("Public: {url}")),
    Phase.UNREACHABLE: ("warning", Tone.BAD, N_("Unreachable: {url}")),
    Phase.DEAD: ("bad", Tone.BAD, N_("The tunnel is down")),
}


def look_of(reach: Reach) -> tuple[str, Tone, str]:
    glyph, tone, words = _LOOKS[reach.phase]
    return glyph, tone, visible(_(words).format(agent=reach.agent, url=reach.url))


class PublicUrl(QObject):
    changed = Signal()

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._session = window.session
        self._exposure: Exposure | None = None
        self.pace = Pace()
        self.reach = Reach(Phase.OFF)
        self.temporary_urls: set[str] = set()
        """Every URL of this run that will not outlast it."""
        self._session.receiver_changed.connect(self.check_now)
        window.on_close.append(lambda: self._exposure.stop() if self._exposure else None)

    @property
    def url(self) -> str | None:
        """Only while it is proved to lead here."""
        return self.reach.url if self.reach.phase is Phase.READY else None

    def start(self, *, agent: str | None = None, url: str | None = None) -> None:
        """Raises `HookscopeError` for what is no URL, and while there is no receiver."""
        from hookscope.usecases.going_public import Exposure, checked_public_url

        session, local_url = self._session, self._session.require_url()
        first = (
            Reach(Phase.STARTING, agent=agent)
            if agent
            else Reach(Phase.PROVING, checked_public_url(url or ""))
        )

        def report(reach: Reach) -> None:
            session.jobs.post(lambda: self._hear(reach) if self._exposure is exposure else None)

        exposure = self._exposure = Exposure(
            session.workspace, first, local_url, report, self.pace, self._exposure
        )
        self._hear(first)

    def check_now(self) -> None:
        if self._exposure:
            self._exposure.check_now()

    def stop(self) -> None:
        exposure, self._exposure = self._exposure, None
        if exposure:
            self._session.jobs.run(lambda _progress: exposure.stop())
            self._hear(Reach(Phase.OFF))

    def _hear(self, reach: Reach) -> None:
        self.reach = reach
        if reach.url and reach.temporary:
            self.temporary_urls.add(reach.url)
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
        glyph, tone, text = look_of(public.reach)
        light.change(glyph, tone)
        words.setText(text)
        words.setToolTip(tooltip(f"{text}\n{visible(public.reach.problem or '')}".strip()))
        copy.setEnabled(public.url is not None)
        state.setVisible(public.reach.phase is not Phase.OFF)

    public.changed.connect(show)
    show()
