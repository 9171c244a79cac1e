"""Leads to a new vendor from a delivery, and says when a profile of the user's is bad."""

from functools import partial

from PySide6.QtCore import QTimer

from hookscope.gui.jobs import LatestJob
from hookscope.gui.theme import Tone
from hookscope.gui.vendors.dialog import SecretStep
from hookscope.gui.widgets.controls import Slot, action
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.source import INBOX
from hookscope.usecases.deliveries.inspection import Inspection

_PROFILE_CHECK_MS = 1000


def install(window: MainWindow) -> None:
    session, detail = window.session, window.deliveries.detail
    vendors = session.workspace.vendors
    open_folder = partial(session.open_folder, session.workspace.folders.vendors)
    shown: dict[str, str] = {}

    def add_vendor() -> None:
        if detail.inspection:
            SecretStep(window, detail.inspection).open()

    def verdict_links(inspection: Inspection) -> list[tuple[str, Slot]]:
        unknown = inspection.delivery.source == INBOX.name and inspection.delivery.vendor is None
        if unknown and inspection.arrival.request.body:
            return [(_("New vendor from this delivery…"), add_vendor)]
        return []

    def show_problems(_edited: bool) -> None:
        nonlocal shown
        if vendors.problems == shown:
            return
        shown = dict(vendors.problems)
        if vendors.problems:
            text = _("This profile is not in use. {problem}")
            problems = "\n".join(
                text.format(problem=problem) for problem in list(vendors.problems.values())[:3]
            )
            window.banners.say("profiles", problems, Tone.WARNING, [(_("Open the folder"), open_folder)])
        else:
            window.banners.drop("profiles")

    window.deliveries.add_action(
        _("New vendor from this delivery…"), lambda _ids: add_vendor(), needs=lambda count: count == 1
    )
    detail.link_providers.append(verdict_links)
    window.source_menu.addSeparator()
    window.source_menu.addAction(action(window, _("Open the folder for your own vendors"), open_folder))

    checks, timer = LatestJob(session.jobs, window), QTimer(window, interval=_PROFILE_CHECK_MS)
    timer.timeout.connect(lambda: checks.run(lambda _progress: vendors.refresh(), show_problems))
    timer.start()
