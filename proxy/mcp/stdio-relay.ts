import { type ChildProcess, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import type { Exit } from "../../trajectory/run.js";
import { codeOf } from "../../util/error.js";
import { write } from "../../util/write.js";
import { readLines } from "../control/lines.js";
import { MAX_MESSAGE_BYTES, type Side, TOO_LARGE, type Wiretap } from "./wiretap.js";

const FORWARDED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** How long a dead server's output may stay silent and open, held by a process that the server left behind. */
const LINGER_MS = 200;

/** Passes every byte on unchanged, each line after the wiretap has seen it. */
export function passLines(
  from: Side,
  source: Readable,
  destination: Writable,
  wiretap: Wiretap,
): Promise<void> {
  return readLines(source, MAX_MESSAGE_BYTES, ({ bytes, whole }) => {
    // An overlong line arrives in pieces and only the first exceeds the limit, so this reports it once.
    if (!whole && bytes.length > MAX_MESSAGE_BYTES) wiretap.missed(TOO_LARGE);
    const seen = whole ? wiretap.message(from, bytes.toString()) : undefined;
    return seen ? seen.then(() => write(destination, bytes)) : write(destination, bytes);
  });
}

/** Resolves with the server's exit, and a failure message if it crashed, quit early or did not start. */
function endOf(server: ChildProcess, input: Readable): Promise<{ exit: Exit; failure?: string }> {
  return new Promise((resolve) => {
    server.on("error", (error) => {
      const missing = codeOf(error) === "ENOENT";
      const cause = missing ? "there is no such program" : error.message;
      resolve({
        exit: { code: missing ? 127 : 126 },
        failure: `could not start ${server.spawnfile}: ${cause}`,
      });
    });
    server.on("exit", (code, signal) => {
      if (signal) return resolve({ exit: { signal }, failure: `the server was killed by ${signal}` });
      const early = code !== 0 || !input.readableEnded;
      resolve({
        exit: { code: code ?? 0 },
        failure: early ? `the server exited with code ${code}` : undefined,
      });
    });
  });
}

/** Runs a stdio server between `input` and `output`, and resolves with its end once its output is passed on. */
export async function relayStdio(
  [program = "", ...args]: string[],
  wiretap: Wiretap,
  { input, output }: { input: Readable; output: Writable },
): Promise<Exit> {
  const server = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  let askedToStop = false;
  for (const signal of FORWARDED_SIGNALS) {
    process.on(signal, () => {
      askedToStop = true;
      server.kill(signal);
    });
  }

  server.stdin.on("error", () => {});
  output.on("error", () => server.stdout.destroy());
  void passLines("client", input, server.stdin, wiretap).finally(() => server.stdin.end());
  const answered = passLines("server", server.stdout, output, wiretap);

  const { exit, failure } = await endOf(server, input);
  const isIdle = () => !server.stdout.isPaused() && server.stdout.readableLength === 0;
  // The output is checked again after a poll of the event loop, which reads whatever is still in the pipe.
  const linger = setInterval(
    () => isIdle() && setImmediate(() => isIdle() && server.stdout.destroy()),
    LINGER_MS,
  );
  await answered;
  clearInterval(linger);
  if (failure && !askedToStop) wiretap.failed(failure);
  return exit;
}
