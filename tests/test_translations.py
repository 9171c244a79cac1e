import ast
import re
import runpy
from pathlib import Path
from string import Formatter

import pytest

from hookscope import i18n
from hookscope.scenarios.templates import read_scenarios
from hookscope.usecases.scenarios.catalog import scenario_label
from tests.support.captions import assert_nothing_is_clipped, captions, read_catalogue
from tests.support.files import pretty
from tests.support.seeding import put, signed_request
from tests.support.traffic import notta_body

ROOT = Path(__file__).parents[1]
SCRIPT = runpy.run_path(str(ROOT / "packaging" / "messages.py"))  # `packaging` is also a PyPI name.
SOURCES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in sorted(ROOT.glob("app/**/*.py"))
}

# The places of the arguments that users read, for each function, class or method that shows text.
SHOWN_PLACES = {
    (0,): "label paragraph tooltip ElidedLabel button check_box spin_box combo_box CodeView Cell "
    "TextRun Column add_pane add_tab add_action addAction addMenu addItem setText setWindowTitle "
    "setToolTip setPlaceholderText setAccessibleName showMessage QLabel QPushButton QCheckBox QAction",
    (1,): "action named addTab",
    (0, 1): "Table say",
    (0, 2): "field editor add_row",
    (1, 2): "EmptyState",
    (2, 3): "IconLabel",
    (1, 2, 3): "Dialog ask",
    (1, 2, 3, 4, 5): "button_group",
}
SHOWN = {name: places for places, names in SHOWN_PLACES.items() for name in names.split()}
SHOWN_KEYWORDS = {"text", "title", "words", "verb", "hint", "advice", "label", "buttons", "placeholderText"}
MARKERS = {"_", "N_", "ngettext"}
ENGLISH = re.compile(r"\b[A-Z][a-z]+\b(?!-)|\b[a-z]{2,} [a-z]{2,}\b")
NAMES = re.compile(r"\b(Hookscope)\b")


@pytest.fixture(params=sorted(set(i18n.LANGUAGES) - {"en"}))
def catalogue(request):
    return read_catalogue(request.param)


def forms(entry):
    """Pairs of English and its translation: two for a message with a plural."""
    if entry.msgid_plural:
        return [(entry.msgid, entry.msgstr_plural[0]), (entry.msgid_plural, entry.msgstr_plural[1])]
    return [(entry.msgid, entry.msgstr)]


def test_a_catalogue_translates_every_message_and_no_other(catalogue):
    wanted = {(singular, plural) for singular, (plural, _place) in SCRIPT["messages"]().items()}
    held = {(entry.msgid, entry.msgid_plural) for entry in catalogue}
    assert sorted(wanted - held) == [], "Run packaging/messages.py, and translate these."
    assert sorted(held - wanted) == [], "These are gone. Run packaging/messages.py."
    assert [entry.msgid for entry in catalogue if not entry.translated()] == []


def placeholders(text):
    return {(name, spec, how) for _text, name, spec, how in Formatter().parse(text) if name is not None}


def typed_words(text):
    return sorted(re.findall(r"`[^`]+`|--[a-z-]+|\b[a-z]+:[a-z][\w.,*]*", text))


def marks(text):
    return text.endswith("…"), len(re.findall(r"&\w", text))


@pytest.mark.parametrize("kept", [placeholders, typed_words, marks])
def test_a_translation_keeps_what_is_not_language(catalogue, kept):
    pairs = [pair for entry in catalogue.translated_entries() for pair in forms(entry)]
    assert [(english, text) for english, text in pairs if kept(english) != kept(text)] == []


def test_the_spanish_avoids_jargon_and_words_that_mislead():
    jargon = re.compile(
        r"\b(parse|digest|timestamp|charset|gateway|shell|crud[oa]|indent|refirm|reproduc(?!ir la falla)"
        r"|nul\b|sin ver\b)",
        re.IGNORECASE,
    )
    texts = [text for entry in read_catalogue("es") for _english, text in forms(entry)]
    assert [text for text in texts if jargon.search(re.sub(r"`.*?`|\{.*?\}", "", text))] == []


def test_every_built_in_scenario_has_a_spanish_name():
    names = {each.name for path in ROOT.glob("resources/scenarios/*.toml") for each in read_scenarios(path)}
    assert "accepted" in names
    with i18n.using_language("es"):
        assert [name for name in names if scenario_label(name) == name] == []
        assert scenario_label("Save") == "Save"


