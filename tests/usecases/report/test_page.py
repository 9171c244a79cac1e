from html.parser import HTMLParser

import pytest

from hookscope.usecases.report import page
from hookscope.usecases.runs.manage import add_run
from tests.support.documents import invoice
from tests.support.outcomes import deliver
from tests.support.seeding import put, request_with
from tests.support.traffic import SECRET, notta_body

RULE = """[[expect]]
name = "In time"
sequence = ["dte.emitted", "dte.status_changed+", "dte.accepted"]
"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.source = [], "", path.read_text("utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    @property
    def drawings(self):
        return sum(attributes.get("class") == "timeline" for _tag, attributes in self.tags)


@pytest.fixture
def expect(cli, tmp_path, add_source):
    add_source()

    def run(*terms, rule=RULE, status=0):
        (tmp_path / "rules.toml").write_text(rule)
        cli("expect", tmp_path / "rules.toml", *terms, "--html", tmp_path / "report.html", status=status)
        return Page(tmp_path / "report.html")

    return run


def test_a_sound_run_passes_and_draws_no_document(workspace, expect):
    invoice(workspace, 1, "e", age=90_000)
    invoice(workspace, 2), invoice(workspace, 3)
    add_run(workspace, "Friday", "since:1h")
    report = expect("run:friday")
    for words in ("Sign-off report: Friday", "PassedEvery expectation was met.", "2 of 2", "Verified 8"):
        assert words in report.text
    assert report.drawings == 0


def test_each_failing_document_is_drawn_or_listed(workspace, expect, monkeypatch):
    invoice(workspace, 1), invoice(workspace, 2, "esxr", age=9000), invoice(workspace, 3, "ESCA", age=9000)
    report = expect(status=1)
    assert report.drawings == 2
    for words in (
        "Failed",
        "Folio 2",
        "In time: After dte.status_changed came",
        "Every Notta delivery was refused",
    ):
        assert words in report.text
    monkeypatch.setattr(page, "MAX_DRAWINGS", 1)
    report = expect(status=1)
    assert report.drawings == 1 and "doc-2" in report.text and "doc-3" in report.text
    monkeypatch.setattr(page, "MAX_LISTED", 1)
    text = expect(status=1).text
    assert "Only the worst 1 are listed" in text and ("doc-2" in text) != ("doc-3" in text)


def test_a_problem_that_no_expectation_asks_about_is_not_passed_over(workspace, expect):
    invoice(workspace, 1), invoice(workspace, 1, document="again")
    report = expect()
    assert "Passed, with problems" in report.text and report.drawings == 2


def test_nothing_passes_unchecked(workspace, expect, cli, tmp_path):
    assert "No document matched." in expect(status=1).text
    deliver(workspace, "v")
    assert "Not checked" in cli("report", tmp_path / "a.html").stdout
    assert "must end in .html" in cli("report", tmp_path / "rules.toml", status=2).stderr


def test_captured_text_stays_text_and_the_page_loads_nothing(workspace, expect):
    markup = '</svg><script>x()</script><img src="a">'
    invoice(workspace, markup, "e", age=9000, document=f"{markup}\u202e", sii_status="</style><b>")
    put(workspace, request_with(notta_body(kind=markup, document="stray")))
    report = expect(rule=RULE.replace("In time", "<i>&"), status=1)
    assert markup in report.text and "<i>&" in report.text and "\u202e" not in report.source
    assert not {"script", "img", "b", "i", "link", "a"} & {tag for tag, _attributes in report.tags}
    assert all(each.get("href", "#")[0] == "#" and "src" not in each for _tag, each in report.tags)
    assert "url(" not in report.source


def test_secrets_and_credentials_are_masked(workspace, expect):
    token, long_token = "tok-12345-abcde", "long-" + "9z" * 50
    invoice(workspace, 1, age=9000, sii_status=token, api_key=token, password="hunt", memo="x" * 50 + SECRET)
    invoice(workspace, SECRET, "e", age=9000)
    body = notta_body(kind=None, document="stray")
    put(workspace, request_with(body, target=f"/notta?token={long_token}".encode()))
    step = '{ type = "dte.emitted", where = { data.password = "wanted-pw", data.memo = "a" } }'
    report = expect("-body.data.api_key:typed-key", rule=RULE.replace('"dte.emitted"', step), status=1)
    assert report.drawings == 3 and "REDACTED" in report.text
    for hidden in (SECRET[:8], token, long_token[:12], "hunt", "wanted-pw", "typed-key"):
        assert hidden not in report.source
