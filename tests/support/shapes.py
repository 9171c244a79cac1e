"""One delivery in the shapes that people post requests in. They are model-written imitations."""

import base64
import csv
import hmac
import html
import io
import json
import pprint
import quopri
import textwrap

SECRET = "sample-secret-01"
SIGNED_AT = 1_798_891_200
URL = "https://hooks.example.com/webhooks/notta?tenant=7"
EVENT = {
    "id": "evt_912",
    "type": "dte.rejected",
    "created_at": "2027-01-02T11:59:58.120Z",
    "data": {
        "dte_id": "d-912",
        "folio": 912,
        "terminal": True,
        "track": None,
        "pdf": "https://cdn.example.com/d/912.pdf?a=1&b=2",
        "glosa": "Rechazado: el giro de O'Higgins & Peña <Ltda> no coincide - revise el envío",
        "codes": ["RCH", "REF-3"],
    },
}
BODY = json.dumps(EVENT, ensure_ascii=False, separators=(",", ":"))
PRETTY = json.dumps(EVENT, ensure_ascii=False, indent=2)


def headers_for(body, vendor="notta", kind="application/json"):
    name, form, start = {
        "notta": ("Notta-Signature", f"t={SIGNED_AT},v1=", f"{SIGNED_AT}."),
        "stripe": ("Stripe-Signature", f"t={SIGNED_AT},v1=", f"{SIGNED_AT}."),
        "slack": ("X-Slack-Signature", "v0=", f"v0:{SIGNED_AT}:"),
        "github": ("X-Hub-Signature-256", "sha256=", ""),
    }[vendor]
    digest = hmac.digest(SECRET.encode(), (start + body).encode(), "sha256").hex()
    timestamp = {"X-Slack-Request-Timestamp": str(SIGNED_AT)} if vendor == "slack" else {}
    return {
        "Host": "hooks.example.com",
        "Accept": "*/*",
        "Content-Type": kind,
        **timestamp,
        name: form + digest,
    }


HEADERS = headers_for(BODY)
SIGNATURE = HEADERS["Notta-Signature"]
LOWER = {name.lower(): value for name, value in HEADERS.items()}
CGI = {"HTTP_" + name.upper().replace("-", "_"): value for name, value in HEADERS.items()}
STRING = json.dumps(BODY, ensure_ascii=False)
FORM = "token=abc&team_id=T01&command=%2Fdte&text=folio+912%2A&user_name=pe%C3%B1a"
XML = '<?xml version="1.0"?>\n<Envio>\n  <Folio>912</Folio>\n</Envio>'


def each(template, joint="\n", headers=HEADERS):
    return joint.join(template.format(name, value, len(value)) for name, value in headers.items())


def prefixed(prefix, text):
    return "\n".join(prefix.format(place % 10) + line for place, line in enumerate(text.split("\n")))


def node_string(text):
    return "'" + text.replace("'", "\\'") + "'"


def table(*rows):
    csv.writer(out := io.StringIO()).writerows(rows)
    return out.getvalue()


def print_r(value, margin=""):
    if not isinstance(value, dict | list):
        return {True: "1", None: ""}.get(value, str(value))
    items = value.items() if isinstance(value, dict) else enumerate(value)
    lines = "".join(f"{margin}    [{key}] => {print_r(item, margin + ' ' * 8)}\n" for key, item in items)
    return f"Array\n{margin}(\n{lines}{margin})\n"


LINES = each("{}: {}")
NODE_HEADERS = "{\n" + each("  '{}': '{}'", ",\n", LOWER) + "\n}"
CURL = f"curl -X POST '{URL}' \\\n" + each("  -H '{}: {}' \\") + "\n  -d '" + BODY.replace("'", "'\\''") + "'"
RAW = f"POST /webhooks/notta?tenant=7 HTTP/1.1\n{LINES}\n\n{BODY}"
LAMBDA = {
    "version": "2.0",
    "rawPath": "/webhooks/notta",
    "headers": LOWER,
    "body": BODY,
    "isBase64Encoded": False,
}
SLACK = headers_for(FORM, "slack", "application/x-www-form-urlencoded")
SIGNED_PRETTY = {name.lower(): value for name, value in headers_for(PRETTY, "stripe").items()}

