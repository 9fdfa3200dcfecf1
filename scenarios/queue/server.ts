import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { hostname, tmpdir } from "node:os";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import { messageOf, ProctorError } from "../../util/error.js";
import { temporaryFolder, withCleanUps } from "../workspace/folders.js";
import { type Address, type Parcel, type Task, toForm } from "./protocol.js";
import { createTaskServer } from "./transport.js";
import { receiveAnswer, UnusableAnswer, type Upload } from "./uploads.js";

const CLOSING_MS = 2000;

export interface ListenOptions {
  /** `HOST` or `HOST:PORT`. The default is a free port on loopback. */
  listen?: string;
  /** The URL by which workers reach that address, if it differs. */
  advertise?: string;
}

interface ServeOptions extends ListenOptions {
  /** Where answers wait to be imported. The temporary folder may be in memory. */
  folder?: string;
  /** In bytes, unpacked. */
  largestAnswer?: number;
}

/** A task that has no answer yet. */
export interface OpenTask {
  handOut(): Promise<Parcel<Task>>;
  /** Synchronous, so that no second answer can come between keeping this one and closing the task. */
  accept(answer: Upload): void;
  fail(error: unknown): void;
}

/** Serves open tasks to the holders of a new token. Any other task is gone: 410. */
export async function serveTasks(tasks: ReadonlyMap<string, OpenTask>, options: ServeOptions) {
  const { listen = "127.0.0.1", advertise, folder = tmpdir(), largestAnswer } = options;
  if (!URL.canParse(`tcp://${listen}`)) throw new ProctorError("--listen takes HOST or HOST:PORT");
  if (advertise !== undefined && !(/^https?:/.test(advertise) && URL.canParse(advertise)))
    throw new ProctorError("--advertise takes an http or https URL");
  const token = randomBytes(32).toString("hex");

  const takeAnswer = (id: string, request: IncomingMessage) =>
    withCleanUps(async (defer) => {
      try {
        const answer = await receiveAnswer(
          request,
          temporaryFolder(folder, "proctor-answer-", defer),
          largestAnswer,
        );
        const task = tasks.get(id);
        task?.accept(answer);
        return task ? 204 : 410;
      } catch (error) {
        if (!(error instanceof UnusableAnswer)) return 400;
        tasks.get(id)?.fail(error);
        return 410;
      }
    });

  const app = new Hono<{ Bindings: HttpBindings }>()
    .use(bearerAuth({ token }))
    .get("/tasks/:id", async (context) => {
      const task = tasks.get(context.req.param("id"));
      const parcel = await task?.handOut().catch(task.fail);
      return parcel ? new Response(toForm(parcel)) : context.body(null, 410);
    })
    .post("/tasks/:id", async (context) =>
      context.body(null, await takeAnswer(context.req.param("id"), context.env.incoming)),
    );

  const { hostname: host, port } = new URL(`tcp://${listen}`);
  const server = createTaskServer(
    token,
    advertise,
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
    /** Closes after a grace period, so that the last worker still gets its acknowledgement. */
    async close(): Promise<void> {
      const timer = setTimeout(() => server.closeAllConnections(), CLOSING_MS);
      await once(server.close(), "close");
      clearTimeout(timer);
    },
  };
}
