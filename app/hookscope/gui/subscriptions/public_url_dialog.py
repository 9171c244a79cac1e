"""Choosing how the receiver goes public, and seeing how that went."""

from collections.abc import Callable
from hashlib import sha256

from hookscope.errors import HookscopeError
from hookscope.gui.subscriptions.public_url import PublicUrl, appearance_of
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import Slot, combo_box, field, paragraph
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.notices import NoticeActions
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.public_url import PublicUrlPhase
from hookscope.tunnel.agents import how_to_get_one, installed
from hookscope.usecases.workspace import Folders

_OWN = "own"


class PublicUrlDialog(Dialog):
    def __init__(self, window: MainWindow, public: PublicUrl, confirm_stop: Callable[[Slot], object]) -> None:
        words = _(
            "Vendors deliver only to a public https URL. Anyone who knows it can send requests to the "
            "receiver, which logs them and shows nothing of its log."
        )
        super().__init__(window, _("Public URL"), words, _("Go public"))
        self._public, self._confirm_stop, self._asked = public, confirm_stop, False
        self._layout, agents = window.session.layout, installed()
        tunnels = [(name, _("A tunnel, with {agent}").format(agent=name)) for name in agents]
        current = public.state.agent or (_OWN if public.state.url else None)
        self.method = combo_box(_("Through"), [*tunnels, (_OWN, _("A URL that I already have"))], current)
        self._url_key = _url_key(window.session.workspace.folders)
        last = str(self._layout.value(self._url_key) or "")
        self.url = field(_("URL"), last, "https://hooks.example.com", mono=True)
        self.add_row(_("Through"), self.method)
        leads = _("It must lead to {url}.").format(url=window.session.url or "…")
        self._url_row = self.add_row(_("URL"), self.url, leads)
        if not agents:
            missing = _("No tunnel program was found. {advice}").format(advice=how_to_get_one())
            self.body.addWidget(paragraph(missing, tone=Tone.MUTED))
        self.body.addStretch()
        self.cancel_button.setText(_("Close"))
        self.method.currentIndexChanged.connect(self._update_url_row)
        public.changed.connect(self._show_state)
        self._update_url_row()
        self._show_state()
        (self.url if self.method.currentData() == _OWN else self.method).setFocus()

    def submit(self) -> None:
        method = self.method.currentData()
        try:
            if method == _OWN:
                self._public.start(url=self.url.text())
                self._layout.setValue(self._url_key, self._public.state.url)
            else:
                self._public.start(agent=method)
        except HookscopeError as error:
            self.show_error(error)
        else:
            self._asked = True

    def _update_url_row(self) -> None:
        self.form.setRowVisible(self._url_row, self.method.currentData() == _OWN)
        self.fit()

    def _stop(self) -> None:
        self.accept()
        self._confirm_stop(self._public.stop)

    def _show_state(self) -> None:
        state = self._public.state
        if state.phase is PublicUrlPhase.READY and self._asked:
            self.accept()
        _icon, tone, text = appearance_of(state)
        self.submit_button.setText(_("Go public") if state.phase is PublicUrlPhase.OFF else _("Start anew"))
        self.submit_button.setEnabled(state.phase not in (PublicUrlPhase.STARTING, PublicUrlPhase.PROVING))
        if state.phase is PublicUrlPhase.OFF:
            self.problem.hide()
            return
        if state.phase is PublicUrlPhase.PROVING and state.agent:
            detail = _("A new tunnel can take a minute to work. You can close this meanwhile.")
        elif state.phase is PublicUrlPhase.READY:
            detail = _("A request sent there has reached this receiver.")
        else:
            detail = state.problem or ""
        buttons: NoticeActions = [(_("Stop"), self._stop)]
        self.problem.say(f"{text}\n{detail}".strip(), tone, buttons)
        self.fit()


def _url_key(folders: Folders) -> str:
    """Returns where a workspace's last URL is remembered. Another's would lead to the wrong receiver."""
    if folders.is_default:
        return "public_url"
    return f"public_urls/{sha256(bytes(folders.data.resolve())).hexdigest()[:16]}"