def test_no_two_menus_share_a_mnemonic(catalogue):
    letters = [letter.lower() for entry in catalogue for letter in re.findall(r"&(\w)", entry.msgstr)]
    assert letters
    assert sorted(letters) == sorted(set(letters))


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def error_classes():
    """`HookscopeError`, and all that derive from it."""
    classes = [pair for text in SOURCES.values() for pair in re.findall(r"class (\w+)\((\w+)\)", text)]
    found = {"HookscopeError"}
    while more := {name for name, base in classes if base in found} - found:
        found |= more
    return found


def literals(node):
    """The literal texts that an expression gives without passing through a function."""
    match node:
        case ast.Constant(value=str(text)):
            yield text
        case ast.JoinedStr(values=parts) | ast.BoolOp(values=parts) | ast.List(parts) | ast.Tuple(parts):
            for part in parts:
                yield from literals(part)
        case ast.IfExp(body=one, orelse=other) | ast.BinOp(left=one, right=other):
            yield from literals(one)
            yield from literals(other)
        case ast.Call(func=ast.Attribute(value=template, attr="format")):
            yield from literals(template)


def is_built(node):
    """Put together at run time, so that no catalogue can hold it."""
    formatted = isinstance(node, ast.Call) and name_of(node.func) == "format"
    return formatted or isinstance(node, ast.JoinedStr | ast.BinOp)


def untranslatable(source, errors):
    """The line and text of each message that would stay in English."""
    for text in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.JoinedStr)):
        for call in (node for node in ast.walk(text) if isinstance(node, ast.Call)):
            if name_of(call.func) in MARKERS and isinstance(call.args[0], ast.Constant):
                yield text.lineno, call.args[0].value  # Under Python 3.11, Babel does not look in f-strings.
    for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
        name = name_of(call.func)
        if name in MARKERS:
            texts = call.args[:2] if name == "ngettext" else call.args
            yield from ((call.lineno, ast.unparse(each)) for each in texts if is_built(each))
            continue
        places = range(len(call.args)) if name in errors or name == "__init__" else SHOWN.get(name, ())
        shown = [each for place, each in enumerate(call.args) if place in places]
        shown += [each.value for each in call.keywords if each.arg in SHOWN_KEYWORDS]
        for text in (text for each in shown for text in literals(each)):
            if ENGLISH.search(NAMES.sub("", text)):
                yield call.lineno, text


def test_no_message_in_the_source_bypasses_the_catalogue():
    errors = error_classes()
    found = [
        f"{path}:{line}: {text}"
        for path, source in SOURCES.items()
        for line, text in untranslatable(source, errors)
    ]
    assert found == []


@pytest.mark.parametrize(
    "source",
    [
        'button("Save", save)',
        'label(_("Live") if live else "Retired")',
        'field(_("Name"), hint="as you like")',
        'Table(_("Headers"), [_("Name"), "Value"], cells)',
        'self.notice.say("Sent to {url}".format(url=url))',
        'super().__init__(window, "Import")',
        'raise HookscopeError(f"{name} is taken.")',
        'raise NoKeyring("There is none.")',
        '_(f"Added {name}.")',
        """f'{_("Added")}: {name}'""",
        '_("Added {name}.".format(name=name))',
        'ngettext("One", f"{count} more", count)',
    ],
)
def test_the_search_of_the_source_notices(source):
    assert len(list(untranslatable(source, error_classes()))) == 1


def test_the_window_speaks_spanish_throughout_and_fits_a_small_screen(open_ui, workspace, add_source):
    add_source()
    refused = put(workspace, signed_request(notta_body(), arrives_as=pretty(notta_body())))
    i18n.set_language("es")
    ui = open_ui()
    ui.select(refused)
    ui.sees("Esta firma coincide con el mismo JSON sin espacios.")

    seen = set()
    for tabs in (ui.detail.tabs, ui.window.panes):
        for place in range(tabs.count()):
            tabs.setCurrentIndex(place)
            ui.qtbot.wait(50)
            seen.update(captions(ui.window))
            if tabs.isTabVisible(place):
                assert_nothing_is_clipped(ui)
            least = ui.window.minimumSizeHint().expandedTo(ui.window.minimumSize())
            assert least.width() <= 1280, tabs.tabText(place)
            assert least.height() <= 680, tabs.tabText(place)
        tabs.setCurrentIndex(0)

    assert {
        "&Archivo",
        "Cronología",
        "Veredicto",
        "Firma inválida",
        "Retirar",
        "Ejecutar",
        "aceptada",
    } <= seen
    seen.update(entry.text for entry in ui.window.sidebar.entries)
    pairs = [pair for entry in read_catalogue("es") for pair in forms(entry)]
    assert seen & {english for english, spanish in pairs if english != spanish} == set()
