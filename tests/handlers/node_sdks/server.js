// A handler on each vendor's official Node SDK. It prints its port, and ends when its input closes.
// The SDKs only verify and parse here. None of them calls its vendor.
import { Webhooks, createNodeMiddleware } from "@octokit/webhooks";
import { Paddle } from "@paddle/paddle-node-sdk";
import "@shopify/shopify-api/adapters/node";
import { ApiVersion, LogSeverity, shopifyApi } from "@shopify/shopify-api";
import bolt from "@slack/bolt";
import express from "express";

const { SECRET } = process.env;
const app = express();
const quiet = Object.fromEntries(
  ["debug", "info", "warn", "error", "setLevel", "getLevel", "setName"].map((name) => [name, () => {}]),
);

function verifyWith(vendor, verify) {
  app.post(`/${vendor}`, express.text({ type: "*/*" }), async (req, res) => {
    try {
      await verify(req, res);
    } catch (error) {
      return res.status(400).send(error.message);
    }
    res.sendStatus(200);
  });
}

const shopify = shopifyApi({
  apiKey: "unused",
  apiSecretKey: SECRET,
  apiVersion: ApiVersion.July26,
  hostName: "127.0.0.1",
  logger: { level: LogSeverity.Error },
});
verifyWith("shopify", async (req, res) => {
  const result = await shopify.webhooks.validate({ rawBody: req.body, rawRequest: req, rawResponse: res });
  if (!result.valid) throw new Error(result.reason);
});

const paddle = new Paddle("unused");
verifyWith("paddle", (req) => paddle.webhooks.unmarshal(req.body, SECRET, req.get("Paddle-Signature")));

app.use(createNodeMiddleware(new Webhooks({ secret: SECRET }), { path: "/github", log: quiet }));

const receiver = new bolt.ExpressReceiver({ signingSecret: SECRET, endpoints: "/slack", logger: quiet });
new bolt.App({ receiver, logger: quiet, authorize: async () => ({ botId: "B1", botUserId: "U1" }) });
app.use(receiver.router);

const server = app.listen(0, "127.0.0.1", () => console.log(server.address().port));
process.stdin.on("end", () => process.exit()).resume();
