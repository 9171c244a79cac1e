"""Choosing how the receiver goes public, and seeing how that went."""

from collections.abc import Callable

from hookscope.errors import HookscopeError
from hookscope.gui.subscriptions.public_url import PublicUrl, look_of
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import Slot, choice, field, paragraph
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.notices import Offers
from hookscope.gui.window import MainWindow
from hookscope.language import _
from hookscope.model.reach import Phase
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
        current = public.reach.agent or (_OWN if public.reach.url else None)
        self.way = choice(_("Through"), [*ways, (_OWN, _("A URL that I already have"))], current)
        self.url = field(
            _("URL"), str(self._layout.value("public_url") or ""), "https://hooks.example.com", mono=True
        )
        self.add_row(_("Through"), self.way)
        leads = _("It must lead to {url}.").format(url=window.session.url or "…")
        self._url_row = self.add_row(_("URL"), self.url, leads)
        if not agents:
            missing = _("No tunnel program was found. {advice}").format(advice=how_to_get_one())
            self.body.addWidget(paragraph(missing, tone=Tone.MUTED))
        self.body.addStretch()
        self.dismiss.setText(_("Close"))
        self.way.currentIndexChanged.connect(self._fit_way)
        public.changed.connect(self._show_state)
        self._fit_way()
        self._show_state()
        (self.url if self.way.currentData() == _OWN else self.way).setFocus()

    def proceed(self) -> None:
        way = self.way.currentData()
        try:
            if way == _OWN:
                self._public.start(url=self.url.text())
                self._layout.setValue("public_url", self._public.reach.url)
            else:
                self._public.start(agent=way)
        except HookscopeError as error:
            self.complain(error)
        else:
            self._asked = True

    def _fit_way(self) -> None:
        self.form.setRowVisible(self._url_row, self.way.currentData() == _OWN)
        self.fit()

    def _stop(self) -> None:
        self.accept()
        self._before_losing(self._public.stop)

    def _show_state(self) -> None:
        reach = self._public.reach
        if reach.phase is Phase.READY and self._asked:
            self.accept()
        _glyph, tone, text = look_of(reach)
        self.main.setText(_("Go public") if reach.phase is Phase.OFF else _("Start anew"))
        self.main.setEnabled(reach.phase not in (Phase.STARTING, Phase.PROVING))
        if reach.phase is Phase.OFF:
            self.problem.hide()
            return
        if reach.phase is Phase.PROVING and reach.agent:
            detail = _("A new tunnel can take a minute to work. You can close this meanwhile.")
        elif reach.phase is Phase.READY:
            detail = _("A request sent there has reached this receiver.")
        else:
            detail = reach.problem or ""
        offers: Offers = [(_("Stop"), self._stop)]
        self.problem.say(f"{text}\n{detail}".strip(), tone, offers)
        self.fit()
