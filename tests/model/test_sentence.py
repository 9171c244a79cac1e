import msgspec

from hookscope import i18n
from hookscope.model.cause import Cause, Explanation
from hookscope.model.sentence import Sentence, Wording
from hookscope.store import explanations
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.diagnosis.causes import explain
from tests.support.files import pretty
from tests.support.seeding import put, signed_request
from tests.support.traffic import notta_body


def test_a_stored_cause_shows_in_the_readers_language(workspace, add_source):
    add_source()
    number = put(workspace, signed_request(notta_body(), arrives_as=pretty(notta_body())))
    in_english = explain(workspace, inspect(workspace, number))
    i18n.set_language("es")
    in_spanish = explain(workspace, inspect(workspace, number))
    assert "el mismo JSON sin espacios" in in_spanish.causes[0].message
    explanations.record(workspace.log, number, in_spanish)
    i18n.set_language("en")
    assert explanations.of_delivery(workspace.log, number) == in_english


def test_a_cause_stored_with_no_template_keeps_its_text(workspace, add_source):
    add_source()
    number = put(workspace, signed_request(notta_body(), secret="another"))
    stored = Explanation((Cause("charset", "As it was written."),), ("No secret is held to test it with.",))
    with workspace.log.writing() as db:
        db.conn.execute("INSERT INTO explanations VALUES (?, ?)", (number, msgspec.json.encode(stored)))
    i18n.set_language("es")
    assert explanations.of_delivery(workspace.log, number) == stored


def test_a_template_from_a_file_is_only_text():
    wording = Wording("{a.__class__} {a:>99} {a} {a} {b}", {"a": "{b}", "template": "x"})
    assert Sentence.from_wording(wording) == "{a.__class__} {a:>99} {b} {a} {b}"


def test_a_case_file_written_in_english_is_read_in_spanish(cli, workspace, add_source, tmp_path, monkeypatch):
    add_source()
    number = put(workspace, signed_request(notta_body(), arrives_as=pretty(notta_body())))
    cli("export", "--format", "case", "--output", tmp_path / "ticket.hookcase")
    monkeypatch.setenv("HOOKSCOPE_DATA_DIR", str(tmp_path / "the reader's"))
    cli("import", tmp_path / "ticket.hookcase")
    assert "the same JSON without spaces" in cli("show", number).stdout
    monkeypatch.setenv("LANGUAGE", "es")
    assert "el mismo JSON sin espacios" in cli("show", number).stdout
