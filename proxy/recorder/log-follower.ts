// Where the model's traffic does not pass the proxy, the conversation is read from the log that the agent
// writes as it goes. The log lags behind the kernel, so events wait here until it has caught up with them.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { LiveLog } from "../../agents/adapter.js";
import { holdsCredentials } from "../../catalog/credential-files.js";
import { attempt } from "../../util/attempt.js";
import { followLinks } from "../../util/follow-links.js";
import { changedPath, relativeTo } from "../../util/paths.js";
import type { Unpacked } from "../capture/capture.js";
import type { ConversationSink, ConversationSinks } from "../conversation-sink.js";
import { createLogSteps, type Logged, type Step } from "./log-steps.js";
import type { Session } from "./session.js";

const POLL_MS = 100;
/**
 * How long to wait before reading a redirected agent's log. It usually reaches the proxy first, and then the
 * log is never read.
 */
const PROXY_FIRST_MS = 2000;

export interface FollowOptions {
  sinks: ConversationSinks;
  env: NodeJS.ProcessEnv;
  cwd: string;
  notRedirected?: string;
}

interface Followed {
  sink: ConversationSink;
  steps: ReturnType<typeof createLogSteps>;
  /** The turn of its latest snapshot. */
  cutAt: number;
}

/** `take` records an item. `settled` resolves when the calls that have results are closed. */
export function createLogFollower(
  session: Session,
  take: (item: Unpacked) => void,
  settled: () => Promise<unknown>,
) {
  const { primary, store, workspace, attributor } = session;
  const since = primary.run.startedAt ?? Date.now();
  const isPortable = primary.run.capture === "portable";
  const followed = new Map<string, Followed>();
  const queue: { time: number; item: Unpacked }[] = [];
  let options: FollowOptions | undefined;
  let files: ReturnType<typeof createLogFiles> | undefined;
  let timer: NodeJS.Timeout | undefined;
  let polling = Promise.resolve();
  let failure: string | undefined;
  let hasReachedOut = isPortable;
  /** Until an agent may have asked its model, no event can belong to a call. */
  const mayHaveCalls = () => hasReachedOut || !attributor.adapter.liveLog?.connectsFirst;

  function release(before = Number.POSITIVE_INFINITY): void {
    const count = queue.findIndex(({ time }) => time >= before);
    for (const { item } of queue.splice(0, count < 0 ? queue.length : count)) take(item);
  }

  function stop(): void {
    options = undefined;
    clearTimeout(timer);
    release();
  }

  /** Reads what is new in the logs, after any reading that is under way. */
  function catchUp(next: () => Promise<void> | void): Promise<void> {
    polling = polling.then(poll).then(next);
    store.track(polling, 1);
    return polling;
  }

  function schedule(delay: number): void {
    timer = setTimeout(() => {
      const started = Date.now();
      catchUp(async () => {
        if (!options) return;
        await cutSnapshots();
        // Reading slows down as the log grows, so wait long enough that it takes at most a fifth of the time.
        schedule(Math.max(POLL_MS, 4 * (Date.now() - started)));
      });
    }, delay).unref();
  }

  /**
   * Whether a log belongs to this run. Portable capture cannot see its writer, so it takes the first for this
   * folder.
   */
  function isOurs({ facts, turns }: Logged): boolean {
    if (!turns.some(({ startedAt }) => (startedAt ?? 0) >= since)) return false;
    return !isPortable || (followed.size === 0 && followLinks(facts.workspace ?? "/") === options?.cwd);
  }

  async function newSteps(): Promise<Step[]> {
    if (isPortable && followed.size === 0) files?.addChangedSince(since);
    const paths = files?.takeGrown() ?? [];
    if (!files || paths.length === 0) return [];
    const logs = await store.call("readAgentLogs", attributor.adapter.name, files.root, paths);
    failure = typeof logs === "string" ? `The agent's log cannot be read: ${logs}` : undefined;
    return [...(typeof logs === "string" ? [] : logs)].flatMap(([path, logged]) => {
      if (options && !followed.has(path) && isOurs(logged)) {
        const why = options.notRedirected ? ` (${options.notRedirected})` : "";
        session.modelCoverage = {
          level: "partial",
          reason: `The conversation is from the agent's own log, as its traffic did not pass the proxy${why}`,
        };
        const sink = options.sinks.open();
        followed.set(path, { sink, steps: createLogSteps(sink, since), cutAt: 0 });
      }
      return followed.get(path)?.steps.newIn(logged) ?? [];
    });
  }

  const changesWorkspace = ({ item }: { item: Unpacked }) =>
    item.type === "event" &&
    "path" in item.event &&
    !["read", "list", "exec"].includes(item.event.kind) &&
    relativeTo(workspace, changedPath(item.event)) !== undefined;

  /** A turn gets its snapshot only if the next one has changed nothing yet. Otherwise they share one. */
  async function cutSnapshots(): Promise<void> {
    const capture = await session.capture;
    for (const conversation of followed.values()) {
      const turn = conversation.steps.finishedTurn();
      if (turn <= conversation.cutAt) continue;
      conversation.cutAt = turn;
      await capture.hold();
      if (!queue.some(changesWorkspace)) await conversation.sink.mainRequest();
      capture.release();
    }
  }

  async function poll(): Promise<void> {
    if (!options) return;
    const started = Date.now();
    const steps = await newSteps();
    if (steps.length > 0) await (await session.capture).flush();
    for (const step of steps.sort((a, b) => a.time - b.time)) {
      release(step.time - step.early);
      await step.take();
      await settled();
    }
    // Stop waiting for the log for events older than its longest lag, and record them as they are.
    release(started - (attributor.adapter.liveLog?.lagMs ?? 0));
  }

  function onCaptured(item: Unpacked): void {
    const { liveLog } = attributor.adapter;
    if (!options || !liveLog) return void take(item);
    if (!files) schedule(options.notRedirected ? POLL_MS : PROXY_FIRST_MS);
    files ??= createLogFiles(liveLog, options.env);
    const event = item.type === "event" ? item.event : undefined;
    const writesLog = event?.kind === "write" && files.add(event.path);
    hasReachedOut ||= writesLog || event?.kind === "connect" || event?.kind === "gap";
    if (!mayHaveCalls()) return void take(item);
    // Learn its secrets at once, since the file's contents may be on their way to the terminal.
    if (event?.kind === "read" && event.outcome === "ok" && holdsCredentials(event.path))
      store.send("learnFile", event.path);
    if (item.type !== "held") return void queue.push({ time: event?.time ?? queue.at(-1)?.time ?? 0, item });
    // A script waits for the snapshot of its last command, which needs that command's events.
    catchUp(() => {
      release();
      take(item);
    });
  }

  return {
    onCaptured,
    holdsEventsBack: () =>
      mayHaveCalls() && options !== undefined && attributor.adapter.liveLog !== undefined,
    start(given: FollowOptions): void {
      options = given;
    },
    /**
     * Stops following the log because the proxy has seen a conversation, unless the log is already in use.
     */
    giveWay: () => void (followed.size === 0 && stop()),
    /** Whether calls come from the log, and so are known only after they have begun. */
    lags: () => followed.size > 0 || options?.notRedirected !== undefined,
    failure: () => failure,
    /** Reads the rest, once the agent has ended. */
    finish: () =>
      catchUp(async () => {
        for (const { steps } of followed.values()) await steps.end();
        stop();
      }),
  };
}

