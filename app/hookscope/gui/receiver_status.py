"""Shows whether the receiver is listening, and offers a fix when it is not."""

from functools import partial

from hookscope.gui.session import Session
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import IconWidget, action, label, tool
from hookscope.gui.widgets.layout import row
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.receiver.messages import Listening, Stopped, StopReason
from hookscope.text import format_count
from hookscope.usecases.deliveries.overview import forget_refusals
from hookscope.usecases.workspaces.ports import take_free_port


def install(window: MainWindow) -> None:
    session, light, words = window.session, IconWidget("dot"), label(role="strong")
    copy = action(window, _("Copy the receiver's URL"), lambda: session.copy(session.url or ""), icon="copy")
    window.header.addLayout(row(light, words, tool(copy, with_text=False), spacing=4))

    def show_state() -> None:
        match state := session.receiver:
            case Listening():
                tone, text = Tone.GOOD, _("Listening on {address}").format(address=state.address)
            case Stopped(other=Listening() as other):
                tone, text = (
                    Tone.WARNING,
                    _("Watching the receiver on {address}").format(address=other.address),
                )
            case Stopped():
                tone, text = Tone.BAD, _("Not listening")
            case _:
                tone, text = Tone.MUTED, _("Starting the receiver…")
        light.set_icon("dot", Tone.BAD if session.storage_error else tone)
        words.setText(text)
        copy.setEnabled(session.url is not None)
        _explain(window)

    session.receiver_changed.connect(show_state)
    refusals = _RefusalBanner(window)
    session.changed.connect(lambda: refusals.update())
    show_state()


def _explain(window: MainWindow) -> None:
    session, state = window.session, window.session.receiver
    if session.storage_error:
        consequence = _("Until then deliveries get 503, so that vendors send them again.")
        window.banners.say("log", f"{session.storage_error} {consequence}", Tone.BAD)
    else:
        window.banners.drop("log")
    if not isinstance(state, Stopped):
        window.banners.drop("receiver")
        return
    text, tone, buttons = state.message, Tone.BAD, [(_("Try again"), partial(session.start_receiver))]
    if state.reason is StopReason.PORT:
        buttons.insert(0, (_("Use a free port"), partial(_use_free_port, session)))
    elif state.reason is StopReason.DIED:
        buttons = [(_("Start it again"), partial(session.start_receiver))]
    elif state.reason is StopReason.OTHER_INSTANCE:
        text, tone = (
            _("{problem} Meanwhile this window shows what the other one receives.").format(problem=text),
            Tone.WARNING,
        )
    window.banners.say("receiver", text, tone, buttons)


def _use_free_port(session: Session) -> None:
    """Moves the receiver to a free port, which any workspace but the default one remembers."""
    folders = session.workspace.folders
    if folders.is_default:
        session.start_receiver(0)
    else:
        session.jobs.run(lambda _progress: take_free_port(folders), session.start_receiver)


class _RefusalBanner:
    def __init__(self, window: MainWindow) -> None:
        self._window, self._shown = window, 0
        self.update()

    def update(self) -> None:
        session = self._window.session
        count, before = session.overview.counters.refused, self._shown
        self._shown = count
        if not count:
            self._window.banners.drop("refused")
        elif count != before:
            text = _(
                "Requests not stored, for lack of room: {count}. New signed events still get in. "
                "Delete refused, inbox or duplicate deliveries to make room."
            )
            dismiss = partial(session.jobs.run, lambda _progress: forget_refusals(session.workspace))
            self._window.banners.say(
                "refused", text.format(count=format_count(count)), Tone.WARNING, [(_("Dismiss"), dismiss)]
            )
