"""Lists the manual's pages."""

from pathlib import Path
from typing import NamedTuple

from hookscope.bundled import MANUAL
from hookscope.i18n import current_language


class Page(NamedTuple):
    path: Path
    markdown: str

    @property
    def title(self) -> str:
        return self.markdown.partition("\n")[0].lstrip("# ")


def manual_pages() -> list[Page]:
    """Returns the guides in the user's language, if there are any, and then the English manual."""
    guides = MANUAL / "docs" / current_language()
    english = _pages_of(guides.parent, MANUAL / "README.md")
    return _pages_of(guides, guides / "README.md") + english if guides.is_dir() else english


def _pages_of(folder: Path, index_path: Path) -> list[Page]:
    """Returns an index, and then the folder's pages in the order of the table that ends the index."""
    index = _read(index_path)
    paths = sorted(set(folder.glob("*.md")) - {index_path}, key=lambda path: index.markdown.rfind(path.name))
    return [index, *map(_read, paths)]


def _read(path: Path) -> Page:
    return Page(path, path.read_text("utf-8"))
