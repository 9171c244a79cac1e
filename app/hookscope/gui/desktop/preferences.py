"""The Preferences dialog: language, appearance, port and notifications."""

from PySide6.QtWidgets import QWidget

from hookscope.gui.session import Session
from hookscope.gui.theme import apply_theme
from hookscope.gui.widgets.controls import check_box, combo_box, spin_box
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.window import all_windows
from hookscope.i18n import LANGUAGES, _
from hookscope.usecases.preferences import Preferences, save_preferences
from hookscope.usecases.workspaces.ports import readable_port, remember_port


class PreferencesDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, _("Preferences"), verb=_("Save"))
        self._session, now, system = session, session.preferences, ("system", _("As the system"))
        self._language = combo_box(_("Language"), [system, *LANGUAGES.items()], now.language)
        self._appearance = combo_box(
            _("Appearance"), [system, ("light", _("Light")), ("dark", _("Dark"))], now.appearance
        )
        self._saved_port = readable_port(session.workspace.folders) or now.port
        self._port = spin_box(_("Receiver's port"), self._saved_port, 1, 65535)
        self._notify = check_box(
            _("Notify me of a refused delivery while the window is in the background"), now.notify_rejected
        )
        self.add_row(_("Language"), self._language, _("It changes the next time that Hookscope starts."))
        self.add_row(_("Appearance"), self._appearance)
        self.add_row(
            _("Receiver's port"), self._port, _("It changes the next time that this workspace opens.")
        )
        self.body.addWidget(self._notify)

    def submit(self) -> None:
        session, port = self._session, self._port.value()
        folders = session.workspace.folders
        has_own_port = readable_port(folders) or not (folders.is_default or session.workspace.temporary)
        chosen = Preferences(
            self._language.currentData(),
            self._appearance.currentData(),
            session.preferences.port if has_own_port else port,
            self._notify.isChecked(),
        )

        def save(_progress: object) -> None:
            save_preferences(folders, chosen)
            if has_own_port and port != self._saved_port:
                remember_port(folders, port)

        def adopt(_none: None) -> None:
            for window in all_windows():
                window.session.preferences = chosen
            apply_theme(chosen.appearance)

        self.run_and_close(session.jobs, save, adopt)