SHAPES = {
    "go map": "2027/01/02 12:00:01 headers: map["
    + each("{}:[{}]", " ")
    + f"]\n2027/01/02 12:00:01 body: {BODY}",
    "go syntax and bytes": "http.Header{"
    + each('"{}":[]string{{"{}"}}', ", ")
    + "}\n["
    + " ".join(map(str, BODY.encode()))
    + "]",
    "go logfmt": f'time="2027-01-02T12:00:01Z" level=error msg="bad signature" '
    f'notta-signature="{SIGNATURE}" body={STRING}',
    "spring request log": "2027-01-02 09:00:01.113 DEBUG 7 --- [nio-8080-exec-1] "
    "o.s.w.f.CommonsRequestLoggingFilter : "
    "After request [POST /webhooks/notta, headers=[" + each('{}:"{}"', ", ", LOWER) + f"], payload={BODY}]",
    "java map": "Headers: {" + each("{}={}", ", ", LOWER) + f"}}\nPayload: {BODY}",
    "okhttp log": prefixed(
        "01-02 12:00:01.10{} 4412 4450 I OkHttp: ", f"--> POST {URL}\n{LINES}\n\n{BODY}\n--> END POST"
    ),
    "asp.net http logging": "info: Microsoft.AspNetCore.HttpLogging.HttpLoggingMiddleware[1]\n"
    + textwrap.indent(f"Request:\nMethod: POST\nPath: /webhooks/notta\n{LINES}", " " * 6)
    + f"\ninfo: Microsoft.AspNetCore.HttpLogging.HttpLoggingMiddleware[3]\n      RequestBody: {BODY}",
    "c# client": f'var request = new HttpRequestMessage(HttpMethod.Post, "{URL}");\n'
    + each('request.Headers.Add("{}", "{}");')
    + '\nrequest.Content = new StringContent(@"'
    + BODY.replace('"', '""')
    + '", null, "application/json");',
    "fetch": f'fetch("{URL}", '
    + json.dumps({"headers": LOWER, "body": BODY, "method": "POST"}, indent=2)
    + ");",
    "fetch with stringify": f"await fetch('{URL}', {{\n  method: 'POST',\n  headers: {NODE_HEADERS},\n"
    f"  body: JSON.stringify({PRETTY})\n}})",
    "node buffer": f"{NODE_HEADERS}\n<Buffer {BODY.encode().hex(' ')}>",
    "node raw headers": "rawHeaders: [\n"
    + each("    '{}',\n    '{}'", ",\n")
    + f"\n  ],\n  rawBody: {node_string(BODY)},",
    "node joined lines": "{\n  headers: "
    + json.dumps(SIGNED_PRETTY)
    + ",\n  body: "
    + " +\n    ".join(node_string(line).replace("\n", "\\n") for line in PRETTY.splitlines(True))
    + "\n}",
    "next.js headers map": "HeadersList {\n  [Symbol(headers map)]: Map(4) {\n"
    + each("    '{0}' => {{ name: '{0}', value: '{1}' }}", ",\n", LOWER)
    + f"\n  }}\n}}\nbody {BODY}",
    "heroku log": prefixed("2027-01-02T12:00:01.33{}+00:00 app[web.1]: ", f"{NODE_HEADERS}\n{BODY}"),
    "docker compose log": prefixed("api-1  | ", f"got webhook\n{LINES}\n{BODY}\nError: bad signature"),
    "message in a json log": json.dumps(
        {"event_message": "Webhook failed: " + json.dumps(LAMBDA), "level": "error"}
    ),
    "cloudwatch python event": f"[INFO]\t2027-01-02T12:00:01.204Z\t5d1c-77\t{LAMBDA!r}",
    "api gateway with both header maps": json.dumps(
        {
            "headers": HEADERS,
            "multiValueHeaders": {name: [value] for name, value in HEADERS.items()},
            "body": BODY,
        },
        indent=4,
    ),
    "django meta": pprint.pformat({**CGI, "PATH_INFO": "/webhooks/notta", "SERVER_PORT": "8000"})
    + f"\n{BODY.encode()!r}",
    "asgi scope": f"Headers({[(name.encode(), value.encode()) for name, value in LOWER.items()]!r})"
    f"\n{EVENT!r}",
    "python http.client debug": f"send: {RAW.replace(chr(10), chr(13) + chr(10)).encode()!r}"
    "\nreply: 'HTTP/1.1 401'",
    "rails log": 'Started POST "/webhooks/notta" for 10.0.0.4 at 2027-01-02 09:00:01 -0300\n  Parameters: '
    + json.dumps(EVENT, ensure_ascii=False, separators=(", ", "=>")).replace("null", "nil")
    + "\n{"
    + each('"{}"=>"{}"', ", ", CGI)
    + "}",
    "php var_dump": "array(4) {\n"
    + each('  ["{0}"]=>\n  string({2}) "{1}"')
    + f'\n}}\nstring({len(BODY.encode())}) "{BODY}"',
    "php print_r of both": print_r({name: [value] for name, value in LOWER.items()}) + print_r(EVENT),
    "nginx access log": f'10.0.0.4 - - [02/Jan/2027:12:00:01 +0000] "POST /webhooks/notta HTTP/1.1" 401 '
    f'notta_signature="{SIGNATURE}" "'
    + "".join(f"\\x{byte:02X}" if byte > 126 or byte == 34 else chr(byte) for byte in BODY.encode())
    + '"',
    "curl verbose": f"*   Trying 10.0.0.4:443...\n> POST /webhooks/notta HTTP/2\n"
    f"{each('> {}: {}', headers=LOWER)}\n>\n{BODY}\n< HTTP/2 401\n< content-type: application/json\n"
    + '{"error":"bad signature"}',
    "shell variables": f"BODY={STRING}\ncurl {URL} -H 'Notta-Signature: {SIGNATURE}' -d \"$BODY\"",
    "markdown table": f"| Header | Value |\n| --- | --- |\n{each('| {} | `{}` |')}\n\n```json\n{BODY}\n```",
    "bold labels, body first": f"**Payload:**\n```\n{BODY}\n```\n"
    f"**Notta-Signature:** `{SIGNATURE}`\n**Secret:** `{SECRET}`",
    "html mail": "<div>Hola,<br>"
    + html.escape(CURL).replace("\n", "<br>").replace("  ", "&nbsp; ")
    + "</div>",
    "quoted-printable mail": "Date: Mon, 4 Jan 2027 09:12:00 -0300\n"
    "Content-Transfer-Encoding: quoted-printable\n\n" + quopri.encodestring(CURL.encode()).decode(),
    "reflowed reply": prefixed(
        "> > ",
        "\n".join(
            textwrap.fill(line, 68, break_long_words=False, break_on_hyphens=False)
            for line in RAW.split("\n")
        ),
    ),
    "terminal at 80 columns": "\n".join(
        textwrap.wrap(json.dumps(LAMBDA), 80, drop_whitespace=False, break_on_hyphens=False)
    ),
    "zero-width spaces": CURL.replace("-S", "-\u200bS").replace(",", ",\u200b").replace(" -H", "\u00a0-H"),
    "webhook.site csv": table(
        ["uuid", "method", "content", "headers", "url", "created_at"],
        [
            "7c1e",
            "POST",
            BODY,
            json.dumps({name: [value] for name, value in LOWER.items()}),
            URL,
            "2027-01-02 12:00:01",
        ],
    ),
    "webhook.site page": f"Request Details\nPOST\t{URL}\nHeaders\n"
    f"{each('{}' + chr(9) + '{}', headers=LOWER)}\nRaw Content\n{PRETTY}",
    "make bundle": json.dumps(
        [{**EVENT, "__IMTHEADERS__": [{"name": name, "value": value} for name, value in LOWER.items()]}],
        indent=4,
    ),
    "zapier raw hook": "headers:\n"
    + each("  {}: {}", headers={name.lower(): value for name, value in CGI.items()})
    + f"\nraw_body: {BODY}",
    "vcr cassette": f"- request:\n    method: post\n    uri: {URL}\n    body:\n      string: '"
    + BODY.replace("'", "''")
    + "'\n    headers:\n"
    + each("      {}:\n      - {}"),
    "in a sentence": f"The Notta-Signature header was {SIGNATURE} and the body was {BODY}.",
    "camel case": f"nottaSignature: '{SIGNATURE}', rawBody: {node_string(BODY)}",
    "terminal colours": f"\x1b[36mnotta-signature\x1b[39m: \x1b[32m'{SIGNATURE}'\x1b[39m\n{BODY}",
    "chat with names": prefixed(
        "<ana> ", f"{LINES}\n{PRETTY}\n".replace(SIGNATURE, SIGNED_PRETTY["stripe-signature"])
    ),
    "docker json log": "\n".join(json.dumps({"log": f"{line}\n"}) for line in [*LINES.split("\n"), BODY]),
    "buffer as json": json.dumps(
        {"headers": LOWER, "body": {"type": "Buffer", "data": [*BODY.encode()]}}, indent=2
    ),
    "python script": f"headers = {HEADERS}\npayload = "
    + PRETTY.replace("true", "True").replace("null", "None"),
    "xml envelope": "<r>" + each('<h name="{}">{}</h>', "") + f"<body>{html.escape(BODY)}</body></r>",
    "form in base64": json.dumps(
        {"headers": SLACK, "body": base64.b64encode(FORM.encode()).decode(), "isBase64Encoded": True}
    ),
    "slack form": "Headers: " + json.dumps(SLACK) + f"\nBody: {FORM}",
    "xml body": each("{} = {}", headers=headers_for(XML, "github", "text/xml")) + f"\n\n{XML}\n\nThanks!",
}
