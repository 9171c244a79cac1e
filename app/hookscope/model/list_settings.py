"""What a user has set up for the list of deliveries: its columns, and saved filters."""

from msgspec import Struct

BUILT_IN_COLUMNS = ("id", "time", "source", "event", "document", "reply", "verdict", "handler", "flags")


class ColumnSetting(Struct, frozen=True):
    """One column of the list."""

    key: str
    """One of `BUILT_IN_COLUMNS`, or a field such as `body.data.folio` or `header.user-agent`."""
    hidden: bool = False
    width: int | None = None
    """In pixels, or None for the usual width."""


class SavedFilter(Struct, frozen=True):
    """A filter that has a name and a place in the sidebar."""

    name: str
    filter: str
