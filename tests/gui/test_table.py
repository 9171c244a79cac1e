from hookscope.gui.theme import apply_theme
from hookscope.gui.widgets.table import Table


def test_headings_are_whole_before_any_row_is_shown(qtbot):
    apply_theme("light")
    qtbot.addWidget(table := Table("Missed", ["Documento", "Detalle"], list))
    assert table.columnWidth(0) >= table.header().sectionSizeHint(0)
