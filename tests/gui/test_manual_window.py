import re

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextCursor, QTextDocument

from hookscope.gui.manual.pages import manual_pages
from hookscope.gui.theme import apply_theme, colour


@pytest.fixture
def manual(ui):
    ui.trigger("Manual")
    return ui.front()


def listed(manual):
    items = map(manual.contents.topLevelItem, range(manual.contents.topLevelItemCount()))
    return [item for item in items if not item.isHidden()]


def click(qtbot, view, words):
    view.moveCursor(QTextCursor.MoveOperation.Start)
    assert view.find(words)
    view.moveCursor(QTextCursor.MoveOperation.Left)
    qtbot.mouseClick(
        view.viewport(), Qt.MouseButton.LeftButton, pos=view.cursorRect().center() + QPoint(6, 0)
    )


def test_a_link_leads_to_its_heading_and_back(qtbot, ui, manual):
    click(qtbot, manual.view, "Every command")  # Plain words, which lead nowhere.
    assert manual.contents.currentItem().text(0) == "Hookscope"
    click(qtbot, manual.view, "The command line")
    assert manual.contents.currentItem().text(0) == "The command line"
    click(qtbot, manual.view, "interrupted rotation")
    heading = manual.view.document().find("Interrupted rotations")
    assert manual.contents.currentItem().text(0) == "Stored data and security"
    assert manual.view.viewport().rect().contains(manual.view.cursorRect(heading).center())
    ui.press("Back")
    assert manual.contents.currentItem().text(0) == "The command line"


def test_every_page_shows_with_its_tables_and_images(manual):
    document = manual.view.document()
    for item, page in zip(listed(manual), manual_pages(), strict=True):
        manual.contents.setCurrentItem(item)
        assert document.firstBlock().text() == page.title
        assert len(document.rootFrame().childFrames()) == len(re.findall(r"\n *\| ?---", page.markdown))
        assert "\\|" not in document.toPlainText()
        for name in re.findall(r"!\[.*?\]\((.*?)\)", page.markdown):
            assert not document.resource(QTextDocument.ResourceType.ImageResource, name).isNull()


def test_a_search_lists_the_pages_and_shows_the_text(ui, manual):
    ui.type("Search the manual", "TOO_OFTEN")
    assert [item.text(0) for item in listed(manual)] == ["The board and expectations"]
    assert manual.view.textCursor().selectedText() == "too_often"
    ui.type("Search the manual", "no such words")
    ui.sees("No page has that text.")


def test_links_follow_the_theme(manual):
    apply_theme("dark")
    link = manual.view.document().find("vendor profiles")
    assert link.charFormat().foreground().color() == colour("accent")
