"""Shows a handler's response: its status, headers and body."""

from functools import partial

from hookscope.gui.jobs import LatestJob
from hookscope.gui.session import Session
from hookscope.gui.widgets.code import CodeView, body_spans
from hookscope.i18n import _
from hookscope.model.response import Response
from hookscope.usecases.replay.response_text import response_text


class ResponseView(CodeView):
    def __init__(self, session: Session) -> None:
        super().__init__(_("Reply"))
        self._latest_job = LatestJob(session.jobs, self)

    def show_response(self, response: Response | None) -> None:
        if response is None:
            self._latest_job.cancel()
            self.show_text("", body_spans)
        else:
            self._latest_job.run(lambda _progress: response_text(response), partial(self._show, response))

    def _show(self, response: Response, text: str) -> None:
        self.show_text(text, body_spans)
        if response.body and not response.ok:  # The reason for a refusal matters more than its headers.
            self.verticalScrollBar().setValue(len(response.headers) + 2)
