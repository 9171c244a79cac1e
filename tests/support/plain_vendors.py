"""One vendor for each shape of plain HMAC. tests/usecases/test_every_profile.py walks through all others."""

from hookscope.vendors.catalog import VendorCatalog

_NAMES = ("apifact", "cufy", "notta", "github", "paddle", "shopify", "slack", "standard-webhooks", "stripe")

PLAIN_PROFILES = {name: each for name, each in VendorCatalog().profiles.items() if name in _NAMES}
