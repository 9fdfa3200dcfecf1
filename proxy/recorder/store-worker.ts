// The thread that owns the store: redaction, hashing, writes and snapshots never stall streams or keystrokes.

import { readdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parentPort } from "node:worker_threads";
import { holdsCredentials } from "../../catalog/credential-files.js";
import { holdsUsersCredentials } from "../../catalog/home-credentials.js";
import { explainCorruption } from "../../store/database.js";
import { newRunRedactor, openForRecording } from "../../store/recording.js";
import type { ReadSeries } from "../../store/series.js";
import type { TerminalChunk } from "../../trajectory/conversation.js";
import type { Entry } from "../../trajectory/entry.js";
import { isBinary } from "../../trajectory/files.js";
import type { Redactor } from "../../trajectory/redact.js";
import type { Run } from "../../trajectory/run.js";
import { diffTrees } from "../../trajectory/tree.js";
import { attempt } from "../../util/attempt.js";
import { messageOf } from "../../util/error.js";
import { once } from "../../util/memo.js";
import type { Checkout } from "../../util/repository.js";
import { readRegularFile } from "../snapshots/contents.js";
import { createSnapshotter, type SnapshotterOptions } from "../snapshots/snapshotter.js";
import type { Span } from "../snapshots/watcher.js";
import { createStreamRedactor } from "../terminal/redact-stream.js";

export interface StoreWorkerOptions extends SnapshotterOptions {
  store: string;
  secrets: string[];
}

/**
 * A series of reads with its texts joined, since one string crosses between threads much faster than many.
 */
export type SentSeries = Omit<ReadSeries, "texts"> & { joined: string };

interface SnapshotRequest {
  /** Absolute paths, as are the keys of `spans`. */
  dirty: string[];
  spans: Map<string, Span[]>;
  last: boolean;
  checkouts: Checkout[];
}

/**
 * The store's readers are loaded once the agent has started. They cannot wait until they are needed, as an upgrade
 * may have replaced Proctor's files by then.
 */
const LOAD_REST_MS = 100;