/** Finds the logs that an agent writes during a run, and tells when they have grown. */
function createLogFiles({ folder, path: pattern }: LiveLog, env: NodeJS.ProcessEnv) {
  const root = folder ? followLinks(folder(env)) : "/";
  /** Sub-agents' files too, with their sizes when they were last read. */
  const sizes = new Map<string, number>();

  /** Returns whether it is a log. */
  function add(path: string): boolean {
    const isLog = folder ? path.endsWith(".jsonl") && relativeTo(root, path) : pattern.test(path);
    if (isLog && !sizes.has(path)) sizes.set(path, 0);
    return Boolean(isLog);
  }

  return {
    root,
    add,
    /**
     * Adds the logs modified since `time`. Portable capture needs this, as it does not see the agent write
     * them.
     */
    addChangedSince(time: number): void {
      if (!folder) return;
      for (const name of attempt(() => readdirSync(root, { recursive: true, encoding: "utf8" })) ?? []) {
        const path = join(root, name);
        if (name.endsWith(".jsonl") && Number(attempt(() => statSync(path).mtimeMs)) >= time) add(path);
      }
    },
    /** Each conversation's own log, or none if nothing has changed since the last call. */
    takeGrown(): string[] {
      let grown = false;
      for (const [path, before] of sizes) {
        const size = attempt(() => statSync(path).size) ?? before;
        grown ||= size !== before;
        sizes.set(path, size);
      }
      const isMain = (path: string) =>
        Number(sizes.get(path)) > 0 && pattern.test(relativeTo(root, path) ?? "");
      return grown ? [...sizes.keys()].filter(isMain) : [];
    },
  };
}
