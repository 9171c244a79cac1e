"""Asks before the window closes on secrets that only its memory holds."""

from hookscope.gui.widgets.dialogs import ask
from hookscope.gui.window import MainWindow
from hookscope.i18n import _


def guard_secrets_in_memory(window: MainWindow) -> None:
    """Holds up quitting, and a switch of workspace, until the user agrees to lose each such secret."""
    workspace, given_up = window.session.workspace, set[str]()

    def close_anyway() -> None:
        given_up.update(workspace.vault.memory)
        window.close_again()

    def may_close() -> bool:
        overview, at_stake = window.session.overview, workspace.vault.memory.keys() - given_up
        holders = {each.source for each in overview.secrets if each.entry in at_stake}
        names = [each.name for each in overview.sources if each.name in holders and not each.sandbox]
        if workspace.temporary or not names:
            return True
        words = _(
            "The secrets of {sources} are kept only in memory, and a vendor may not show them again. "
            "To keep them, cancel, and copy them from the Secrets pane."
        ).format(sources=", ".join(names))
        ask(window, _("Close, and lose secrets?"), words, _("Close anyway"), close_anyway)
        return False

    window.may_close.append(may_close)
