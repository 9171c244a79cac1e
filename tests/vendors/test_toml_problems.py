from datetime import date

import pytest

from hookscope.vendors.profile import Profile
from hookscope.vendors.toml_problems import first_problem

VALID = {"name": "acme", "title": "Acme", "signature": {"header": ["X-Signature"]}}


def test_a_valid_table_has_no_problem():
    assert first_problem({**VALID, "api": {"timeout": 5}}, Profile) is None


@pytest.mark.parametrize(
    ("change", "key", "message"),
    [
        ({"title": date(2026, 1, 1)}, "title", "Expected text, got `date`"),
        ({"api": True}, "api", "Expected a table, got true or false"),
        ({"api": {"timeout": 0}}, "api.timeout", "Expected a number > 0.0"),
        ({"signature": {}}, "signature", "Expected a `header` or a `field` that holds the signature"),
        ({"transport": {"handshake": {"echo": "x"}}}, "transport.handshake", "Expected the key `when`"),
        (
            {"signature": {"header": ["X"], "signed": "{id}{body}"}},
            "signature",
            "Expected an `id_header` for the {id} in `signed`",
        ),
        (
            {"signature": {"header": ["X"], "timestamp_unit": "h"}},
            "signature.timestamp_unit",
            "Invalid value 'h'. Expected one of: iso, ms, s",
        ),
        ({"envelope": {"order": ["at", ".x"]}}, "envelope.order[1]", "Expected text that matches '^[^.]'"),
        (
            {"envelope": {"test": {"str": 1}}},
            "envelope.test",
            "Unknown key `str`. Expected one of: field, equals",
        ),
    ],
)
def test_a_problem_is_named_with_its_key(change, key, message):
    assert first_problem(VALID | change, Profile) == (key, message)
