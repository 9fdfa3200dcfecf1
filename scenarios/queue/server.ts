import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { hostname } from "node:os";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import { messageOf, ProctorError } from "../../trajectory/error.js";
import {
  type Address,
  type Answer,
  answerSchema,
  fromForm,
  type Parcel,
  type Task,
  toForm,
} from "./protocol.js";

const CLOSING_MS = 2000;

export interface ListenOptions {
  /** `HOST` or `HOST:PORT`. The default is a free port on loopback. */
  listen?: string;
  /** The URL by which workers reach that address, if it differs. */
  advertise?: string;
}

/** A task that has no answer yet. */
export interface OpenTask {
  handOut(): Promise<Parcel<Task>>;
  /** Synchronous, so that no second answer can come between keeping this one and closing the task. */
  accept(answer: Parcel<Answer>): void;
  fail(error: unknown): void;
}

/** Serves open tasks to the holders of a new token. Any other task is gone: 410. */
export async function serveTasks(tasks: ReadonlyMap<string, OpenTask>, options: ListenOptions) {
  const { listen = "127.0.0.1", advertise } = options;
  if (!URL.canParse(`tcp://${listen}`)) throw new ProctorError("--listen takes HOST or HOST:PORT");
  if (advertise !== undefined && !(/^https?:/.test(advertise) && URL.canParse(advertise)))
    throw new ProctorError("--advertise takes an http or https URL");
  const token = randomBytes(32).toString("hex");

  const app = new Hono()
    .use(bearerAuth({ token }))
    .get("/tasks/:id", async (context) => {
      const task = tasks.get(context.req.param("id"));
      const parcel = await task?.handOut().catch(task.fail);
      return parcel ? new Response(toForm(parcel)) : context.body(null, 410);
    })
    .post("/tasks/:id", async (context) => {
      const answer = await context.req
        .formData()
        .then((form) => fromForm(form, answerSchema))
        .catch(() => undefined);
      if (!answer) return context.text("That is not an answer", 400);
      const task = tasks.get(context.req.param("id"));
      task?.accept(answer);
      return context.body(null, task ? 204 : 410);
    });

  const { hostname: host, port } = new URL(`tcp://${listen}`);
  const server = createServer(
    { requestTimeout: 0 },
    getRequestListener(app.fetch, { overrideGlobalObjects: false }),
  );
  try {
    await once(server.listen(Number(port), host.replace(/^\[|\]$/g, "")), "listening");
  } catch (cause) {
    throw new ProctorError(`Cannot listen on ${listen}: ${messageOf(cause)}`, { cause });
  }
  const name = ["0.0.0.0", "[::]"].includes(host) ? hostname() : host;
  const url = advertise?.replace(/\/$/, "") ?? `http://${name}:${(server.address() as AddressInfo).port}`;

  return {
    address: { url, token } satisfies Address,
    /** Lets the last worker hear that its answer was kept. */
    async close(): Promise<void> {
      const timer = setTimeout(() => server.closeAllConnections(), CLOSING_MS);
      await once(server.close(), "close");
      clearTimeout(timer);
    },
  };
}
