"""A handler written from the vendors' pages, with the faults that real ones have, to switch on one by one."""

import hmac
import json
import re
import time

from tests.support.traffic import SECRET


def vendor_handler(vendor, fault=None, secrets=None):
    seen, furthest = set(), {}

    def signature_holds(request):
        header = request.header({"cufy": "X-Cufy-Signature"}.get(vendor, f"{vendor}-Signature"))
        if header is None:
            return fault == "skips_when_absent"
        stamp = request.header("X-Cufy-Timestamp") or "".join(re.findall(r"t=(\d+)", header)) or "0"
        age = time.time() - int(stamp)
        if fault != "ignores_clock" and (age if fault == "allows_future" else abs(age)) > 300:
            return False
        body = request.body
        if fault == "reserializes":
            body = json.dumps(json.loads(body), separators=(",", ":"), ensure_ascii=False).encode()
        if fault == "latin_1":
            body = body.decode("latin-1").encode()
        prefix = f"apifact:webhook:v1\0{stamp}\0" if vendor == "apifact" else f"{stamp}."
        secret = (secrets or {}).get(request.header("X-Cufy-Key-Id"), SECRET)
        expected = hmac.digest(
            secret.encode(), prefix.encode() + body, "sha512" if fault == "sha512" else "sha256"
        ).hex()
        if fault == "compares_a_prefix":
            return expected.startswith(header.partition("v1=")[2])
        return fault == "never_compares" or header.endswith(expected)

    def answer(request):
        if fault == "redirects":
            return 302, b"", {"Location": "/elsewhere"}
        if vendor == "cufy" and len(request.body) > 8192 and fault != "reads_any_size":
            return 413
        if not signature_holds(request):
            return {"crashes": 500, "says_400": 400}.get(fault, 401)
        if fault == "sha512":
            return 204
        event = json.loads(request.body)
        data = event.get("data", {})
        if event.get("schemaVersion", "1.0") != "1.0" and fault != "guesses_version":
            return 422
        if (
            vendor == "cufy"
            and fault != "any_company"
            and (event["company_id"], event["environment"]) != ("acme", "test")
        ):
            return 403
        event_id, order = event.get("id"), data.get("observed_at", "")
        repeat, late = event_id in seen, order < furthest.setdefault(data.get("dte_id"), order)
        seen.add(event_id)
        refused = {
            "refuses_repeats": repeat,
            "refuses_late": late,
            "refuses_test": data.get("sii_status") == "TEST",
        }
        return 409 if refused.get(fault) else 204

    return answer
