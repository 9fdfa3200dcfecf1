import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { z } from "zod";
import { CONTAINER_SHIM } from "../../../agents/mini-swe-agent/containers.js";
import { messageOf } from "../../../util/error.js";
import { packagePath } from "../../../util/package.js";
import { quoteCommand } from "../../../util/text.js";
import { type Reply, type Request, RUNTIME_FAILED } from "./protocol.js";

const requestSchema = z.object({ args: z.array(z.string()), parent: z.int() });

export type Print = (stream: "stdout" | "stderr", bytes: Buffer) => void;

/** Writes a program that has `handle` do its `run` and `exec`, and leaves all else to the real runtime. */
export async function startShim(
  scratch: string,
  runtime: string,
  handle: (request: Request, print: Print) => Promise<number>,
) {
  const folder = mkdtempSync(join(scratch, "c"));
  const [program, address] = [join(folder, CONTAINER_SHIM), join(folder, "socket")];
  const relay = [process.execPath, packagePath("dist/proxy/capture/containers/shim-main.js"), address];
  const script = [
    "#!/bin/sh",
    `case "$1" in run | exec) exec ${quoteCommand(relay)} "$@" ;; esac`,
    `exec ${quoteCommand([runtime])} "$@"`,
  ];
  writeFileSync(program, `${script.join("\n")}\n`, { mode: 0o755 });

  async function serve(socket: Socket, line: string): Promise<void> {
    // The agent may have stopped waiting and closed the socket, while its command goes on in the container.
    const send = (reply: Reply) => socket.writable && socket.write(`${JSON.stringify(reply)}\n`);
    const print: Print = (stream, bytes) => send({ stream, base64: bytes.toString("base64") });
    try {
      send({ code: await handle(requestSchema.parse(JSON.parse(line)), print) });
    } catch (error) {
      print("stderr", Buffer.from(`proctor: ${messageOf(error)}\n`));
      send({ code: RUNTIME_FAILED });
    }
    socket.end();
  }

  const server = createServer((socket) => {
    socket.on("error", () => {});
    createInterface({ input: socket })
      .on("error", () => {})
      .once("line", (line) => serve(socket, line));
  });
  await once(server.listen(address).unref(), "listening");
  return { program, close: () => void server.close() };
}
