"""Handlers for Notta's webhooks, one path for each mistake. It prints its port, and ends with its input."""

import hashlib
import hmac
import json
import logging
import os
import sys
import threading
import time

import flask
from flask import request
from werkzeug.serving import make_server

SECRET, OLD_SECRET = os.environ["SECRET"], os.environ["OLD_SECRET"]
app = flask.Flask(__name__)


def route(path, body=lambda: request.get_data(as_text=True), secret=SECRET, digest=hashlib.sha256, ahead=0):
    def handler():
        fields = dict(item.split("=", 1) for item in request.headers["Notta-Signature"].split(","))
        expected = hmac.new(secret.encode(), f"{fields['t']}.{body()}".encode(), digest).hexdigest()
        if not hmac.compare_digest(expected, fields["v1"]):
            return {"error": "bad signature"}, 401
        if abs(time.time() + ahead - int(fields["t"])) > 300:
            return {"error": "too old"}, 401
        return "", 204

    app.add_url_rule(path, path, handler, methods=["POST"])


def emptied_stream():
    request.get_json()
    return request.stream.read().decode()


route("/right")
route("/slash/")
route("/dumps", lambda: json.dumps(request.json))
route("/dumps-compact", lambda: json.dumps(request.json, separators=(",", ":")))
route("/flask-dumps", lambda: flask.json.dumps(request.json))
route("/dumps-indented", lambda: json.dumps(request.json, indent=2, ensure_ascii=False))
route("/dict", lambda: request.json)
route("/bytes", lambda: request.data)
route("/emptied", emptied_stream)
route("/latin-1", lambda: request.data.decode("latin-1"))
route("/old-key", secret=OLD_SECRET)
route("/quoted", secret=f"'{SECRET}'")
route("/newline", secret=f"{SECRET}\n")
route("/sha1", digest=hashlib.sha1)
route("/an-hour-ahead", ahead=3600)
app.add_url_rule("/get-only", "get-only", lambda: "")

if __name__ == "__main__":
    logging.disable()
    server = make_server("127.0.0.1", 0, app)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.port, flush=True)
    sys.stdin.read()
