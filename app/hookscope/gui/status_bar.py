"""The status bar: brief messages, and the progress of long jobs with a Cancel button."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from hookscope.gui.jobs import Job
from hookscope.gui.session import Session
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import button, label
from hookscope.gui.widgets.layout import named, panel, row
from hookscope.i18n import _
from hookscope.text import visible

_STEPS = 1000


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._jobs = session.jobs
        self._name = label(tone=Tone.MUTED)
        self._bar = named(QProgressBar(textVisible=False), _("Progress"))
        self._bar.setMaximumWidth(160)
        self._work = panel(
            row(self._name, self._bar, button(_("Cancel"), self._cancel, "link"), margins=(8, 0))
        )
        self.addPermanentWidget(self._work)
        self._work.hide()
        self._timer = QTimer(self, interval=150)  # Work that ends sooner never shows.
        self._timer.timeout.connect(self._show_progress)
        session.jobs.labelled_job_started.connect(lambda: self._timer.isActive() or self._timer.start())
        session.status_message.connect(lambda text: self.showMessage(f"  {visible(text)}", 6000))

    def _newest(self) -> Job | None:
        return next((job for job in reversed(self._jobs.running) if job.label and not job.cancelled), None)

    def _show_progress(self) -> None:
        job = self._newest()
        self._work.setVisible(job is not None)
        if job is None:
            self._timer.stop()
            return
        self._name.setText(job.label or "")
        self._bar.setMaximum(_STEPS if job.total else 0)
        self._bar.setValue(_STEPS * job.done // (job.total or 1))

    def _cancel(self) -> None:
        if job := self._newest():
            job.cancel()
