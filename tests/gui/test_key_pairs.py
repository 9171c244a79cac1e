from PySide6.QtGui import QGuiApplication


def test_the_send_pane_offers_a_test_key_pair(ui, add_source, handler):
    add_source("discord", secret="ab" * 32)
    ui.open_pane("Send")
    ui.type("Send to", handler.url)
    ui.press("Play")
    ui.sees("has its private key")
    ui.press("Make a test key pair")
    ui.sees("Give your handler its public key")
    ui.press("Copy the public key")
    assert len(bytes.fromhex(QGuiApplication.clipboard().text())) == 32
    ui.press("Play")
    ui.sees("Every reply was as it should be")
