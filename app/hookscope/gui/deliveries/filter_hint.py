"""The banner that suggests a better term for the filter that is typed."""

from functools import partial

from PySide6.QtCore import QObject

from hookscope.errors import HookscopeError
from hookscope.gui.jobs import LatestJob
from hookscope.gui.theme import Tone
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.usecases.deliveries.query import check_filter
from hookscope.usecases.deliveries.suggestions import Suggestion, suggest


class FilterHint(QObject):
    """Asks for a suggestion when the filter settles, and when its list turns out empty or stops being so."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._box, self._model, self._notice = (
            window.filter_box,
            window.deliveries.model,
            window.deliveries.hint,
        )
        self._workspace, self._job = window.session.workspace, LatestJob(window.session.jobs, self)
        self._asked = ("", True)
        self._box.settled.connect(self._update)
        self._model.updated.connect(self._update)

    def _update(self) -> None:
        if self._box.typing:
            return
        text = self._box.text()
        matched = bool(self._model.ids) or not self._model.complete
        try:
            check_filter(text)
        except HookscopeError:
            matched = False
        if (text, matched) == self._asked:
            return
        if text != self._asked[0]:
            self._notice.hide()
        self._asked = text, matched
        self._job.run(
            lambda _progress: suggest(self._workspace, text, matched=matched),
            self._show,
            failed=lambda _error: self._notice.hide(),
        )

    def _show(self, suggestion: Suggestion | None) -> None:
        if suggestion:
            take = partial(self._box.setText, suggestion.text)
            self._notice.say(suggestion.message, Tone.ACCENT, [(_("Use it"), take)])
        else:
            self._notice.hide()
