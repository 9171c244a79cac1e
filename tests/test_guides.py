"""The guides name real buttons. In a guide, bold type is for the window's own words and nothing else."""

import re
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication

from hookscope import i18n
from hookscope.gui.timeline.document_view import DocumentView
from hookscope.i18n import _
from tests.support.captions import assert_nothing_is_clipped, captions, read_catalogue
from tests.support.files import as_curl, pretty, signed
from tests.support.handlers import vendor_handler
from tests.support.traffic import SECRET, notta_body

DOCS = Path(__file__).parents[1] / "docs"
FOLDERS = {"en": DOCS, "es": DOCS / "es"}
GUIDES = ["support.md", "qa.md", "integrators.md"]
# Only the catalogue vouches for these. They need a tunnel, another vendor, the demo or a finished check.
OFF_THE_TOUR = [
    "Public: {url}",
    "Copy the URL",
    "Send a local test",
    "Sample run",
    "Save as a file…",
    "Save as JUnit XML…",
]


def bare(caption):
    """A caption as a guide may name it: without its mnemonic, its dots, or a value after a colon."""
    return re.sub(r"&|…$|: \{.*", "", caption)


def names_in(language, guide):
    bold = re.findall(r"\*\*(.+?)\*\*", " ".join((FOLDERS[language] / guide).read_text("utf-8").split()))
    return [bare(name) for each in bold for name in each.split(" → ")]


@pytest.mark.parametrize("guide", GUIDES)
def test_a_guide_and_its_translation_name_the_same_real_buttons_in_the_same_order(guide):
    real = {(bare(entry.msgid), bare(entry.msgstr)) for entry in read_catalogue("es")}
    english, spanish = names_in("en", guide), names_in("es", guide)
    assert len(english) > 20
    assert [pair for pair in zip(english, spanish, strict=False) if pair not in real] == []
    assert len(english) == len(spanish)


def test_the_spanish_index_names_real_buttons():
    assert set(names_in("es", "README.md")) <= {bare(entry.msgstr) for entry in read_catalogue("es")}


@pytest.mark.parametrize("path", sorted(FOLDERS["es"].glob("*.md")), ids=lambda path: path.name)
def test_a_spanish_page_says_who_translated_it(path):
    assert "model-translated" in path.read_text("utf-8")


class Tour:
    """Works the window by its English captions, in any language, and keeps every caption that it meets."""

    def __init__(self, ui):
        self.ui, self.seen = ui, set()

    def look(self):
        self.ui.qtbot.wait(20)
        self.seen.update(map(bare, captions(self.ui.window)))
        self.seen.update(entry.text for entry in self.ui.window.sidebar.entries)
        assert_nothing_is_clipped(self.ui)

    def press(self, *buttons):
        for text in buttons:
            self.ui.press(_(text))
            self.look()

    def press_tool(self, text):
        self.ui.press(bare(_(text)))
        self.look()

    def sees(self, text):
        self.ui.sees(_(text))
        self.look()

    def close_the_dialog(self):
        self.ui.until(lambda: self.ui.front() is not self.ui.window)
        self.look()
        self.ui.front().reject()

    def unseen(self, guide):
        return set(names_in(i18n.current_language(), guide)) - self.seen


@pytest.fixture(params=FOLDERS)
def tour(request, open_ui):
    i18n.set_language(request.param)
    return Tour(open_ui())


def test_the_support_guide_can_be_followed(tour, handler):
    ui, body, handler.answer = tour.ui, notta_body(), vendor_handler("apifact")

    def paste(text, secret, finding):
        QApplication.clipboard().setText(text)
        ui.trigger(_("Import from the clipboard…"))
        ui.type(_("Secret"), secret)
        tour.look()
        tour.press("Import")
        tour.sees(finding)

    paste(as_curl(body, signed(body)).decode(), "another", "No cause proved")
    paste("\n".join(": ".join(header) for header in signed(body)), SECRET, "Inconclusive")
    paste(as_curl(pretty(body), signed(body)).decode(), SECRET, "Rewritten JSON")
    paste(as_curl(body, signed(body)).decode(), SECRET, "Verified")
    tour.press_tool("Replay…")
    ui.type(_("Send to"), handler.url)
    tour.press("Re-signed", "Replay", "Diagnose…")
    tour.close_the_dialog()
    tour.press("Reply to the customer…", "Copy")
    assert _("We have looked at the webhook message.") in QApplication.clipboard().text()
    ui.trigger(_("Export…"))
    tour.sees("Format")
    assert tour.unseen("support.md") == set()


def test_the_other_guides_can_be_followed_in_the_sandbox(tour, handler):
    ui = tour.ui
    ui.listen()
    tour.press("Start the sandbox", "Subscribe…", "Subscribe", "Send a test", "Show it")
    ui.open_pane(_("Subscriptions"))
    tour.press_tool("Rotate the secret…")
    tour.close_the_dialog()
    ui.open_pane(_("Handlers"))
    tour.press("Add a destination…")
    ui.type(_("URL"), handler.url)
    tour.press("Add destination")
    ui.until(lambda: ui.front() is ui.window)
    ui.open_pane(_("Secrets"))
    tour.look()
    ui.open_pane(_("Send"))
    tour.press("Reply rule…", "Start the rule", "End the rule", "Check a handler", "Play a scenario", "Play")
    tour.press("Show the timeline")
    ui.until(lambda: ui.window.findChild(DocumentView).document)
    tour.press_tool("Expect others to go like this one…")
    tour.close_the_dialog()
    ui.trigger(_("Add a source…"))
    tour.look()
    assert tour.unseen("integrators.md") | tour.unseen("qa.md") <= {bare(_(name)) for name in OFF_THE_TOUR}
