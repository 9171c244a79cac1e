import json
from urllib.parse import parse_qs, quote, urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookscope.masking.masker import Masker
from hookscope.masking.names import is_credential

CREDENTIALS = """Authorization Set-Cookie jwt session access_key webhookKey X-WebhookKey X-WEBHOOKKEY
clave claveSol
contraseña CONTRASEÑA contrasena X-Amz-Signature password access_token client_secret token response_url
X-Api-Key apikey user[password] X-Auth"""
OTHERS = """Notta-Signature X-Hub-Signature-256 Idempotency-Key X-Partition-Key X-Cufy-Key-Id author monkey
token_type input_tokens code folio enclave secretaria Content-Type"""


def test_names_tell_credentials_from_other_values():
    assert [name for name in CREDENTIALS.split() if not is_credential(name.encode())] == []
    assert [name for name in OTHERS.split() if is_credential(name)] == []


@pytest.mark.parametrize(
    "template",
    [
        '{ "a": 1.50,\n "password" : "@", "b": [2, "c"] }',
        '{"contrase\\u00f1a":"@","key":"PROJ-12"}',
        '{"credentials":{"a":["@"],"b":true},"next":"kept"}',
        '{"secret":null,"kept":"a","token":"@',
        '{"inner":"{\\"client_secret\\":\\"@\\"}"}',
        '{"link":"https://a.example/f?X-Amz-Signature=@&b=1"}',
        "token=@&code=7&response_url=@",
        "/hook?a=1&contrase%C3%B1a=@&sig=@",
        "Could not reach https://@" + "\0a.example/",
        '--b\r\nContent-Disposition: form-data; name="password"\r\n\r\n@\r\n--b--',
        "<a><wsse:Password Type='t'>@</wsse:Password><b>kept</b></a>",
        "<a><Clave> <![CDATA[@]]></Clave><b><![CDATA[kept]]></b></a>",
        """<auth user="kept" password="@"/><add key="kept" api-token='@'></add>""",
        '[{"name":"X-Api-Key","value":"@"},{"value":"kept"},{"name":"Token ring","value":"kept"}]',
        "POST /a?token=@ HTTP/1.1\r\nHost: a\r\nAuthorization: Basic @\r\nX-Api-Key:@\n",
        "It sent Bearer @ twice",
    ],
)
def test_only_the_credential_changes(template):
    given, wanted = (template.replace("@", each).replace("\0", "@") for each in ("hunter-two", "REDACTED"))
    assert Masker().text(given) == wanted
    assert Masker(credentials=False).text(given) == given


def test_json_inside_a_form_field_is_masked():
    payload = {"token": "abc", "response_url": "https://a.example/1", "text": "a b"}
    masked = parse_qs(Masker().text(urlencode({"payload": json.dumps(payload)})))
    assert json.loads(masked["payload"][0]) == {
        "token": "REDACTED",
        "response_url": "REDACTED",
        "text": "a b",
    }


def test_a_credential_is_hidden_wherever_it_comes_again():
    masker = Masker()
    masker.headers(((b"X-Token", b"a/b+c=d12"), (b"Authorization", b"Basic bWU6aHVudGVyMg==")))
    assert masker.text("a\\/b+c=d12, a%2Fb%2Bc%3Dd12, hunter2, hunter22") == "REDACTED, " * 3 + "hunter22"


def test_a_short_secret_counts_only_as_a_whole_word():
    assert Masker(["abc"]).text("abc abcd %20abc \\u0061bc") == "REDACTED abcd %20REDACTED REDACTED"


def unicode_escape(character):
    return "".join(f"\\u{unit}" for unit in character.encode("utf-16-be").hex(" ", 2).upper().split())


@given(st.text(st.sampled_from('abZ09_/+="\\ %ñ😀'), min_size=8, max_size=12), st.randoms())
def test_a_secret_is_found_however_its_characters_are_escaped(secret, random):
    spellings = [str, unicode_escape, lambda each: quote(each, ""), lambda each: json.dumps(each)[1:-1]]
    written = "".join(random.choice(spellings)(each) for each in secret)
    assert Masker([secret], credentials=False).text(f"<{written}>") == "<REDACTED>"


JSON = st.recursive(
    st.none() | st.integers() | st.text(st.sampled_from('a"\\=&?:{ñ')),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["a", "token", 'b"']), inner),
    max_leaves=8,
)


@given(JSON)
def test_json_stays_json_and_is_untouched_without_a_credential(document):
    masked = Masker().text(text := json.dumps(document))
    assert type(json.loads(masked)) is type(document)
    assert "token" in text or masked == text
