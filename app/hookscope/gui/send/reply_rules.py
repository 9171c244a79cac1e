"""Setting a reply rule, and the banner that shows it for as long as it holds."""

from functools import partial

from PySide6.QtWidgets import QSpinBox

from hookscope.errors import HookscopeError
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import check_box, spin_box
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.layout import row
from hookscope.gui.widgets.notices import Notice
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.reply_rule import ReplyRule
from hookscope.model.source import Source
from hookscope.receiver.messages import Listening
from hookscope.usecases.receiver.reply_rules import MAX_DELAY, checked_rule, describe_rule, disabling_warning


class RuleDialog(Dialog):
    def __init__(self, window: MainWindow, source: Source) -> None:
        words = _(
            "Refuse good deliveries on purpose, to see the vendor retry. It ends when the window closes."
        )
        super().__init__(
            window, _("Reply rule for {source}").format(source=source.name), words, _("Start the rule")
        )
        self._window, self._source = window, source
        profile = window.session.workspace.vendors.get(source.vendor)
        rule = window.session.supervisor.rules.get(source.name, ReplyRule(503, 0, 2))
        past_timeout = min(MAX_DELAY, (profile.transport.timeout if profile else 10) + 2)
        self._status = self._optional(_("Answer with the status"), rule.status, 503, 200, 599)
        self._delay = self._optional(
            _("Seconds to wait first"), round(rule.delay), past_timeout, 1, MAX_DELAY
        )
        self._first = self._optional(
            _("Only for the first attempts of each event"), rule.first_attempts, 2, 1, 1000
        )
        if warning := disabling_warning(profile):
            notice = Notice()
            self.body.addWidget(notice)
            notice.say(warning, Tone.WARNING)

    def submit(self) -> None:
        status, delay, first = (
            box.value() if box.isEnabled() else None for box in (self._status, self._delay, self._first)
        )
        session, rule = self._window.session, ReplyRule(status, delay or 0, first)
        if not isinstance(session.receiver, Listening):
            self.show_error(
                HookscopeError(_("A rule needs this window's own receiver, which is not running."))
            )
            return
        self.run_and_close(
            session.jobs,
            lambda _progress: session.supervisor.set_rule(self._source.name, checked_rule(rule)),
            lambda _none: _show_banner(self._window, self._source),
        )

    def _optional(self, name: str, value: int | None, default: int, minimum: int, maximum: int) -> QSpinBox:
        switch, box = check_box(name, bool(value)), spin_box(name, value or default, minimum, maximum)
        box.setEnabled(bool(value))
        switch.toggled.connect(box.setEnabled)
        self.body.addLayout(row((switch, 1), box))
        return box

    def reject(self) -> None:
        if self.submit_button.isEnabled():  # A rule that is on its way must get its banner.
            super().reject()


def _show_banner(window: MainWindow, source: Source) -> None:
    session, topic = window.session, f"rule {source.name}"
    if rule := session.supervisor.rules.get(source.name):
        said = describe_rule(source.name, rule, session.workspace.vendors.get(source.vendor))
        buttons = [(_("End the rule"), partial(_end, window, source))]
        window.banners.say(topic, _("Reply rule: {rule}").format(rule=said), Tone.WARNING, buttons)
    else:
        window.banners.drop(topic)


def _end(window: MainWindow, source: Source) -> None:
    supervisor = window.session.supervisor
    window.session.jobs.run(
        lambda _progress: supervisor.set_rule(source.name, None), lambda _none: _show_banner(window, source)
    )
