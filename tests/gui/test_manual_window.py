import re

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextCursor, QTextDocument
from PySide6.QtWidgets import QApplication, QLabel, QToolButton

from hookscope.gui.manual.pages import manual_pages
from hookscope.gui.manual.window import ManualWindow
from hookscope.gui.theme import apply_theme, colour
from hookscope.i18n import using_language


@pytest.fixture
def manual(qtbot):
    apply_theme("light")
    window = ManualWindow()
    qtbot.addWidget(window)
    window.show()
    return window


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


def test_help_opens_one_manual(ui):
    ui.trigger("Manual")
    ui.trigger("Manual")
    [manual] = [each for each in QApplication.topLevelWidgets() if isinstance(each, ManualWindow)]
    assert manual.isVisible() and "webhook" in manual.view.toPlainText()
    manual.close()


def test_a_link_leads_to_its_heading_and_back(qtbot, manual):
    assert manual.contents.currentItem().text(0) == "Hookscope"
    manual.contents.setCurrentItem(
        next(each for each in listed(manual) if each.text(0) == "The command line")
    )
    click(qtbot, manual.view, "interrupted rotation")
    heading = manual.view.document().find("Interrupted rotations")
    assert manual.contents.currentItem().text(0) == "Stored data and security"
    assert manual.view.viewport().rect().contains(manual.view.cursorRect(heading).center())
    qtbot.mouseClick(manual.findChild(QToolButton), Qt.MouseButton.LeftButton)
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


def test_a_search_lists_the_pages_and_shows_the_text(manual):
    manual.search.setText("TOO_OFTEN")
    assert [item.text(0) for item in listed(manual)] == ["The board and expectations"]
    assert manual.view.textCursor().selectedText() == "too_often"
    manual.search.setText("no such words")
    assert (listed(manual), manual.findChild(QLabel).isVisible()) == ([], True)


def test_links_follow_the_theme(manual):
    apply_theme("dark")
    link = manual.view.document().find("vendor profiles")
    assert link.charFormat().foreground().color() == colour("accent")


def test_in_spanish_it_opens_on_the_spanish_guides(qtbot):
    apply_theme("light")
    with using_language("es"):
        manual, pages = ManualWindow(), manual_pages()
    qtbot.addWidget(manual)
    assert manual.view.source().path().endswith("docs/es/README.md")
    assert [page.path.parent.name for page in pages[:4]] == ["es"] * 4
    assert pages[4:] == manual_pages()
