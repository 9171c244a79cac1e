// Handlers for Notta's webhooks, one path for each mistake. It prints its port, and ends when its input closes.
const crypto = require("node:crypto");
const express = require("express");

const { SECRET, OLD_SECRET } = process.env;
const raw = express.raw({ type: "*/*" });
const seconds = () => Date.now() / 1000;
const app = express();
app.set("env", "test"); // Thrown errors become a 500 without being logged.

function handler({ secret = SECRET, signed, encoding = "hex", now = seconds, checksLength = true, apply }) {
  signed ??= (t, req) => `${t}.${req.body}`;
  return async (req, res) => {
    const [, t, v1] = /^t=(\d+),v1=(.*)$/.exec(req.get("Notta-Signature") ?? "") ?? [];
    if (!t) return res.sendStatus(401);
    const text = await signed(t, req);
    const expected = Buffer.from(crypto.createHmac("sha256", secret).update(text).digest(encoding));
    const given = Buffer.from(v1);
    if (checksLength && given.length !== expected.length) return res.sendStatus(401);
    if (!crypto.timingSafeEqual(given, expected)) return res.status(401).send("bad signature");
    if (Math.abs(now() - t) > (now === Date.now ? 300_000 : 300)) return res.status(400).send("too old");
    res.sendStatus(apply?.(JSON.parse(req.body)) ?? 204);
  };
}

async function drain(req) {
  let text = "";
  for await (const chunk of req) text += chunk;
  return text;
}

const stringified = (t, req) => `${t}.${JSON.stringify(req.body)}`;
app.post("/right", raw, handler({}));
app.post("/stringify", express.json(), handler({ signed: stringified }));
app.post("/stringify-old-key", express.json(), handler({ signed: stringified, secret: OLD_SECRET }));
app.post("/stringify-buffer", raw, handler({ signed: stringified }));
app.post("/stringify-text", express.text({ type: "*/*" }), handler({ signed: stringified }));
app.post("/object", express.json(), handler({}));
app.post("/no-parser", handler({}));
app.post("/drained", express.json(), handler({ signed: async (t, req) => `${t}.${await drain(req)}` }));
app.post("/old-key", raw, handler({ secret: OLD_SECRET }));
app.post("/unknown-key", raw, handler({ secret: "one that Hookscope never saw" }));
app.post("/quoted", raw, handler({ secret: `"${SECRET}"` }));
app.post("/no-prefix", raw, handler({ secret: SECRET.replace("nt_whsec_", "") }));
app.post("/base64", raw, handler({ encoding: "base64" }));
app.post("/body-alone", raw, handler({ signed: (_t, req) => req.body }));
app.post("/milliseconds", raw, handler({ now: Date.now }));
app.post("/three-hours-behind", raw, handler({ now: () => seconds() - 3 * 3600 }));
app.post("/accepts-all", (_req, res) => res.sendStatus(200));
app.post("/moved", (_req, res) => res.redirect(308, "/right"));
app.post("/no-such-document", raw, handler({ apply: () => 404 }));
app.post("/no-length-check", raw, handler({ checksLength: false }));
app.post("/crashes-on-rejected", raw, handler({ apply: (event) => {
  if (event.type === "dte.rejected") console.log(event.data.errors.length);
} }));

// These keep documents, and tell their state at GET /documents/ID.
const documents = new Map();
const seen = new Set();

function store({ repeats = false, late = false }) {
  return ({ id, data }) => {
    const known = documents.get(data.dte_id) ?? { applied: 0, at: "" };
    if ((seen.has(id) && !repeats) || (data.observed_at < known.at && !late)) return;
    seen.add(id);
    documents.set(data.dte_id, { applied: known.applied + 1, at: data.observed_at, status: data.sii_status });
  };
}

const later = (apply) => (event) => void setTimeout(apply, 60, event);
app.post("/stores", raw, handler({ apply: store({}) }));
app.post("/stores-blindly", raw, handler({ apply: store({ repeats: true, late: true }) }));
app.post("/stores-repeats-later", raw, handler({ apply: later(store({ repeats: true })) }));
app.get("/documents/:id", (req, res) => {
  const document = documents.get(req.params.id);
  if (!document) return res.sendStatus(404);
  res.json("clock" in req.query ? { document, now: process.hrtime.bigint().toString() } : document);
});

const server = app.listen(0, "127.0.0.1", () => console.log(server.address().port));
process.stdin.on("end", () => process.exit()).resume();
