"""The form for a subscription's URL and events."""

from collections.abc import Callable

from PySide6.QtWidgets import QGridLayout

from hookscope.errors import HookscopeError
from hookscope.gui.subscriptions.services import SubscriptionServices
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import check_box, field
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.notices import Notice
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.subscription import Subscription
from hookscope.usecases.subscriptions.api_access import api_of, vendor_title
from hookscope.usecases.subscriptions.create_rotate import (
    IssuedSecret,
    ShowUnsaved,
    create_subscription,
    register_again,
)
from hookscope.usecases.subscriptions.manage import (
    events_warning,
    same_url_warning,
    sandbox_warning,
    update_subscription,
)
from hookscope.usecases.subscriptions.status import SubscriptionStatus


class SubscriptionDialog(Dialog):
    """Makes a subscription, changes `old`, or replaces it where it cannot be changed."""

    def __init__(
        self,
        window: MainWindow,
        services: SubscriptionServices,
        status: SubscriptionStatus,
        old: Subscription | None,
        caution: str,
        then: Callable[[IssuedSecret], object],
    ) -> None:
        workspace, source = window.session.workspace, status.source
        api, vendor = api_of(workspace, source), vendor_title(workspace, source)
        self._changes = old is not None and bool(api.calls.update)
        if old is None:
            title, verb = _("Subscribe at {vendor}").format(vendor=vendor), _("Subscribe")
            words = _(
                "The vendor shows the new secret once. Hookscope stores it, and verifies with it at once."
            )
        elif self._changes:
            title, verb, words = _("Change the subscription"), _("Save"), _("Its secret stays the same.")
        else:
            title, verb = _("Register the subscription again"), _("Register again")
            words = _(
                "{vendor} cannot change or revive a subscription. A new one is made, with a new secret for "
                "your handler. The old one is then deleted, with the vendor's record of its deliveries."
            ).format(vendor=vendor)
        super().__init__(window, title, f"{caution} {words}".strip(), verb)
        self._session, self._services, self._status = window.session, services, status
        self._source, self._old, self._then = source, old, then
        self._others = [each for each in status.subscriptions if old is None or each.id != old.id]

        self.url = field(_("URL"), self._suggested_url(), f"https://…/{source.name}", mono=True)
        known = dict.fromkeys([*api.events, *(old.events if old else ())])
        self.events = {event: check_box(event, old is None or event in old.events) for event in known}
        grid = QGridLayout()
        grid.setContentsMargins(0, 2, 0, 0)
        grid.setVerticalSpacing(8)
        for position, box in enumerate(self.events.values()):
            grid.addWidget(box, *divmod(position, 2))
            box.toggled.connect(self._advise)
        self.add_row(_("URL"), self.url)
        self.add_row(_("Events"), grid)
        self._advice = Notice()
        self.body.addWidget(self._advice)
        self.body.addStretch()
        self.setMinimumWidth(620)
        self.url.setFocus()
        self.url.textChanged.connect(self._advise)
        services.public.changed.connect(self._take_public_url)
        self._advise()

    def submit(self) -> None:
        workspace, source, old = self._session.workspace, self._source, self._old
        url, events = self.url.text(), self._chosen()

        def work(show_unsaved: ShowUnsaved) -> IssuedSecret:
            if old is None:
                return create_subscription(workspace, source, url, events, show_unsaved)
            if not self._changes:
                return register_again(workspace, source, old, url, events, show_unsaved)
            update_subscription(workspace, source, old.id, None if url == old.url else url, events)
            return IssuedSecret(old.id, None)

        self.problem.say(_("Waiting for the vendor…"), Tone.MUTED)
        self.buttons.setEnabled(False)
        self.fit()
        self._services.guard.run(work, self._finish, self._fail)

    def reject(self) -> None:
        if self.buttons.isEnabled():
            super().reject()

    def _finish(self, issued: IssuedSecret) -> None:
        self.accept()
        self._then(issued)

    def _fail(self, error: HookscopeError) -> None:
        self.buttons.setEnabled(True)
        self.show_error(error)

    def _chosen(self) -> list[str]:
        return [event for event, box in self.events.items() if box.isChecked()]

    def _destination(self) -> str:
        return self._services.destination(self._source, self._session.url)

    def _suggested_url(self) -> str:
        old, status = self._old, self._status
        if old is None:
            return status.unfinished[0] if status.unfinished else self._destination()
        once_ours = old.addresses(self._source.name) and any(map(old.is_under, status.public_urls))
        return (once_ours and self._destination()) or old.url

    def _take_public_url(self) -> None:
        if not self.url.text():
            self.url.setText(self._destination())

    def _advise(self) -> None:
        url, source, status = self.url.text().strip(), self._source, self._status
        warnings = [
            None if url in status.unfinished else same_url_warning(url, self._others),
            events_warning(self._session.workspace, source, self._chosen()),
            sandbox_warning(source, url),
        ]
        self.problem.hide()
        if not url and not self._destination():
            advice = _("The vendor needs a public URL to deliver to.")
            self._advice.say(advice, buttons=[(_("Go public…"), self._services.go_public)])
        elif any(warnings):
            self._advice.say("\n".join(filter(None, warnings)), Tone.WARNING)
        else:
            self._advice.hide()
        self.fit()
