"""The providers' signature vectors. Each got its `valid` from the verifier that its `oracle` names."""

import base64
import json
from pathlib import Path
from typing import NamedTuple

from hookscope.model.request import Request


class Vector(NamedTuple):
    vendor: str
    name: str
    url: str
    request: Request
    secret: str
    settings: dict
    at: int
    valid: bool

    def __str__(self):
        return f"{self.vendor}: {self.name}"


def _vector(raw):
    headers = tuple((name.encode(), value.encode()) for name, value in raw["headers"])
    target = "/" + raw["url"].split("/", 3)[3]
    request = Request(raw["method"], target.encode(), headers, base64.b64decode(raw["body_base64"]))
    secret, settings = raw["secret"], {name: raw[name] for name in ["endpoint_id"] if name in raw}
    if "certificate_pem" in raw:
        secret, settings = raw["certificate_pem"], {"webhook_id": secret}
    return Vector(raw["vendor"], raw["name"], raw["url"], request, secret, settings, raw["at"], raw["valid"])


def read_vectors(name):
    path = Path(__file__).parents[1] / "vendors" / "signing" / name
    return [_vector(raw) for raw in json.loads(path.read_text("utf-8"))]


VECTORS = read_vectors("providers.json")
