import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookscope.formats import detect
from hookscope.formats.capture import BadFile
from hookscope.formats.names import Format
from tests.support.files import only
from tests.support.platforms import WINDOWS

needs_tools = pytest.mark.skipif(
    WINDOWS or not (shutil.which("bash") and shutil.which("curl")), reason="It needs a POSIX shell and curl."
)


@needs_tools
@pytest.mark.parametrize(
    "command",
    [
        """curl URL/h -H 'X-A: 1' -H "x-a: 2" -d '{"a": "d'\\''Or"}'""",
        """curl -sSXPUT -H'X-A:1' --url URL/h?a=1 --data-binary $'a\\r\\n\\x41\\101\\'\\\\\\q\\u0021'""",
        """curl -L --request POST 'URL/h' \\\n--header 'X-A;' \\\n--data-raw "{\\"a\\": \\"\\$5 \\n\\"}" """,
        """curl URL/h -d a=1 -d b=2 --data-urlencode 'c=x y&z' --max-time 5 -o /dev/null""",
        """curl -G URL/h -d a=1 -u me:pw -A agent -b 'k=v' # a comment""",
        """curl URL/h --json '{"a":1}' 2>/dev/null | cat""",
        """printf '\\000\\377%%s\\n' | curl URL/h --data-binary @-""",
        """echo '{"a":1}' | curl URL/h -d @-""",
        """curl URL/h --data-binary @- <<'END'\n{"a": "$HOME"}\nEND""",
        """curl URL/h --data-binary @- <<< 'a b'""",
        """curl 'URL/h?a\\[\\]=1' --data-raw '@a\nb' -H "$(printf 'X-A: \\351')" """,
    ],
)
def test_a_command_is_read_as_the_request_that_bash_and_curl_make_of_it(handler, command):
    command = command.replace("URL", handler.url)
    subprocess.run(["bash", "-c", command], check=True, capture_output=True, env={"no_proxy": "*"})
    [sent], request = handler.received, only(command).request
    assert (request.method, request.target.decode(), request.body) == (sent.method, sent.target, sent.body)
    read = [(name.decode(), value.decode("latin-1")) for name, value in request.headers]
    assert set(read) <= set(sent.headers)
    assert [each for each in read if each[0][0] in "Xx"] == [
        each for each in sent.headers if each[0][0] in "Xx"
    ]


def for_bash_by_a_browser(text):
    text = text.replace("\\", "\\\\").replace("'", "\\'")
    return "$'" + re.sub("[\0-\x1f\x7f-\x9f!]", lambda match: f"\\u{ord(match[0]):04x}", text) + "'"


def for_cmd_by_a_browser(text):
    text = re.sub(r"[^\w\s:=+~'/.,?;()*`-]", r"^\g<0>", text.replace("\\", "\\\\").replace('"', '\\"'))
    return '^"' + re.sub(r"%(?=\w)", "%^", text).replace("\n", "^\n\n") + '^"'


AWKWARD = st.text(st.sampled_from("a ñ€'\"\\$`%^&|!{}[]:,-n\n"), min_size=1)


@given(AWKWARD | st.text(min_size=1))
def test_what_a_browser_quoted_for_bash_is_among_the_candidate_bodies(body):
    capture = only(f"curl 'https://a.example/' \\\n  --data-raw {for_bash_by_a_browser(body)}")
    assert body.encode() in (capture.request.body, *capture.other_bodies)


@given(AWKWARD)
def test_what_a_browser_quoted_for_cmd_is_among_the_readings(body):
    capture = only(f'curl ^"https://a.example/?a=1^&b^" ^\n  --data-raw {for_cmd_by_a_browser(body)}')
    assert capture.request.target == b"/?a=1&b"
    assert body.encode() in (capture.request.body, *capture.other_bodies)
    assert capture.lossy


