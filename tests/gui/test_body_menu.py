import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QTreeWidget

FORM = [("Content-Type", "application/x-www-form-urlencoded")]


def menu_of(ui, name):
    ui.select(1)
    tree = ui.control("Body", QTreeWidget)
    anywhere = Qt.MatchFlag.MatchExactly | Qt.MatchFlag.MatchRecursive
    tree.setCurrentItem(ui.until(lambda: tree.findItems(name, anywhere))[0])
    return ui.context_menu(tree)


def test_a_form_field_filters_by_its_decoded_value(add_source, ui, receiver):
    add_source("github")
    for body in (b"name=Pe%C3%B1a+SpA", b"name=Other"):
        receiver.post("/github", body, FORM)
    entries = menu_of(ui, "name")
    assert "Use as the document id of github" not in entries
    entries["Filter by this value"].trigger()
    ui.until(lambda: list(ui.ids()) == [1])


def test_a_field_that_holds_no_id_cannot_be_made_the_document_id(add_source, ui, receiver):
    add_source("github")
    receiver.post("/github", b'{"terminal":true}')
    assert not menu_of(ui, "terminal")["Use as the document id of github"].isEnabled()


@pytest.mark.parametrize("body", [b"<a><folio>7</folio></a>", b'{"a":"{\\"folio\\":7}"}'])
def test_no_filter_is_offered_where_none_could_match(ui, receiver, body):
    receiver.post("/x", body)
    entries = menu_of(ui, "folio")
    assert [text for text in entries if text] == ["Copy value", "Copy field name"]
    entries["Copy value"].trigger()
    assert QApplication.clipboard().text() == "7"
