"""What the Subscriptions pane does: each deed asks if it must, works off the window's thread, and reports."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from hookscope.errors import HookscopeError
from hookscope.gui.sources.navigation import show_deliveries
from hookscope.gui.sources.secret_dialogs import copy_secret
from hookscope.gui.subscriptions.facilities import Facilities
from hookscope.gui.subscriptions.subscription_dialog import SubscriptionDialog
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import Slot
from hookscope.gui.widgets.dialogs import ask
from hookscope.gui.widgets.notices import Notice, Offers
from hookscope.gui.window import MainWindow
from hookscope.language import _
from hookscope.model.progress import Progress
from hookscope.model.source import Secret, Source
from hookscope.model.subscription import Subscription
from hookscope.remote.failures import DISABLED, ApiError
from hookscope.usecases import granting, keys, sandboxing, subscriptions, trials, vendor_api
from hookscope.usecases.granting import Granted
from hookscope.usecases.standing import Standing, standing_of
from hookscope.usecases.vendor_api import Stakes

T = TypeVar("T")


class Deeds(QObject):
    """For one source. When another is chosen, what is under way goes on, and reports to this one's notice."""

    changed = Signal()
    """The log knows more, or `busy` or `stakes` is another."""

    def __init__(self, window: MainWindow, facilities: Facilities, source: Source) -> None:
        super().__init__(window)
        self._window, self._facilities, self._session = window, facilities, window.session
        self._workspace = window.session.workspace
        self.source, self.notice = source, Notice("banner")
        self._standing: Standing | None = None
        self.stakes: Stakes | None = None
        """None until the API key has been read."""
        self._offered: Secret | None = None
        self.busy = False
        self.newest: str | None = None
        """A subscription that has just been made, for the pane to select."""

    def learn(self, standing: Standing) -> None:
        if self._standing and self._standing.credentials != standing.credentials:
            self.stakes = None
        if self._offered and self._offered.id not in [each.id for each in standing.live]:
            self._offered = None
            self.notice.hide()  # It offers to copy a secret that is no longer any use.
        self._standing = standing

    def refresh(self) -> None:
        def fetch(_progress: Progress) -> None:
            lists = not vendor_api.lack(self._workspace, self.source, "list")
            self.stakes = vendor_api.access(self._workspace, self.source, "list" if lists else "state").stakes
            if lists:
                subscriptions.fetch(self._workspace, self.source)

        if not self.busy:
            self._run(_("Listing the subscriptions"), fetch, lambda _none: None, quietly=True)

    def subscribe(self, old: Subscription | None = None) -> None:
        def show_form(standing: Standing) -> None:
            done = _("Subscribed.") if old is None else _("The subscription is saved.")
            caution, then = vendor_api.caution(self.stakes), partial(self._granted, done)
            SubscriptionDialog(self._window, self._facilities, standing, old, caution, then).open()

        # Read afresh: the form's warnings must know of a subscription that was made a moment ago.
        self._run(
            _("Reading the log"),
            lambda _progress: standing_of(self._workspace, self.source),
            show_form,
            quietly=True,
        )

    def forget_request(self, url: str) -> None:
        self._session.jobs.run(
            lambda _progress: subscriptions.forget_request(self._workspace, self.source, url),
            always=self.changed.emit,
        )

    def set_paused(self, paused: bool, chosen: Subscription) -> None:
        done = _("Paused. Its settings and secret are kept.") if paused else _("Resumed.")
        self._run(
            _("Pausing") if paused else _("Resuming"),
            lambda _progress: subscriptions.update(self._workspace, self.source, chosen.id, paused=paused),
            lambda _none: self.notice.say(done, Tone.GOOD),
        )

    def copy_secret(self, chosen: Subscription) -> None:
        self._session.jobs.run(
            lambda _progress: keys.reveal_for_subscription(self._workspace, self.source, chosen.id),
            self._session.copy,
            label=_("Reading the keyring"),
        )

    def rotate(self, chosen: Subscription) -> None:
        def go_ahead() -> None:
            self._set_busy(True)
            self.notice.say(_("Waiting for the vendor…"), Tone.MUTED)
            work = partial(granting.rotate, self._workspace, self.source, chosen.id)
            self._facilities.guard.run(work, partial(self._granted, _("The secret is rotated.")), self._fail)

        words = granting.rotation_consequences(self._workspace, self.source)
        self._ask(_("Rotate the secret?"), words, chosen, _("Rotate"), go_ahead)

    def delete(self, chosen: Subscription) -> None:
        go_ahead = partial(
            self._run,
            _("Deleting"),
            lambda _progress: subscriptions.delete(self._workspace, self.source, chosen.id),
            lambda _none: self.notice.say(_("The subscription is deleted."), Tone.GOOD),
        )
        words = subscriptions.deletion_consequences(self._workspace, self.source)
        self._ask(_("Delete the subscription?"), words, chosen, _("Delete"), go_ahead)

    def test(self, chosen: Subscription | None) -> None:
        workspace, source, public_url = self._workspace, self.source, self._facilities.public.url

        def work(progress: Progress) -> trials.Trial:
            if chosen and not vendor_api.lack(workspace, source, "test"):
                return trials.follow(
                    workspace, source, trials.ask_vendor(workspace, source, chosen.id), progress
                )
            url = f"{public_url or self._session.require_url()}/{source.name}"
            return trials.send_local(workspace, source, url, chosen.id if chosen else None)

        def report(trial: trials.Trial) -> None:
            shown = partial(self._window.reveal, trial.delivery_id or 0)
            offers = [(_("Show it"), shown)] if trial.delivery_id else []
            self.notice.say(trial.summary, Tone.GOOD if trial.passed else Tone.BAD, offers)

        self._run(_("Waiting for the test delivery"), work, report)

    def issue(self, scenario: str) -> None:
        def report(document: str) -> None:
            text = _("The sandbox has issued document {id}. Its events go to what is subscribed.")
            show = partial(show_deliveries, self._window, self.source.name, document)
            self.notice.say(text.format(id=document), Tone.GOOD, [(_("Show its deliveries"), show)])

        self._run(
            _("Issuing"), lambda _progress: sandboxing.issue(self._workspace, self.source, scenario), report
        )

    def make_key(self) -> None:
        def work(_progress: Progress) -> Secret:
            url = f"{self._session.require_url()}/{self.source.name}"
            return sandboxing.make_key(self._workspace, self.source, url)

        def report(secret: Secret) -> None:
            text = _(
                "The sandbox now signs with {key}. Older keys stay live until you retire them in Secrets."
            )
            self.notice.say(text.format(key=secret.key_id), Tone.GOOD, self._offers_for(secret))

        self._run(_("Making a key"), work, report)

    def _ask(self, title: str, words: str, chosen: Subscription, verb: str, then: Slot) -> None:
        words = f"{vendor_api.caution(self.stakes)} {words}\n\n{chosen.url}".strip()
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
        offers: Offers = ()
        if isinstance(error, ApiError) and error.status is None and self.source.sandbox:
            offers = [(_("Start the sandbox"), self._facilities.sandbox.open)]
        self.notice.say(str(error), Tone.BAD, offers)
        if isinstance(error, ApiError) and error.code == DISABLED:  # The list then shows the way out.
            self._session.jobs.run(
                lambda _progress: subscriptions.best_known(self._workspace, self.source),
                always=self.changed.emit,
            )

    def _granted(self, done: str, granted: Granted) -> None:
        self.newest = granted.subscription_id
        self._set_busy(False)
        live = [_("The new secret is live in the receiver.")] if granted.secret else []
        tone = Tone.WARNING if granted.withheld or not granted.understood else Tone.GOOD
        first = done if granted.understood else _("The vendor answered, but not as expected.")
        self.notice.say(" ".join([first, *live, *granted.notes]), tone, self._offers_for(granted.secret))

    def _offers_for(self, secret: Secret | None) -> Offers:
        self._offered = secret
        return [(_("Copy the secret"), partial(copy_secret, self._session, secret))] if secret else []
