"""The dialog that asks where and how to replay deliveries."""

from collections.abc import Iterator, Sequence
from enum import IntEnum

from PySide6.QtCore import Signal

from hookscope.errors import HookscopeError
from hookscope.gui.import_export.verify_form import typed_secret_field
from hookscope.gui.replay.request_editor import RequestEditor
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import button_group, check_box, combo_box, field, paragraph
from hookscope.gui.widgets.dialogs import Dialog, ask_before_sending
from hookscope.gui.widgets.layout import STRETCH, column, row
from hookscope.gui.window import MainWindow
from hookscope.i18n import N_, _, ngettext
from hookscope.model.source import Secret
from hookscope.text import format_count, shortened, visible
from hookscope.usecases.replay.replay import ReplayDefaults, ReplayPlan, check_plan
from hookscope.usecases.replay.resign import Signer


class ReplayMode(IntEnum):
    EXACT = 0
    RESIGNED = 1
    EDITED = 2


_LIKELIEST, _TYPED, _UNSIGNED = "likeliest", "typed", "unsigned"


_ADVICE = {
    ReplayMode.EXACT: N_(
        "Headers and body as they arrived. A handler that checks the clock refuses an old one."
    ),
    ReplayMode.RESIGNED: N_("The same body, signed as it leaves. The handler will take it for the vendor's."),
    ReplayMode.EDITED: N_("The edit is sent, and the log keeps the delivery as it arrived."),
}


class ReplayDialog(Dialog):
    planned = Signal(object)
    """Emitted with a `ReplayPlan` that has been checked."""

    def __init__(
        self,
        window: MainWindow,
        ids: Sequence[int],
        suggestion: ReplayDefaults,
        last: ReplayPlan | None,
        mode: ReplayMode | None,
    ) -> None:
        """Fills the form from the `last` replay.

        Its edit and typed secret are kept only for the same `ids`.
        """
        again = last if last and last.ids == ids else None
        edited = again.edited if again else None
        retyped = again.signer.typed if again and again.signer else None
        would_fail = suggestion.expired or suggestion.bound_to_url
        resign = (last and last.signer) or (would_fail and (suggestion.secrets or suggestion.typed))
        usual = ReplayMode.EDITED if edited else ReplayMode.RESIGNED if resign else ReplayMode.EXACT
        several = len(ids) > 1
        super().__init__(window, _title(ids), verb=_("Replay"))
        self._session, self._ids = window.session, ids
        self._secrets = {str(secret.id): secret for secret in suggestion.secrets}
        self.url = field(_("Send to"), suggestion.url, "http://127.0.0.1:3000/webhooks", mono=True)
        self.modes = button_group(self, _("Byte for byte"), _("Re-signed"), _("Edited"))
        self._advice = paragraph(tone=Tone.MUTED)
        typed = retyped or (suggestion.typed and suggestion.typed.value)
        typing = retyped or (suggestion.needs_typing and not (several and typed))
        self.signer = combo_box(
            _("Sign with"), _signer_options(suggestion, several), _TYPED if typing else None
        )
        self.secret = typed_secret_field(typed or "")
        self.timing = check_box(_("Keep the gaps that there were between them"))
        self.editor = RequestEditor(self._session, suggestion.inspection.arrival.request, edited)

        self.add_row(_("Send to"), self.url)
        self.add_row(
            _("How"), column(row(*self.modes.buttons(), STRETCH, spacing=2), self._advice, spacing=4)
        )
        self.add_row(_("Sign with"), self.signer)
        self.add_row(_("Secret"), self.secret)
        self.add_row(_("Timing"), self.timing)
        self.form.setRowVisible(self.timing, several)
        self.body.addWidget(self.editor, 1)
        self.modes.button(ReplayMode.EDITED).setVisible(not several)
        self.modes.button(usual if mode is None else mode).setChecked(True)
        self.modes.idClicked.connect(self._fit_choices)
        self.signer.currentIndexChanged.connect(self._fit_choices)
        self.setMinimumWidth(680)
        self._fit_choices()
        (self.secret if suggestion.url and self._typing and not typed else self.url).setFocus()

    @property
    def _mode(self) -> ReplayMode:
        return ReplayMode(self.modes.checkedId())

    @property
    def _typing(self) -> bool:
        return self._mode is not ReplayMode.EXACT and self.signer.currentData() == _TYPED

    def submit(self) -> None:
        workspace = self._session.workspace
        try:
            edited = self.editor.request() if self._mode is ReplayMode.EDITED else None
            plan = ReplayPlan(
                self._ids, self.url.text().strip(), self._signer(), self.timing.isChecked(), edited
            )
            ask_before_sending(
                self,
                plan.url,
                lambda: self.run_and_close(
                    self._session.jobs,
                    lambda _progress: check_plan(workspace, plan),
                    lambda _none: self.planned.emit(plan),
                ),
            )
        except HookscopeError as error:
            self.show_error(error)

    def _signer(self) -> Signer | None:
        chosen = self.signer.currentData()
        if self._mode is ReplayMode.EXACT or chosen == _UNSIGNED:
            return None
        if secret := self._secrets.get(chosen):
            return Signer(secret.source, secret.id)
        return Signer(typed=self.secret.text() if chosen == _TYPED else None)

    def _fit_choices(self) -> None:
        editing = self._mode is ReplayMode.EDITED
        with self.staying_centred():
            self._advice.setText(_(_ADVICE[self._mode]))
            self.form.setRowVisible(self.signer, self._mode is not ReplayMode.EXACT)
            self.form.setRowVisible(self.secret, self._typing)
            self.editor.setVisible(editing)
            self.body.activate()
            if layout := self.layout():
                layout.activate()
            width = self.minimumWidth()
            self.resize(*((860, 600) if editing else (width, self.heightForWidth(width))))


def _title(ids: Sequence[int]) -> str:
    if len(ids) == 1:
        return _("Replay #{id}").format(id=ids[0])
    title = ngettext("Replay {count} delivery", "Replay {count} deliveries", len(ids))
    return title.format(count=format_count(len(ids)))


def _signer_options(suggestion: ReplayDefaults, several: bool) -> Iterator[tuple[str, str]]:
    if several and (suggestion.secrets or suggestion.typed):
        yield _LIKELIEST, _("Each delivery's own secret")
    yield from ((str(secret.id), _name_of(secret)) for secret in suggestion.secrets)
    yield _TYPED, _("A typed secret")
    yield _UNSIGNED, _("Leave the signature as it is")


def _name_of(secret: Secret) -> str:
    text = _("“{label}” of {source}, retired") if secret.retired_at else _("“{label}” of {source}")
    return visible(text.format(label=shortened(secret.label, 40), source=secret.source))
