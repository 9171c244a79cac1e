import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from hookscope.formats import detect, powershell_writer
from hookscope.formats.capture import BadFile
from hookscope.formats.export_item import ExportItem
from hookscope.formats.names import Format
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.deliveries.query import Query, find_deliveries
from hookscope.usecases.import_export.export import Export
from tests.support.files import bring_in, only, signed
from tests.support.logs import verdicts
from tests.support.powershell import each_powershell, run_script
from tests.support.traffic import SECRET, notta_body, wire

BODIES = [
    b'{"p":"d\'Or $(exit 3) `n \\\\n \\u00f1 (.*) \\\'"}',
    "‘; exit 3; ’ ‚‛ “$(exit 3)” „ –Body Ñ'; exit 3; 😀".encode(),
    b"\xef\xbb\xbf\r\n'@\n\"@\n}\nexit 3\n#>\t\0\x1b[2J\\",
    b"\x00\xff\xfe\r\n\x91\x92",
    b"x" * 200_000,
    b"",
]
HEADERS = [
    ("Content-Type", "application/json; charset=utf-16"),
    ("User-Agent", "Shop/1.0 (never closed https://a.example/"),
    ("Authorization", "a=b, c=d"),
    ("X-Code'", "'; exit 3; '$(exit 3)\t\\n"),
    ("X-Empty", ""),
]
UNSENDABLE = [("Connection", "close"), ("X-Byte", "caf\xe9 \x92; exit 3")]


def exported(workspace, *requests, host="a.example"):
    bring_in(workspace, b"".join(each.replace(b"Host: test", b"Host: " + host.encode()) for each in requests))
    ids = find_deliveries(workspace, Query(""))
    return b"".join(Export(workspace, ids, Format.POWERSHELL, mask=False).pieces())


@each_powershell
def test_powershell_sends_the_same_bytes_and_runs_nothing(workspace, handler, tmp_path, shell):
    target, repeated = "/h?a=1&a=%2F+x&b=$(exit);c", [("X-A", "1"), ("x-a", "2")]
    requests = [wire(target, body, [*HEADERS, *UNSENDABLE, *repeated]) for body in BODIES]
    run_script(shell, exported(workspace, *requests, host=handler.url.removeprefix("http://")), tmp_path)
    assert [(each.method, each.target, each.body) for each in handler.received] == [
        ("POST", target, body) for body in BODIES
    ]
    for sent in handler.received:
        assert set(sent.headers) >= {*HEADERS, ("X-A", "1, 2")}
        assert not set(sent.headers) & set(UNSENDABLE)


def test_it_imports_again_with_the_headers_that_it_could_not_send(workspace):
    found = detect.read(exported(workspace, *(wire("/h?a'", body, HEADERS + UNSENDABLE) for body in BODIES)))
    headers = [("Host", "a.example"), *HEADERS, *UNSENDABLE]
    assert found.format is Format.POWERSHELL
    assert [each.request.body for each in found.captures] == BODIES
    for capture in found.captures[:-1]:
        assert (capture.request.target, capture.lossy) == (b"/h?a'", False)
        assert [(a.decode(), b.decode("latin-1")) for a, b in capture.request.headers] == headers


def test_any_body_and_header_become_lines_of_ascii_that_read_back(workspace):
    bring_in(workspace, wire("/", b""))
    imported = inspect(workspace, 1)
    item = ExportItem(imported.delivery, imported.arrival, imported.provenance)

    @given(st.binary() | st.text(st.sampled_from("'’\\nu0\r\n😀}")).map(str.encode), st.binary())
    def check(body, value):
        header = (b"X-A", value.translate(None, b"\0\r\n"))
        arrival = replace(item.arrival, request=replace(item.arrival.request, headers=(header,), body=body))
        script = b"".join(powershell_writer.write([replace(item, arrival=arrival)]))
        assert script.replace(b"\n", b"").decode("ascii").isprintable()
        request = only(script).request
        assert (request.headers[1], request.body) == (header, body)

    check()


@pytest.mark.parametrize(
    ("line", "written"),
    [
        (b"PURGE /a", b"CustomMethod = 'PURGE'"),
        (b"POST /a#b\\\xe9", b"Uri = 'https://a.example/a%23b%5C%E9'"),
        (b"OPTIONS *", b"Uri = 'https://a.example/'"),
    ],
)
def test_odd_request_lines(workspace, line, written):
    assert written in exported(workspace, wire("/a", b"x").replace(b"POST /a", line))


@pytest.mark.parametrize(
    "copy",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: f"Hola, this fails:\n```powershell\n{text}```\nGracias".encode(),
        lambda text: "\n".join(line.strip() for line in text.splitlines()).encode(),
    ],
)
def test_a_copied_command_still_verifies(workspace, copy):
    body = notta_body(glosa="Envío d'Or")
    script = exported(workspace, wire("/notta", body, signed(body)))
    group = bring_in(workspace, copy(script.decode()), vendor="notta", secret=SECRET).group
    assert verdicts(workspace, f"source:{group}") == ["verified"]


def test_a_command_that_is_cut_short_is_refused_with_its_place(workspace):
    script = exported(workspace, wire("/", b"one"), wire("/", b"two"))
    with pytest.raises(BadFile, match=r"Request 2, at line 9: .*cut short or changed at “Body = "):
        detect.read(script[: script.index(b"two")])
