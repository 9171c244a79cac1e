"""Carries out what the first-run screen offers, and plays the demo's traffic."""

from functools import partial

from hookscope.gui.import_export.import_dialog import ImportDialog
from hookscope.gui.sources.actions import add_source
from hookscope.gui.subscriptions.sandbox_host import SandboxHost
from hookscope.gui.welcome.screen import Welcome
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.receiver.messages import Listening
from hookscope.usecases.deliveries.query import Query, find_deliveries, newest_id
from hookscope.usecases.demo import play_demo, send_first_sample


def install(window: MainWindow) -> None:
    if window.session.workspace.temporary:
        _play_demo_once_listening(window)
    elif welcome := window.findChild(Welcome):
        welcome.sample_requested.connect(partial(_send_sample, window, welcome))
        welcome.sandbox_requested.connect(SandboxHost.of(window).open)
        welcome.source_requested.connect(partial(add_source, window))
        welcome.import_requested.connect(lambda: ImportDialog(window).open())


def _send_sample(window: MainWindow, welcome: Welcome) -> None:
    session = window.session

    def send(_progress: Progress) -> int:
        send_first_sample(session.workspace, session.require_url())
        return newest_id(session.workspace)

    welcome.sample.setEnabled(False)
    session.jobs.run(send, window.reveal, always=welcome.show_address, label=_("Sending"))


def _play_demo_once_listening(window: MainWindow) -> None:
    session, sandbox, played = window.session, SandboxHost.of(window), False

    def send(progress: Progress) -> int:
        sandbox.ensure_running()
        play_demo(session.workspace, session.require_url())
        return find_deliveries(session.workspace, Query("is:out_of_order"), last=1)[0]

    def play() -> None:
        nonlocal played
        if isinstance(session.receiver, Listening) and not played:
            played = True
            session.jobs.run(send, window.reveal, label=_("Sending"))

    session.receiver_changed.connect(play)
    play()
