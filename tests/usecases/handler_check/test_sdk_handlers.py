"""A handler that leaves everything to its vendor's official SDK passes the check."""

import base64

import pytest

from hookscope.usecases.handler_check.results import STATE_CODES
from hookscope.usecases.handler_check.run import check_handler
from tests.support.runtimes import serving
from tests.support.traffic import SECRET

STANDARD_SECRET = "whsec_" + base64.b64encode(SECRET.encode()).decode()


@pytest.fixture(scope="module")
def node_sdks():
    with serving("node_sdks") as url:
        yield url


@pytest.fixture(scope="module")
def python_sdks():
    with serving("python_sdks") as url:
        yield url


@pytest.mark.parametrize(
    ("vendor", "runtime", "advised"),
    [
        ("github", "node_sdks", []),
        ("paddle", "node_sdks", ["future_timestamp"]),
        ("shopify", "node_sdks", []),
        ("slack", "node_sdks", ["future_timestamp"]),
        ("standard-webhooks", "python_sdks", ["handshake"]),
        ("stripe", "python_sdks", []),
    ],
)
def test_a_handler_on_the_official_sdk_passes(request, workspace, add_source, vendor, runtime, advised):
    source = add_source(vendor, secret=STANDARD_SECRET if vendor == "standard-webhooks" else SECRET)
    checks = list(check_handler(workspace, source, f"{request.getfixturevalue(runtime)}/{vendor}"))
    others = {each.code: each.result for each in checks if each.result != "pass"}
    assert others == dict.fromkeys(STATE_CODES, "skipped") | dict.fromkeys(advised, "advice")
    assert {"good", "wrong_signature", "altered_body"} <= {each.code for each in checks}
