"""What the window can do to a destination and its queue."""

from collections.abc import Callable, Sequence
from functools import partial

from hookscope.gui.handlers.dialog import DestinationDialog
from hookscope.gui.handlers.starter import StarterDialog
from hookscope.gui.widgets.dialogs import ask
from hookscope.gui.window import MainWindow
from hookscope.i18n import _, ngettext
from hookscope.model.destination import Destination
from hookscope.text import format_count
from hookscope.usecases.forwarding import controls
from hookscope.usecases.forwarding.destinations import remove_destination
from hookscope.usecases.forwarding.status import DestinationStatus
from hookscope.usecases.workspace import Workspace


class HandlerActions:
    def __init__(self, window: MainWindow) -> None:
        self._window, self._session = window, window.session

    def add(self, source: str | None = None) -> None:
        """Opens the form for a new destination, by default of the source that the sidebar has chosen."""
        names = [each.name for each in self._session.overview.sources]
        chosen = source or self._window.sidebar.entry.source
        DestinationDialog(self._window, Destination(chosen if chosen in names else names[0], "", "")).open()

    def edit(self, destination: Destination) -> None:
        DestinationDialog(self._window, destination).open()

    def show_starter(self, source: str | None = None) -> None:
        """Shows a handler to start from, by default for the vendor of the sidebar's source."""
        vendors = {each.name: each.vendor for each in self._session.overview.sources if each.vendor}
        vendor = vendors.get(source or self._window.sidebar.entry.source or "")
        StarterDialog(self._window, self._session, vendor or next(iter(vendors.values()), None)).open()

    def remove(self, status: DestinationStatus) -> None:
        words = [_("Its secret and headers are removed with it.")] * bool(status.destination.secret_ids)
        if left := status.waiting + status.failed:
            text = ngettext(
                "It has not accepted {count} delivery. That stays in the log, marked as held.",
                "It has not accepted {count} deliveries. They stay in the log, marked as held.",
                left,
            )
            words.append(text.format(count=format_count(left)))
        title = _("Remove {name}?").format(name=status.destination.title)
        remove = partial(self._run, remove_destination, status.destination)
        ask(self._window, title, " ".join(words) or _("Nothing is waiting for it."), _("Remove"), remove)

    def pause(self, destination: Destination) -> None:
        self._run(controls.pause, destination)

    def resume(self, destination: Destination) -> None:
        self._run(controls.resume, destination)

    def step(self, destination: Destination) -> None:
        self._run(controls.step, destination)

    def skip(self, destination: Destination, ids: Sequence[int] = ()) -> None:
        self._run(partial(controls.skip, ids=ids), destination)

    def send_again(self, destination: Destination, ids: Sequence[int] | None = None) -> None:
        self._run(partial(controls.send_again, ids=ids), destination)

    def _run(self, work: Callable[[Workspace, Destination], object], destination: Destination) -> None:
        self._session.jobs.run(lambda _progress: work(self._session.workspace, destination))
