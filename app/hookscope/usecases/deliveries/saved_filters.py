"""Saving a filter under a name, and finding it again."""

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.list_settings import SavedFilter
from hookscope.store import list_settings
from hookscope.usecases.deliveries.query import check_filter
from hookscope.usecases.workspace import Workspace

_MAX_NAME = 60


def saved_filters(workspace: Workspace) -> list[SavedFilter]:
    return list_settings.saved_filters(workspace.log)


def saved_filter(workspace: Workspace, name: str) -> SavedFilter:
    """Returns the filter with this name, in any case."""
    if found := _named(workspace, name):
        return found
    raise HookscopeError(_("No saved filter is named {name}.").format(name=name))


def save_filter(workspace: Workspace, name: str, text: str, *, replacing: str | None = None) -> SavedFilter:
    """Saves a valid filter. It takes the place of the one named `replacing`, and never of any other."""
    saved = SavedFilter(" ".join(name.split()), text.strip().encode("utf-8", "replace").decode())
    if not (0 < len(saved.name) <= _MAX_NAME and saved.name.isprintable()):
        raise HookscopeError(_("Give the filter a name of up to {count} characters.").format(count=_MAX_NAME))
    if not saved.filter:
        raise HookscopeError(_("There is no filter to save. Type one first."))
    check_filter(saved.filter)
    with workspace.log.writing():
        if replacing and (old := _named(workspace, replacing)):
            list_settings.delete_filter(workspace.log, old.name)
        if taken := _named(workspace, saved.name):
            raise HookscopeError(_("A saved filter is already named {name}.").format(name=taken.name))
        list_settings.add_filter(workspace.log, saved)
    return saved


def remove_filter(workspace: Workspace, name: str) -> None:
    list_settings.delete_filter(workspace.log, saved_filter(workspace, name).name)


def _named(workspace: Workspace, name: str) -> SavedFilter | None:
    wanted = " ".join(name.split()).casefold()
    return next((each for each in saved_filters(workspace) if each.name.casefold() == wanted), None)
