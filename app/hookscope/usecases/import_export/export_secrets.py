"""The secrets that an export must leave out, and what to do about those that cannot be read."""

from hookscope.errors import HookscopeError
from hookscope.formats.export_item import ExportItem
from hookscope.i18n import _
from hookscope.masking.request_search import secrets_at
from hookscope.model.source import Storage
from hookscope.store import secret_spans
from hookscope.store import sources as source_store
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.held_keys import secret_keys


class ExportSecrets:
    """Gives the secrets that can be read now, and those that each request was seen to hold on arrival."""

    def __init__(self, workspace: Workspace) -> None:
        self._log, vault = workspace.log, workspace.vault
        profiles = {
            each.name: workspace.vendors.get(each.vendor) for each in source_store.all_sources(self._log)
        }
        keys = secret_keys(vault.keys(source_store.all_secrets(self._log)), profiles)
        self.values = [*(key.value for key in keys if key.value), *vault.memory.values()]
        unreadable = [key.secret for key in keys if key.value is None]
        self._locked = {each.id for each in unreadable if vault.is_locked(each)}
        self._unset = {each.id: each.entry for each in unreadable if each.storage is Storage.ENVIRONMENT}
        self.unset_variables: set[str] = set()
        """The variables whose secrets could be looked for neither on arrival nor now."""

    def found_in(self, item: ExportItem) -> list[str]:
        """Returns the secrets that the item's request held on arrival.

        It raises where a locked keyring hides a secret that the item has never been searched for.
        """
        spans, searched_for = secret_spans.of_delivery(self._log, item.delivery.id)
        if item.replies or item.delivery.note:  # These came after the search.
            searched_for = set()
        if self._locked - searched_for:
            problem = _(
                "The keyring is locked, so #{id} cannot be checked for secrets. Unlock it and export again."
            )
            raise HookscopeError(problem.format(id=item.delivery.id))
        self.unset_variables |= {name for each, name in self._unset.items() if each not in searched_for}
        return secrets_at(item.arrival.request, spans)
