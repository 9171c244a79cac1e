"""The Send pane, which either plays a scenario or checks a handler."""

from typing import Any

from PySide6.QtWidgets import QStackedWidget

from hookscope.errors import HookscopeError
from hookscope.gui.send.handler_check import CheckRunner
from hookscope.gui.send.runner import Runner
from hookscope.gui.send.scenario import ScenarioRunner
from hookscope.gui.sources.actions import set_rule
from hookscope.gui.sources.base_pane import SourcePane
from hookscope.gui.widgets.controls import button, button_group
from hookscope.gui.widgets.layout import rule
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.source import Source


class SendPane(SourcePane):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(
            window, "send", _("A source gives the vendor to imitate, and the secret to sign with.")
        )
        self._runners: list[Runner[Any]] = [ScenarioRunner(window), CheckRunner(window)]
        pages, modes = QStackedWidget(), button_group(self, _("Play a scenario"), _("Check a handler"))
        for runner, switch in zip(self._runners, modes.buttons(), strict=True):
            pages.addWidget(runner)
            self.toolbar.addWidget(switch)
        modes.idClicked.connect(pages.setCurrentIndex)
        self.toolbar.addStretch()
        self.toolbar.addWidget(button(_("Reply rule…"), self._set_rule, icon="refresh"))
        self.body.addWidget(rule())
        self.body.addWidget(pages, 1)

    def show_source(self, source: Source, *, source_changed: bool) -> None:
        for runner in self._runners:
            try:
                runner.show_source(source, source_changed=source_changed)
            except HookscopeError as error:  # Its vendor's profile is gone or bad.
                runner.source = None
                runner.notice.fail(error)

    def _set_rule(self) -> None:
        if self.source:
            set_rule(self.main_window, self.source)
