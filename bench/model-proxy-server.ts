// One server of the model proxy's benchmark, in a process of its own. It sends its URL to the parent.
// With no argument it is a model that answers at once; with a URL it is the proxy in front of that.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { ConversationSink } from "../proxy/conversation-sink.js";
import { startModelProxy } from "../proxy/model/proxy.js";
import { anthropic } from "../scenarios/scripted/speakers/anthropic.js";
import { frame } from "../scenarios/scripted/speakers/speaker.js";

async function startModel(): Promise<string> {
  const reply = { id: "1", model: "scripted", text: "Done.", usage: { input: 1, output: 1 } };
  const [first, ...rest] = anthropic.events(reply).map(frame);
  const server = createServer((request, response) => {
    request.resume().on("end", () => {
      response.writeHead(200, { "content-type": "text/event-stream" }).write(first);
      // As with a real model, the content does not come in the same packet as the opening event.
      setTimeout(() => response.end(rest.join("")), 1);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function startProxy(upstream: string): Promise<string> {
  let turns = 0;
  const sink: ConversationSink = {
    mainRequest: async () => {},
    turnStarted() {},
    providerEvent() {},
    append({ type }) {
      if (type === "turn") turns++;
    },
  };
  process.on("message", () => process.send?.(turns));
  return (await startModelProxy({ open: () => sink, secret() {} })).route(upstream);
}

const upstream = process.argv[2];
process.on("disconnect", () => process.exit());
process.send?.(await (upstream ? startProxy(upstream) : startModel()));
