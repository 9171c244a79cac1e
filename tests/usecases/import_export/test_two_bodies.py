import json

import pytest

from hookscope.formats.names import Format
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.diagnosis.verdict_text import remarks
from hookscope.usecases.import_export.export import Export
from hookscope.usecases.import_export.import_verify import VerifyWith
from hookscope.usecases.import_export.imports import reverify_import
from tests.support.files import as_raw, bring_in
from tests.support.shapes import BODY, CURL, EVENT, HEADERS, LINES, PRETTY, SECRET, SIGNATURE, headers_for

CHANGED = BODY.replace('"folio":912', '"folio":913')
NEXT_EVENT = BODY.replace("912", "913")


def said(workspace, delivery_id):
    return " ".join(each.text for each in remarks(inspect(workspace, delivery_id)))


@pytest.mark.parametrize(
    ("text", "signed", "field"),
    [
        (f"{LINES}\nexpected: {BODY}\nreceived: {CHANGED}", "earlier", "folio"),
        (f"{LINES}\nreceived: {CHANGED}\nexpected: {BODY}", "later", "folio"),
        (f"expected: {BODY}\n{LINES}\nreceived: {PRETTY.replace(': 912', ': 913')}", "earlier", "folio"),
        (f"{LINES}\nexpected: {BODY}\nreceived: {json.dumps(EVENT)}", "earlier", "id"),
        (f"{LINES}\nexpected: {json.dumps(BODY)}\nreceived: {json.dumps(CHANGED)}", "earlier", "folio"),
        (f"{LINES}\n\n{BODY}\n\nbut we got:\n{CHANGED}", "earlier", "folio"),
        (f"{CURL}\n\nbut we got:\n{CHANGED}", "earlier", "folio"),
        (f"{as_raw(BODY.encode(), HEADERS.items()).decode()}\n\nbut we got:\n{CHANGED}", "earlier", "folio"),
    ],
    ids=["after", "before", "indented", "respelt", "strings", "bare headers", "curl", "raw"],
)
def test_a_second_body_is_reported_at_once_later_and_in_a_case_file(workspace, text, signed, field):
    assert bring_in(workspace, text.encode(), secret=SECRET).verdicts == {"verified": 1}
    reverify_import(
        workspace, bring_in(workspace, text.encode(), secret=None).group, VerifyWith(secret=SECRET)
    )
    bring_in(workspace, Export(workspace, [1], Format.CASE).text().encode(), secret=None)
    for words in (said(workspace, each) for each in (1, 2, 3)):
        assert "fits only one of the bodies" in words and "unaltered" not in words
        assert f"The {signed} body is the signed one" in words and f"the field “{field}”" in words


@pytest.mark.parametrize(
    "rest",
    [
        'answered {"received":true,"id":"evt_912"}',
        f"response body: {CHANGED}",
        'INFO {"level":"info","msg":"saved","folio":912}',
        f"queued {NEXT_EVENT}",
        f"again: {BODY}",
        f"parsed: {EVENT}",
        f"Notta-Signature: {headers_for(CHANGED)['Notta-Signature']}\nbody: {CHANGED}",
    ],
    ids=["reply", "echo", "record", "other event", "same", "printed", "next request"],
)
def test_other_json_in_a_log_raises_no_alarm(workspace, rest):
    result = bring_in(
        workspace, f"got Notta-Signature: {SIGNATURE}\nbody: {BODY}\n{rest}".encode(), secret=SECRET
    )
    assert set(result.verdicts) == {"verified"}
    assert all("unaltered" in said(workspace, each) for each in result.ids)


def test_the_command_line_names_the_second_body(cli, monkeypatch):
    monkeypatch.setenv("THEIRS", SECRET)
    text = f"{LINES}\nexpected: {BODY}\nreceived: {CHANGED}".encode()
    printed = " ".join(cli("import", "-", "--secret-env", "THEIRS", input=text).stdout.split())
    assert f"They first differ at byte {BODY.index('912,') + 3}, near the field “folio”." in printed


def test_a_logs_summary_names_the_delivery_with_a_second_body(workspace):
    signature = headers_for(NEXT_EVENT)["Notta-Signature"]
    log = f"got Notta-Signature: {signature} body: {NEXT_EVENT}\n"
    log += f"got Notta-Signature: {SIGNATURE} body: {BODY}\nreceived: {CHANGED}\n"
    assert bring_in(workspace, log.encode(), secret=SECRET).summary.endswith("does not fit, for: #2.")
