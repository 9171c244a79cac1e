from PySide6.QtWidgets import QApplication, QPlainTextEdit

from tests.support.files import PASTES, bring_in


def test_a_spanish_reply_is_copied_from_an_english_window(workspace, open_ui, cli):
    bring_in(workspace, (PASTES / "curl-cut-short.txt").read_bytes(), secret="sample-secret-01")
    ui = open_ui()
    ui.select(1)
    ui.trigger("Reply to the customer…")
    text = ui.control("Reply for the customer", QPlainTextEdit)
    assert "the content is cut short" in ui.until(text.toPlainText)
    ui.pick("Language", "Español")
    spanish = text.toPlainText()
    assert "el contenido está cortado" in spanish
    assert cli("show", "1", "--customer-reply", "es").stdout.strip() == spanish
    text.appendPlainText("Saludos")
    ui.pick("Language", "English")
    ui.pick("Language", "Español")
    ui.press("Copy")
    assert QApplication.clipboard().text() == spanish + "\nSaludos"

    ui.press("Reply to the customer…")
    assert ui.until(ui.control("Reply for the customer", QPlainTextEdit).toPlainText) == spanish
