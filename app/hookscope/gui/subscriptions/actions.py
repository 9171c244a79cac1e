"""The Subscriptions pane's actions. Each confirms if it must, runs in the background, and reports."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from hookscope.errors import HookscopeError
from hookscope.gui.navigation import show_deliveries
from hookscope.gui.sources.secret_dialogs import copy_secret
from hookscope.gui.subscriptions.api_dialog import ApiDialog
from hookscope.gui.subscriptions.services import SubscriptionServices
from hookscope.gui.subscriptions.subscription_dialog import SubscriptionDialog
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import Slot
from hookscope.gui.widgets.dialogs import ask
from hookscope.gui.widgets.notices import Notice, NoticeActions
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.model.source import Secret, Source, source_url
from hookscope.model.subscription import Subscription
from hookscope.usecases.sources.secrets import reveal_for_subscription
from hookscope.usecases.subscriptions.api_access import (
    ApiEnvironment,
    open_api,
    production_warning,
    unsupported_reason,
)
from hookscope.usecases.subscriptions.create_rotate import IssuedSecret, rotate_secret, rotation_consequences
from hookscope.usecases.subscriptions.manage import (
    delete_subscription,
    deletion_consequences,
    fetch_subscriptions,
    fetched_or_cached,
    forget_request,
    update_subscription,
)
from hookscope.usecases.subscriptions.sandbox import (
    IssuedDocument,
    issue_document,
    make_sandbox_key,
    undelivered_reason,
)
from hookscope.usecases.subscriptions.send_test import (
    DeliveryTestResult,
    send_test,
)
from hookscope.usecases.subscriptions.status import SubscriptionStatus, subscription_status
from hookscope.vendor_api.errors import DISABLED, ApiError

T = TypeVar("T")


class SubscriptionActions(QObject):
    """Runs the subscription actions of one source.

    If the user selects another source, work under way goes on, and reports to this object's `notice`.
    """

    changed = Signal()
    """Emitted when the stored subscriptions, `busy` or `environment` have changed."""

    def __init__(self, window: MainWindow, services: SubscriptionServices, source: Source) -> None:
        super().__init__(window)
        self._window, self._services, self._session = window, services, window.session
        self._workspace = window.session.workspace
        self.source, self.notice = source, Notice("banner")
        self._status: SubscriptionStatus | None = None
        self.environment: ApiEnvironment | None = None
        """None until the API key has been read."""
        self._offered: Secret | None = None
        self.busy = False
        self.newest: str | None = None
        """A subscription that has just been made, for the pane to select."""

    def set_status(self, status: SubscriptionStatus) -> None:
        if self._status and self._status.credentials != status.credentials:
            self.environment = None
        if self._offered and self._offered.id not in [each.id for each in status.live]:
            self._offered = None
            self.notice.hide()  # It offers to copy a secret that is no longer any use.
        self._status = status

    def refresh(self) -> None:
        def fetch(_progress: Progress) -> None:
            lists = not unsupported_reason(self._workspace, self.source, "list")
            self.environment = open_api(
                self._workspace, self.source, "list" if lists else "state"
            ).environment
            if lists:
                fetch_subscriptions(self._workspace, self.source)

        if not self.busy:
            self._run(_("Listing the subscriptions"), fetch, lambda _none: None, quietly=True)

    def subscribe(self, old: Subscription | None = None) -> None:
        def show_form(status: SubscriptionStatus) -> None:
            done = _("Subscribed.") if old is None else _("The subscription is saved.")
            caution, then = production_warning(self.environment), partial(self._issued, done)
            SubscriptionDialog(self._window, self._services, status, old, caution, then).open()

        # Read afresh: the form's warnings must know of a subscription that was made a moment ago.
        self._run(
            _("Reading the log"),
            lambda _progress: subscription_status(self._workspace, self.source),
            show_form,
            quietly=True,
        )

    def enter_api_key(self) -> None:
        ApiDialog(self._window, self.source).open()

    def forget_request(self, url: str) -> None:
        self._session.jobs.run(
            lambda _progress: forget_request(self._workspace, self.source, url),
            always=self.changed.emit,
        )

    def set_paused(self, paused: bool, chosen: Subscription) -> None:
        done = _("Paused. Its settings and secret are kept.") if paused else _("Resumed.")
        self._run(
            _("Pausing") if paused else _("Resuming"),
            lambda _progress: update_subscription(self._workspace, self.source, chosen.id, paused=paused),
            lambda _none: self.notice.say(done, Tone.GOOD),
        )

    def copy_secret(self, chosen: Subscription) -> None:
        self._session.jobs.run(
            lambda _progress: reveal_for_subscription(self._workspace, self.source, chosen.id),
            self._session.copy,
            label=_("Reading the keyring"),
        )

    def rotate(self, chosen: Subscription) -> None:
        def go_ahead() -> None:
            self._set_busy(True)
            self.notice.say(_("Waiting for the vendor…"), Tone.MUTED)
            work = partial(rotate_secret, self._workspace, self.source, chosen.id)
            self._services.guard.run(work, partial(self._issued, _("The secret is rotated.")), self._fail)

        words = rotation_consequences(self._workspace, self.source)
        self._ask(_("Rotate the secret?"), words, chosen, _("Rotate"), go_ahead)

    def delete(self, chosen: Subscription) -> None:
        go_ahead = partial(
            self._run,
            _("Deleting"),
            lambda _progress: delete_subscription(self._workspace, self.source, chosen.id),
            lambda _none: self.notice.say(_("The subscription is deleted."), Tone.GOOD),
        )
        words = deletion_consequences(self._workspace, self.source)
        self._ask(_("Delete the subscription?"), words, chosen, _("Delete"), go_ahead)

    def test(self, chosen: Subscription | None) -> None:
        def work(progress: Progress) -> DeliveryTestResult:
            return send_test(self._workspace, self.source, chosen.id if chosen else None, progress)

        def report(result: DeliveryTestResult) -> None:
            shown = partial(self._window.reveal, result.delivery_id or 0)
            buttons = [(_("Show it"), shown)] if result.delivery_id else []
            self.notice.say(result.summary, Tone.GOOD if result.passed else Tone.BAD, buttons)

        self._run(_("Waiting for the test delivery"), work, report)

    def issue(self, scenario: str) -> None:
        def report(document: IssuedDocument) -> None:
            if problem := undelivered_reason(self._workspace, self.source, document):
                self.notice.say(problem, Tone.WARNING)
                return
            text = _("The sandbox has issued document {id}. Its events go to what is subscribed.")
            show = partial(show_deliveries, self._window, self.source.name, document.id)
            self.notice.say(text.format(id=document.id), Tone.GOOD, [(_("Show its deliveries"), show)])

        self._run(
            _("Issuing"), lambda _progress: issue_document(self._workspace, self.source, scenario), report
        )

    def make_key(self) -> None:
        def work(_progress: Progress) -> Secret:
            url = source_url(self._session.require_url(), self.source.name)
            return make_sandbox_key(self._workspace, self.source, url)

        def report(secret: Secret) -> None:
            text = _(
                "The sandbox now signs with {key}. Older keys stay live until you retire them in Secrets."
            )
            self.notice.say(text.format(key=secret.key_id), Tone.GOOD, self._buttons_for(secret))

        self._run(_("Making a key"), work, report)

    def _ask(self, title: str, words: str, chosen: Subscription, verb: str, then: Slot) -> None:
        words = f"{production_warning(self.environment)} {words}\n\n{chosen.url}".strip()
        ask(self._window, title, words, verb, then)

    def _run(
        self, label: str, work: Callable[[Progress], T], then: Callable[[T], object], *, quietly: bool = False
    ) -> None:
        def ended() -> None:
            if not quietly or self.notice.property("tone") == Tone.BAD:
                self.notice.hide()
            self._set_busy(False)

        self._set_busy(True)
        if not quietly:
            self.notice.say(f"{label}…", Tone.MUTED)
        self._session.jobs.run(work, then, failed=self._fail, always=ended, label=label)

    def _set_busy(self, busy: bool) -> None:
        self.busy, self._offered = busy, None
        self.changed.emit()

    def _fail(self, error: HookscopeError) -> None:
        self._set_busy(False)
        buttons: NoticeActions = ()
        if isinstance(error, ApiError) and error.status is None and self.source.sandbox:
            buttons = [(_("Start the sandbox"), self._services.sandbox.open)]
        elif isinstance(error, ApiError) and error.status in (401, 403) and not self.source.sandbox:
            buttons = [(_("Enter the API key…"), self.enter_api_key)]
        self.notice.say(str(error), Tone.BAD, buttons)
        if isinstance(error, ApiError) and error.code == DISABLED:  # The list then shows the way out.
            self._session.jobs.run(
                lambda _progress: fetched_or_cached(self._workspace, self.source),
                always=self.changed.emit,
            )

    def _issued(self, done: str, issued: IssuedSecret) -> None:
        self.newest = issued.subscription_id
        self._set_busy(False)
        live = [_("The new secret is live in the receiver.")] if issued.secret else []
        tone = Tone.WARNING if issued.withheld or not issued.recognised else Tone.GOOD
        first = done if issued.recognised else _("The vendor answered, but not as expected.")
        self.notice.say(" ".join([first, *live, *issued.notes]), tone, self._buttons_for(issued.secret))

    def _buttons_for(self, secret: Secret | None) -> NoticeActions:
        self._offered = secret
        return [(_("Copy the secret"), partial(copy_secret, self._session, secret))] if secret else []
