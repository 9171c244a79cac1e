import json
import time

from PySide6.QtGui import QDesktopServices

from hookscope.model.request import Request
from hookscope.usecases.sources.key_pairs import make_test_key_pair
from hookscope.usecases.sources.secrets import reveal_secret
from hookscope.vendors.signing.signature import sign
from tests.support.seeding import put

LINK = "https://sns.example/?Action=ConfirmSubscription&TopicArn=arn:aws:sns:us-east-1:1:t&Token=a%2Bb"


def test_the_link_from_sns_opens_only_once_its_host_is_confirmed(ui, workspace, add_source, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toEncoded().toStdString()))
    key = reveal_secret(workspace, make_test_key_pair(workspace, add_source("amazon-sns", secret=None)))
    fields = {"Type": "SubscriptionConfirmation", "SignatureVersion": "1", "SubscribeURL": LINK}
    request = Request("POST", b"/amazon-sns", (), json.dumps(fields).encode())
    signed = sign(workspace.vendors.require("amazon-sns").signature, request, key, int(time.time()))
    ui.select(put(workspace, signed, "amazon-sns"))
    for answer, links in (("Cancel", []), ("Open", [LINK])):
        ui.press("Open its link…")
        ui.sees("Open sns.example in your browser?")
        ui.press(answer)
        assert opened == links