@pytest.mark.parametrize(
    "command",
    [
        'curl.exe "https://a.example/?a=1&b" ^\r\n -H "X-A: 1" ^\r\n -d "{\\"a\\":\\"x\\\\y\\"}"\r\n',
        'curl "https://a.example/?a=1&b" -H "X-A: 1" --data-binary "{""a"":""x\\\\y""}"',
        'curl ^"https://a.example/?a=1^&b^" -H ^"X-A: 1^" -d ^"^{^\\^"a^\\^":^\\^"x^\\^\\^\\^\\y^\\^"^}^" &',
    ],
)
def test_each_generation_of_cmd_quoting(command):
    found = detect.read(command.encode())
    [capture] = found.captures
    assert found.format is Format.CURL_CMD
    assert capture.request.headers == ((b"Host", b"a.example"), (b"X-A", b"1"))
    assert (capture.request.target, capture.request.body) == (b"/?a=1&b", b'{"a":"x\\\\y"}')


@pytest.mark.parametrize("body", ['{"a":"x\\"y\\n\\u00f1"}', '{"p":"d\'Or"}', '{\n  "p": "l\'a \'b\'"\n}'])
def test_a_body_that_webhook_site_left_unescaped_is_read_as_written(body):
    command = f"curl -X 'POST' 'https://webhook.site/x' -H 'content-length: {len(body)}' -d $'{body}'"
    captures = detect.read(f"{command}\n{command}\n".encode()).captures
    assert [(each.request.body, each.lossy) for each in captures] == [(body.encode(), False)] * 2


def test_mitmproxy_escapes_only_control_characters_for_printf():
    command = """curl -X POST http://a.example/ -d "$(printf '{"p":"18% d'"'"'Or \\"\\\\n"}\\x0a')\""""
    assert only(command).request.body == b'{"p":"18% d\'Or \\"\\\\n"}\n'


def test_commands_are_found_among_prompts_fences_and_prose():
    text = """Hi, here's what we got.
curl gives us a 401, and we don't know why.
```
$ curl https://a.example/1 \\ \n
  -d 'one' ;
curl https://a.example/2
  -d two && curl https://a.example/3
```
echo done
Thanks!"""
    found = [(each.request.target, each.request.body) for each in detect.read(text.encode()).captures]
    assert found == [(b"/1", b"one"), (b"/2", b"two"), (b"/3", b"")]


def test_nothing_is_run_and_what_a_shell_would_change_is_in_doubt(tmp_path):
    capture = only(f'curl https://a.example/ -d "a $(touch {tmp_path}/ran) b"')
    assert capture.lossy
    assert b"$(touch" in capture.request.body
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("-d @/etc/hostname", "names another file"),
        ("--data-urlencode a@file", "names another file"),
        ("-H @headers.txt", "names another file"),
        ("--data-binary @- < body.json", "names another file"),
        ("-F a=b", "--form"),
        ('-d "$BODY"', "only the sender's shell knows"),
        ('-d \'{"a":', "never closed"),
        ("-H", "cut short"),
        ("-H ‘A: b’ -d x", "must be straight"),
        ("-H $'A: b\\r\\nInjected: 1'", "line break"),
    ],
)
def test_a_bad_command_is_refused_with_its_place(options, complaint):
    with pytest.raises(BadFile, match=f"Request 2, at line 3: .*{complaint}"):
        detect.read(f"curl https://a.example/\n\ncurl https://a.example/ {options}".encode())


@pytest.mark.parametrize(
    ("command", "body"),
    [
        ("curl a.example \\\r\n -d 'a\r\nb'\r\n", b"a\nb"),
        ("curl a.example \\\r\n -d $'a\\r\\nb'\r\n", b"a\r\nb"),
        ("curl a.example \\\n -d 'a\r\nb'\n", b"a\r\nb"),
        ("curl a.example -d 'a\r\nb'", b"a\r\nb"),
    ],
)
def test_crlf_in_a_body_is_blamed_on_windows_only_where_the_command_has_it_too(command, body):
    assert only(command).request.body == body


def test_a_separator_in_quotes_is_a_body_for_cmd():
    assert only(b'curl ^"https://a.example/^" --data-raw ^"^|^" & echo done').request.body == b"|"
