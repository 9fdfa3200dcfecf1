import { spawn } from "node:child_process";
import { type Readable, Transform, type Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { codeOf } from "../../trajectory/error.js";
import type { Exit } from "../../trajectory/run.js";
import { createLineCutter, type Piece } from "../control/lines.js";
import { MAX_MESSAGE_BYTES, type Side, TOO_LARGE, type Wiretap } from "./wiretap.js";

const FORWARDED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** How long a dead server's output may stay silent and open, held by a process that the server left behind. */
const LINGER_MS = 200;

/** Passes every byte on unchanged, each line after the wiretap has seen it. */
export function tapLines(from: Side, wiretap: Wiretap): Transform {
  const lines = createLineCutter(MAX_MESSAGE_BYTES);
  async function forward(stream: Transform, pieces: Piece[]): Promise<void> {
    for (const { bytes, whole } of pieces) {
      if (whole) await wiretap.message(from, bytes.toString());
      else if (bytes.length > MAX_MESSAGE_BYTES) wiretap.missed(TOO_LARGE);
      stream.push(bytes);
    }
  }
  return new Transform({
    transform(chunk, _encoding, done) {
      forward(this, lines.push(chunk)).then(() => done(), done);
    },
    flush(done) {
      forward(this, lines.end()).then(() => done(), done);
    },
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

  const answers = tapLines("server", wiretap);
  input.pipe(tapLines("client", wiretap)).pipe(server.stdin.on("error", () => {}));
  server.stdout.pipe(answers).pipe(output, { end: false });
  output.on("error", () => {
    server.stdout.destroy();
    answers.resume();
  });

  const { exit, failure } = await new Promise<{ exit: Exit; failure?: string }>((resolve) => {
    server.on("error", (error) => {
      const missing = codeOf(error) === "ENOENT";
      const cause = missing ? "there is no such program" : error.message;
      resolve({ exit: { code: missing ? 127 : 126 }, failure: `could not start ${program}: ${cause}` });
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

  const linger = setInterval(() => {
    if (server.stdout.readableLength > 0 || answers.writableLength > 0) return;
    server.stdout.unpipe(answers);
    answers.end();
  }, LINGER_MS);
  await finished(answers);
  clearInterval(linger);
  if (failure && !askedToStop) wiretap.failed(failure);
  return exit;
}
