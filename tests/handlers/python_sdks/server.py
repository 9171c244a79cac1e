"""A handler on each vendor's official Python SDK. It prints its port, and ends with its input."""

import base64
import logging
import os
import sys
import threading

import flask
import standardwebhooks
import stripe
from flask import request
from werkzeug.serving import make_server

SECRET = os.environ["SECRET"]
app = flask.Flask(__name__)


@app.post("/stripe")
def from_stripe():
    stripe.Webhook.construct_event(request.data, request.headers.get("Stripe-Signature", ""), SECRET)
    return ""


@app.post("/standard-webhooks")
def from_a_standard_sender():
    secret = "whsec_" + base64.b64encode(SECRET.encode()).decode()
    standardwebhooks.Webhook(secret).verify(request.data, dict(request.headers))
    return ""


@app.errorhandler(Exception)
def refuse(error):
    return str(error), 400


if __name__ == "__main__":
    logging.disable()
    server = make_server("127.0.0.1", 0, app)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.port, flush=True)
    sys.stdin.read()
