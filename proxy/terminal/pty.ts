import { spawn, spawnSync } from "node:child_process";
import { accessSync, chmodSync, closeSync, constants, existsSync, openSync, readSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { type IPty, type IPtyForkOptions, spawn as spawnInPty } from "node-pty";
import type { TerminalChunk } from "../../trajectory/conversation.js";
import type { Exit } from "../../trajectory/run.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { packagePath } from "../../util/package.js";
import { quoteCommand } from "../../util/text.js";
import type { Launcher } from "../capture/capture.js";
import { signalName } from "../exit.js";
import { withDescriptors } from "./descriptors.js";

const HELPER = packagePath("dist/native/pass-descriptors");

const PROBE_MS = 10_000;

/** What node-pty has on Unix beyond its published types. */
interface UnixPty extends IPty {
  fd: number;
  ptsName: string;
  setEncoding(encoding: string): void;
}

export interface PtyLauncher extends Launcher {
  /** Back-pressure: while paused, the agent's output waits. */
  pause(): void;
  resume(): void;
  /**
   * Flushes output and restores the terminal. With `keepRelaying`, processes left running can still print.
   */
  close(options?: { keepRelaying?: boolean }): void;
}

const stty = (...args: string[]) =>
  spawnSync("stty", args, { stdio: [0, "pipe", "ignore"], encoding: "utf8" }).stdout?.trim();

function openPty([program = "", ...args]: string[], options: IPtyForkOptions): UnixPty {
  makeSpawnHelperExecutable();
  try {
    return spawnInPty(program, args, options) as UnixPty;
  } catch (cause) {
    throw new ProctorError(`Cannot open a terminal: ${messageOf(cause)}`, { cause });
  }
}

/** Starts a shell in a terminal, as a run does, and throws unless the shell finds itself in one. */
export async function probeTerminal(): Promise<void> {
  const pty = openPty(["/bin/sh", "-c", "test -t 0 && test -t 1"], { cwd: "/", env: {} });
  const timer = setTimeout(() => pty.kill("SIGKILL"), PROBE_MS);
  const { exitCode, signal } = await new Promise<{ exitCode: number; signal?: number }>(pty.onExit);
  clearTimeout(timer);
  if (exitCode === 0 && !signal) return;
  throw new ProctorError(
    `A shell in a terminal ended with ${signal ? signalName(signal) : `code ${exitCode}`}`,
  );
}

/** Runs the agent in a terminal of its own that mirrors Proctor's. Keystrokes are relayed but not recorded. */
export function ptyLauncher(
  onChunk: (chunk: TerminalChunk) => void,
  descriptors: number[] = [],
): PtyLauncher {
  const { stdin, stdout } = process;
  const decoder = new StringDecoder();
  const size = () => [stdout.columns || 80, stdout.rows || 24] as const;
  let open: { pty: UnixPty; agentSide: number; exited: boolean } | undefined;

  function takeTerminal(): void {
    stdin.setRawMode(true);
    // Node's raw mode still turns \n into \r\n, which the inner terminal has already done if it was wanted.
    stty("-opost");
  }

  function show(bytes: Buffer): void {
    stdout.write(bytes);
    onChunk({ time: Date.now(), code: "o", data: decoder.write(bytes) });
  }

  function resize(): void {
    if (open && !open.exited) open.pty.resize(...size());
    onChunk({ time: Date.now(), code: "r", data: size().join("x") });
  }

  /** Output that the agent wrote but the event loop has not yet delivered. */
  function drain(): void {
    if (!open || open.exited) return;
    const buffer = Buffer.alloc(65_536);
    // Bounded, because a process that the agent left running may print for ever.
    for (let reads = 0; reads < 256; reads++) {
      try {
        const length = readSync(open.pty.fd, buffer);
        if (length === 0) return;
        show(Buffer.from(buffer.subarray(0, length)));
      } catch {
        return;
      }
    }
  }

  const relayKeys = (keys: Buffer) => open?.pty.write(keys);

  return {
    terminal: true,
    descriptors,
    launch(command, { cwd, env }) {
      const [cols, rows] = size();
      const pty = openPty(fetchingDescriptors(command, descriptors), {
        cwd,
        env,
        cols,
        rows,
        name: env.TERM,
      });
      // Latin-1 maps bytes one to one. Asking for no encoding would switch off the terminal's UTF-8 editing.
      pty.setEncoding("latin1");
      // Keeping this side open stops the hang-up that would make Node discard the last output.
      const session = {
        pty,
        agentSide: openSync(pty.ptsName, constants.O_RDWR | constants.O_NOCTTY),
        exited: false,
      };
      open = session;
      onChunk({ time: Date.now(), code: "r", data: `${cols}x${rows}` });
      pty.onData((data) => show(Buffer.from(data, "latin1")));
      takeTerminal();
      stdin.on("data", relayKeys);
      stdout.on("resize", resize);
      const exited = new Promise<Exit>((resolve) =>
        pty.onExit(({ exitCode, signal }) => {
          session.exited = true;
          resolve(signal ? { signal: signalName(signal) } : { code: exitCode });
        }),
      );
      return { pid: pty.pid, exited };
    },
    async suspend() {
      drain();
      stdin.setRawMode(false);
      // The whole group, so that a wrapper such as `npm start` stops too. Returns on `fg`.
      process.kill(0, "SIGTSTP");
      takeTerminal();
      process.emit("SIGWINCH");
    },
    pause: () => open?.pty.pause(),
    resume: () => open?.pty.resume(),
    close({ keepRelaying } = {}) {
      if (!open) return;
      drain();
      stdout.off("resize", resize);
      stdin.off("data", relayKeys).setRawMode(false).pause();
      closeSync(open.agentSide);
      if (keepRelaying && !open.exited) {
        open.pty.pause();
        spawn("cat", [], { stdio: [open.pty.fd, 1, "ignore"], detached: true })
          .on("error", () => {})
          .unref();
      }
      open = undefined;
    },
  };
}

/**
 * The command, preceded by a program that fetches these descriptors. Node marks the ones that it inherits to be
 * closed at exec, and node-pty has no way to keep one open.
 */
function fetchingDescriptors(command: string[], descriptors: number[]): string[] {
  if (descriptors.length === 0 || !existsSync(HELPER)) return command;
  const stdio = withDescriptors(["ignore", "pipe", "inherit"], descriptors);
  const { status, stdout } = spawnSync(HELPER, ["send", ...descriptors.map(String)], { stdio, env: {} });
  if (status !== 0) throw new ProctorError(`Cannot pass descriptors ${descriptors.join(", ")} to the agent`);
  return [HELPER, "receive", String(stdout), ...command];
}

function prebuiltHelper(): string {
  const folder = dirname(createRequire(import.meta.url).resolve("node-pty/package.json"));
  return join(folder, "prebuilds", `${process.platform}-${process.arch}`, "spawn-helper");
}

/**
 * On macOS, node-pty starts every program through a helper that it ships without the run bit. The install
 * script sets the bit too, but package managers may skip that script.
 */
export function makeSpawnHelperExecutable(helper = prebuiltHelper()): void {
  if (!existsSync(helper)) return;
  try {
    accessSync(helper, constants.X_OK);
  } catch {
    try {
      chmodSync(helper, 0o755);
    } catch (cause) {
      const mend = quoteCommand(["chmod", "+x", helper]);
      throw new ProctorError(
        `Cannot open a terminal: node-pty's helper is not executable. As its owner, run: ${mend}`,
        { cause },
      );
    }
  }
}