function createService(options: StoreWorkerOptions) {
  const store = openForRecording(options.store);
  const redactor = newRunRedactor(store, options.secrets);
  learnCredentialFilesIn(redactor, options.workspace);
  const terminal = createStreamRedactor(redactor);
  const snapshotter = createSnapshotter(store, options);
  const secretsKnown = () => redactor.fingerprints().secrets.length;
  const atStart = secretsKnown();
  const rest = once(async () => {
    const whole = (await import("../../store/store.js")).withReaders(store);
    const { watchLateSecrets } = await import("./late-secrets.js");
    return { whole, removeLateSecrets: watchLateSecrets(whole, redactor, atStart) };
  });
  setTimeout(() => rest().catch(() => {}), LOAD_REST_MS);
  const lastTrees = new Map<string, string>();
  const appendTerminal = (run: string, chunks: TerminalChunk[]) =>
    store.append(
      run,
      chunks.map((value) => ({ type: "terminal", value })),
    );

  function redactSeries({ type, cause, first, joined }: SentSeries): ReadSeries {
    const texts = joined.split("\0");
    for (let at = 1; at < texts.length; at += 2) texts[at] = redactor.path(texts[at] as string);
    return { type, cause, first, texts };
  }

  return {
    createRun(run: Run) {
      const redacted = redactor.value(run);
      // Rules name secrets and patterns for them; redacting those would change what is audited.
      if (redacted.settings) redacted.settings.rules = run.settings?.rules;
      store.createRun(redacted);
    },
    async append(run: string, entries: (Entry | SentSeries)[]) {
      const series = entries.map((entry) => (entry.type === "reads" ? redactSeries(entry) : undefined));
      const others = redactor.value(entries.map((entry) => (entry.type === "reads" ? undefined : entry)));
      const head = store.append(
        run,
        others.map((entry, at) => entry ?? (series[at] as ReadSeries)),
      );
      if (secretsKnown() === 0) return head;
      const isLast = entries.some((entry) => entry.type === "run" && entry.value.endedAt !== undefined);
      return (await rest()).removeLateSecrets(run, { isLast }) ?? head;
    },
    learnFile: (path: string) => learnCredentialFile(redactor, path),
    learnSecret: (secret: string) => redactor.learn(secret),
    appendTerminal: (run: string, chunks: TerminalChunk[]) => appendTerminal(run, terminal.push(chunks)),
    endTerminal: (run: string) => appendTerminal(run, terminal.end()),
    /**
     * The tree now, how the workspace itself differs from what this run saw last, and the files that also changed
     * outside their spans. Those must be found here, before another snapshot is taken.
     */
    async snapshot(run: string, { dirty, spans, last, checkouts }: SnapshotRequest) {
      const tree = await snapshotter.take(dirty, { last, checkouts });
      const changes = [...diffTrees(store.blobs, lastTrees.get(run) ?? tree, tree)];
      lastTrees.set(run, tree);
      for (const { path } of changes) learnCredentialFile(redactor, `${options.workspace}/${path}`);
      const changedOutside = changes.flatMap(({ path, after }) => {
        const own = after?.type === "file" && spans.get(`${options.workspace}/${path}`);
        return own && snapshotter.changedOutside(path, own) ? path : [];
      });
      return { tree: snapshotter.withWorktrees(tree, dirty, checkouts), changes, changedOutside };
    },
    excluded: snapshotter.excluded,
    worktreesInUse: snapshotter.worktreesInUse,
    hardLinks: snapshotter.hardLinks,
    /** Stores a file's contents, unless it is gone, too large, private or not a regular file. A `copy` is removed. */
    keepFile(path: string, { limit, copy }: { limit?: number; copy?: string }) {
      const isPrivate = options.homes?.some((home) => holdsUsersCredentials(path, home));
      let bytes: Buffer | undefined;
      try {
        bytes = isPrivate ? undefined : readRegularFile(copy ?? path, limit);
        if (copy) rmSync(copy);
      } catch {
        return undefined;
      }
      return bytes && { hash: store.blobs.put(bytes), size: bytes.length };
    },
    /**
     * Runs on this thread so that a long log cannot stall the terminal. Returns a message if reading fails.
     */
    readAgentLogs: async (agent: string, root: string, paths: string[]) =>
      (await import("./log-reading.js")).readAgentLogs(agent, root, paths).catch(messageOf),
    earlierRun: async (conversationId: string, run: string) =>
      (await rest()).whole.runs({ conversationId }).findLast(({ id }) => id !== run)?.id,
    close() {
      snapshotter.close();
      store.close();
    },
  };
}

export type StoreService = ReturnType<typeof createService>;
export type StoreRequest = { method: keyof StoreService | "open"; args: unknown[] };
export type StoreReply = { result: unknown } | { error: string };

let service: StoreService;
let folder = "";
let queue = Promise.resolve();

async function handle({ method, args }: StoreRequest): Promise<unknown> {
  if (method !== "open") return (service[method] as (...values: unknown[]) => unknown)(...args);
  const options = args[0] as StoreWorkerOptions;
  folder = options.store;
  service = createService(options);
}

// One request at a time, so that replies come in the order of the requests.
function enqueue(request: StoreRequest): void {
  queue = queue
    .then(() => handle(request))
    .then(
      (result) => parentPort?.postMessage({ result } satisfies StoreReply),
      (error) =>
        parentPort?.postMessage({
          error: explainCorruption(error, folder) ?? messageOf(error),
        } satisfies StoreReply),
    );
}
parentPort?.on("message", (requests: StoreRequest[]) => requests.forEach(enqueue));

const LARGEST_CREDENTIAL_FILE = 128 << 10;

/** Teaches the redactor the secrets in a file, if its name or place says that it holds some. */
function learnCredentialFile(redactor: Redactor, path: string): void {
  if (!holdsCredentials(path)) return;
  const bytes = attempt(() => readRegularFile(realpathSync(path), LARGEST_CREDENTIAL_FILE));
  if (bytes && !isBinary(bytes)) redactor.learnFile(bytes.toString());
}

/**
 * Learns a folder's credential files up front: portable capture sees no reads, and a prompt may quote one.
 */
function learnCredentialFilesIn(redactor: Redactor, folder: string): void {
  for (const name of attempt(() => readdirSync(folder)) ?? [])
    learnCredentialFile(redactor, join(folder, name));
}
