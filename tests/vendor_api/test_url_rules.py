"""Pure checks of text: nothing is looked up or sent."""

import pytest

from hookscope.errors import HookscopeError
from hookscope.vendor_api.url_rules import check_subscription_url
from hookscope.vendors.catalog import VendorCatalog

VENDORS = VendorCatalog()


def check(vendor, url):
    check_subscription_url(VENDORS.require(vendor).api.url_rules, vendor, url)


@pytest.mark.parametrize("vendor", ["notta", "apifact"])
@pytest.mark.parametrize(
    ("url", "problem"),
    [
        ("https://localhost/h", "not public"),
        ("https://LOCALHOST./h", "not public"),
        ("https://10.0.0.8/h", "not public"),
        ("https://169.254.0.9/h", "not public"),
        ("https://[::ffff:127.0.0.1]/h", "not public"),
        ("https://0x7f.1/h", "not public"),
        ("https://billing/h", "not public"),
        ("https://billing.internal/h", "not public"),
        ("http://example.com/h", "https://"),
        ("https://example.com:8443/h", "port"),
        ("https://me:pass@example.com/h", "password"),
        ("example.com/h", "whole URL"),
    ],
)
def test_refused(vendor, url, problem):
    with pytest.raises(HookscopeError, match=problem):
        check(vendor, url)


def test_only_apifact_refuses_a_public_ip_address():
    check("notta", "https://93.184.215.14/h")
    check("apifact", "https://international.example.com:443/h?a=1")
    with pytest.raises(HookscopeError, match="IP addresses"):
        check("apifact", "https://93.184.215.14/h")
