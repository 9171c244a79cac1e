"""Choosing how the receiver goes public, and seeing how that went."""

from collections.abc import Callable

from hookscope.errors import HookscopeError
from hookscope.gui.subscriptions.public_url import PublicUrl, look_of
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import Slot, choice, field, paragraph
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.notices import NoticeActions
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.public_url import PublicUrlPhase
from hookscope.tunnel.agents import how_to_get_one, installed

_OWN = "own"


class PublicUrlDialog(Dialog):
    def __init__(
        self, window: MainWindow, public: PublicUrl, before_losing: Callable[[Slot], object]
    ) -> None:
        words = _(
            "Vendors deliver only to a public https URL. Anyone who knows it can send requests to the "
            "receiver, which logs them and shows nothing of its log."
        )
        super().__init__(window, _("Public URL"), words, _("Go public"))
        self._public, self._before_losing, self._asked = public, before_losing, False
        self._layout, agents = window.session.layout, installed()
        ways = [(name, _("A tunnel, with {agent}").format(agent=name)) for name in agents]
        current = public.state.agent or (_OWN if public.state.url else None)
        self.api_session = choice(_("Through"), [*ways, (_OWN, _("A URL that I already have"))], current)
        self.url = field(
            _("URL"), str(self._layout.value("public_url") or ""), "https://hooks.example.com", mono=True
        )
        self.add_row(_("Through"), self.api_session)
        leads = _("It must lead to {url}.").format(url=window.session.url or "…")
        self._url_row = self.add_row(_("URL"), self.url, leads)
        if not agents:
            missing = _("No tunnel program was found. {advice}").format(advice=how_to_get_one())
            self.body.addWidget(paragraph(missing, tone=Tone.MUTED))
        self.body.addStretch()
        self.dismiss.setText(_("Close"))
        self.api_session.currentIndexChanged.connect(self._fit_api_session)
        public.changed.connect(self._show_state)
        self._fit_api_session()
        self._show_state()
        (self.url if self.api_session.currentData() == _OWN else self.api_session).setFocus()

    def proceed(self) -> None:
        api_session = self.api_session.currentData()
        try:
            if api_session == _OWN:
                self._public.start(url=self.url.text())
                self._layout.setValue("public_url", self._public.state.url)
            else:
                self._public.start(agent=api_session)
        except HookscopeError as error:
            self.complain(error)
        else:
            self._asked = True

    def _fit_api_session(self) -> None:
        self.form.setRowVisible(self._url_row, self.api_session.currentData() == _OWN)
        self.fit()

    def _stop(self) -> None:
        self.accept()
        self._before_losing(self._public.stop)

    def _show_state(self) -> None:
        state = self._public.state
        if state.phase is PublicUrlPhase.READY and self._asked:
            self.accept()
        _glyph, tone, text = look_of(state)
        self.main.setText(_("Go public") if state.phase is PublicUrlPhase.OFF else _("Start anew"))
        self.main.setEnabled(state.phase not in (PublicUrlPhase.STARTING, PublicUrlPhase.PROVING))
        if state.phase is PublicUrlPhase.OFF:
            self.problem.hide()
            return
        if state.phase is PublicUrlPhase.PROVING and state.agent:
            detail = _("A new tunnel can take a minute to work. You can close this meanwhile.")
        elif state.phase is PublicUrlPhase.READY:
            detail = _("A request sent there has reached this receiver.")
        else:
            detail = state.problem or ""
        offers: NoticeActions = [(_("Stop"), self._stop)]
        self.problem.say(f"{text}\n{detail}".strip(), tone, offers)
        self.fit()
