"""The form for a source's API URL and key."""

from hookscope.gui.sources.secret_dialogs import StorageRows
from hookscope.gui.widgets.controls import field
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.source import Purpose, Source, Storage
from hookscope.usecases.subscriptions.api_access import api_of, save_api_settings, vendor_title


class ApiDialog(Dialog):
    def __init__(self, window: MainWindow, source: Source) -> None:
        session = window.session
        vendor = vendor_title(session.workspace, source)
        api = api_of(session.workspace, source)
        words = [_("The key is sent only to this URL, and only over https or to this machine.")]
        if api.permission:
            words.append(_("It needs the permission {permission}.").format(permission=api.permission))
        if api.test_key_prefix:
            production = _("Any key that does not start with {prefix} is taken for a production key.")
            words.append(production.format(prefix=api.test_key_prefix))
        super().__init__(
            window, _("Connect to the API of {vendor}").format(vendor=vendor), " ".join(words), _("Save")
        )
        self._session, self._source = session, source
        self.url = field(_("API URL"), source.api_url or "", api.url or "https://", mono=True)
        unpublished = _("{vendor} does not publish its host. Give the one that your own code calls.")
        self.add_row(_("API URL"), self.url, "" if api.url else unpublished.format(vendor=vendor))
        self._key = StorageRows(self, _("API key"), "VENDOR_API_KEY")
        for held in session.overview.secrets:
            if held.source == source.name and held.purpose is Purpose.API:
                self._key.value.setPlaceholderText(_("Leave empty to keep the present one"))
                if held.storage is Storage.ENVIRONMENT:
                    self._key.name_variable(held.entry)
        (self._key.value if api.url or source.api_url else self.url).setFocus()

    def submit(self) -> None:
        url, typed = self.url.text(), self._key.text()
        key, variable = ("", typed) if self._key.names_variable else (typed, "")

        self.run_and_close(
            self._session.jobs,
            lambda _progress: save_api_settings(self._session.workspace, self._source, url, key, variable),
            lambda _source: self._session.refresh(),
        )
