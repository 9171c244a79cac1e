"""Every provider's vector gives its verdict through a real receiver, and from an imported file."""

import base64
import pickle
from contextlib import closing
from itertools import count, groupby
from urllib.parse import urlsplit

import pytest
from msgspec.structs import replace

from hookscope.model.source import named_source
from hookscope.model.verdict import REJECTED
from hookscope.receiver import route
from hookscope.receiver.limits import Limits
from hookscope.receiver.listener.reader import RequestReader
from hookscope.receiver.listener.spooler import Spooler
from hookscope.receiver.route_table import RouteTable
from hookscope.store.spool import decode_parcel
from hookscope.text import rfc3339
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.diagnosis.verdict_text import remarks
from hookscope.usecases.sources.manage import remove_source
from hookscope.vendors.signing.verify import verify
from tests.support.files import bring_in, har_entry, har_of
from tests.support.logs import logged
from tests.support.vectors import VECTORS, read_vectors

ALL = [*VECTORS, *read_vectors("more_providers.json")]


def by_source():
    def source(vector):
        return (
            named_source(vector.request.target),
            vector.vendor,
            vector.secret,
            tuple(vector.settings.items()),
        )

    return [(key, list(vectors)) for key, vectors in groupby(sorted(ALL, key=source), source)]


def through_a_tunnel(vector):
    url, request = urlsplit(vector.url), vector.request
    added = {"Host": "127.0.0.1:8787", "X-Forwarded-Host": url.netloc, "X-Forwarded-Proto": url.scheme}
    added["Content-Length"] = str(len(request.body))
    for name, value in added.items():
        request = request.with_header(name.encode(), value.encode())
    return request.head() + request.body


def as_entry(vector):
    headers = [(name.decode(), value.decode()) for name, value in vector.request.headers]
    body = {"text": base64.b64encode(vector.request.body).decode(), "encoding": "base64"}
    time = rfc3339(vector.at * 1000)
    return har_entry(b"", headers, time, method=vector.request.method, url=vector.url, postData=body)


def is_right(vector, delivery):
    return delivery.verdict == "verified" if vector.valid else delivery.verdict in REJECTED


def test_through_the_receiver(workspace, add_source, receiver, monkeypatch):
    def at_the_vectors_time(arrival, *rest):
        return verify(replace(arrival, received_at=vector.at * 1000), *rest)

    monkeypatch.setattr(route, "verify", at_the_vectors_time)
    wrong, ids = [], count(1)
    for (name, vendor, secret, settings), vectors in by_source():
        add_source(vendor, name, secret, settings=dict(settings))
        for vector in vectors:
            status = receiver.raw(through_a_tunnel(vector)).status
            workspace.drain_spool()
            delivery = inspect(workspace, next(ids)).delivery
            if not is_right(vector, delivery) or (status < 300) != vector.valid:
                wrong.append(f"{vector}: {delivery.verdict}, {status}")
        remove_source(workspace, name)
    assert (wrong, len(logged(workspace))) == ([], len(ALL))


def test_through_the_spool(workspace, add_source):
    """What the listener takes comes back from the disk as the writer would have judged it."""
    table, taken = RouteTable(workspace.log, workspace.vault, workspace.vendors), 0
    for (name, vendor, secret, settings), vectors in by_source():
        add_source(vendor, name, secret, settings=dict(settings))
        table.invalidate(), table.refresh()
        with closing(Spooler(workspace.folders.data, Limits())) as spooler:
            spooler.set_permit(pickle.dumps(table.current))
            for vector in vectors:
                reader = RequestReader(Limits())
                reader.unread += through_a_tunnel(vector)
                arrival = replace(reader.read_body(reader.read_head()), received_at=vector.at * 1000)
                expected = (judge := table.route(arrival.request)).verify(arrival)
                has_token = any(scheme.algorithm == "token" for scheme in judge.profile.schemes)
                if spooler.take([arrival]):
                    [spooled] = decode_parcel(spooler.unsent[-1].content).deliveries
                    assert vector.valid, vector
                    assert (spooled.arrival.request, spooled.verification) == (arrival.request, expected)
                    taken += 1
                else:
                    assert not vector.valid or expected.envelope.handshake or has_token, vector
            spooler.logged([1] * len(spooler.unlogged))
        remove_source(workspace, name)
    assert taken > 100


def test_imported_with_a_typed_secret(workspace):
    for (_name, vendor, secret, settings), vectors in by_source():
        har = har_of(*map(as_entry, vectors))
        ids = bring_in(workspace, har, secret=secret, vendor=vendor, settings=dict(settings)).ids
        for vector, delivery_id in zip(sorted(vectors, key=lambda each: each.at), ids, strict=True):
            inspection = inspect(workspace, delivery_id)
            assert is_right(vector, inspection.delivery), f"{vector}: {inspection.delivery.verdict}"
            said = " ".join(each.text for each in remarks(inspection))
            if vector.valid and ("not signed" in vector.name or "unsigned" in vector.name):
                assert "unaltered" not in said, vector


@pytest.mark.parametrize(
    ("vendor", "words"),
    [
        ("square", "unaltered"),
        ("twilio", "covers the form's fields"),
        ("adyen", "only part of the body"),
        ("mailgun", "only part of the body"),
        ("mercadopago", "does not cover the body"),
        ("paypal", "Only a checksum"),
        ("telegram", "Nothing is signed"),
    ],
)
def test_a_verdict_says_what_it_covers(workspace, cli, vendor, words):
    vector = next(each for each in VECTORS if each.vendor == vendor and each.valid)
    bring_in(
        workspace, har_of(as_entry(vector)), secret=vector.secret, vendor=vendor, settings=vector.settings
    )
    whole = words == "unaltered"
    for said in cli("show", 1).stdout, cli("export", "--format", "markdown").stdout:
        assert words in said
        assert ("unaltered" in said) == whole
    assert ("it matches the message's content" in cli("show", 1, "--customer-reply", "en").stdout) == whole


@pytest.mark.parametrize("vendor", ["adyen", "mailgun", "twilio", "telegram", "rfc9421-ed25519"])
def test_pasted_in_a_mail(workspace, vendor):
    vector = next(each for each in VECTORS if each.vendor == vendor and each.valid)
    head = replace(vector.request, target=vector.url.encode()).head().replace(b" HTTP/1.1", b"")
    mail = b"Hi, this one fails:\n\n%s%s\n\nThanks,\nAna\n" % (head, vector.request.body)
    assert bring_in(workspace, mail, secret=vector.secret).verdicts == {"verified": 1}


def test_an_import_takes_settings_and_a_certificate_from_a_variable(workspace, cli, monkeypatch):
    vector = next(each for each in VECTORS if each.vendor == "paypal" and each.valid)
    monkeypatch.setenv("CERTIFICATE", vector.secret)
    har, command = har_of(as_entry(vector)), ("import", "-", "--secret-env", "CERTIFICATE")
    assert "without the setting webhook_id" in cli(*command, input=har).stdout
    cli(*command, "--vendor", "paypal", "--set", f"webhook_id={vector.settings['webhook_id']}", input=har)
    assert [each.verdict for each in logged(workspace)] == ["unverified", "verified"]
