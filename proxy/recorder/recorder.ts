import { ADAPTERS } from "../../agents/list.js";
import { loadsPreload } from "../../agents/redirect.js";
import { holdsCredentials } from "../../catalog/credential-files.js";
import { callText } from "../../catalog/tools/actions.js";
import type { Place } from "../../rules/match/globs.js";
import { mentions } from "../../rules/match/text.js";
import { byProcess, pathsIn, type Reads, unpackReads } from "../../store/series.js";
import type { Exit, Run } from "../../trajectory/run.js";
import { MOST_LISTED_EXCLUSIONS } from "../../trajectory/tree.js";
import { type AttributorOptions, createAttributor } from "../attribution/attributor.js";
import { createOpenCalls } from "../attribution/open-calls.js";
import type { Capture, Captured, Unpacked } from "../capture/capture.js";
import type { ConversationSinks } from "../conversation-sink.js";
import { callsAsTurns } from "../mcp/call-turns.js";
import { collectTaskFacts } from "../task-facts/collect.js";
import { checkedOutCommit } from "../task-facts/history.js";
import { createBlindSpotFiller } from "./blind-spots.js";
import { createConversations, sharingFlushes } from "./conversations.js";
import { createCommandTurns, cutSnapshot } from "./cut-snapshot.js";
import { createIntake } from "./intake.js";
import { createLedger } from "./ledger.js";
import { createLogFollower } from "./log-follower.js";
import { createMcpListener } from "./mcp-calls.js";
import { createRunLog } from "./run-log.js";
import type { Session } from "./session.js";
import type { StoreThread } from "./store-thread.js";
import { createSurvivorWatch } from "./survivors.js";
import { createWorktreeTracker, type Worktrees, watchUntraced } from "./worktrees.js";

export interface SealedRun {
  id: string;
  hash: string;
}

interface Ending {
  exit: Exit;
  warnings: string[];
  /** The processes that the agent left running. */
  survivors: number[];
  conclusion?: Partial<Run>;
}

export interface RecorderOptions extends Pick<AttributorOptions, "adapter" | "reachesProctor"> {
  store: StoreThread;
  run: Run;
  cwd: string;
  worktrees: Worktrees;
  scratch: string;
  pathToRead: Session["pathToRead"];
}

/** Joins what the capture, the model proxy and the MCP relays report into runs. It starts nothing itself. */
export function createRecorder({
  store,
  run,
  adapter,
  cwd,
  worktrees,
  reachesProctor,
  scratch,
  pathToRead,
}: RecorderOptions) {
  const { workspace } = run;
  const calls = createOpenCalls(cwd);
  let resolveCapture: (capture: Capture) => void = () => {};
  const session: Session = {
    workspace,
    store,
    calls,
    pathToRead,
    primary: createRunLog(store, run),
    ledger: createLedger(workspace),
    worktrees: createWorktreeTracker(worktrees),
    attributor: createAttributor({
      adapter,
      calls,
      workspace,
      reachesProctor,
      modelWasAsked: () => session.modelWasAsked,
    }),
    capture: new Promise((resolve) => {
      resolveCapture = resolve;
    }),
    modelWasAsked: false,
    modelCoverage: { level: "full" },
  };
  const intake = createIntake(session);
  const commandTurns = createCommandTurns(session);
  const fillBlindSpots = createBlindSpotFiller(session, intake, cwd);
  const conversations = createConversations(session, fillBlindSpots);
  const processes = createSurvivorWatch();
  const unseenWorktrees = run.capture === "portable" ? watchUntraced(workspace) : () => [];
  const agentLog = createLogFollower(session, take, conversations.settled);
  const advice = new Set<string>();

  const listExcluded = async () => (await store.call("excluded")).slice(0, MOST_LISTED_EXCLUSIONS);

  async function takeFirstSnapshot(): Promise<void> {
    const [, hardLinks, excluded] = await Promise.all([
      cutSnapshot(session, session.primary, { turn: 0 }),
      store.call("hardLinks"),
      listExcluded(),
    ]);
    for (const names of hardLinks) session.ledger.link(names);
    session.primary.update({ excluded });
  }

  async function askGit(place: Place): Promise<void> {
    const [baseCommit, taskFacts] = await Promise.all([
      checkedOutCommit(workspace),
      collectTaskFacts(place, run.settings?.rules),
    ]);
    if (!baseCommit && !taskFacts) return;
    session.primary.update({ baseCommit, taskFacts });
    void session.primary.flush();
  }

  /**
   * Records a batch of ordinary reads without unpacking it. Returns false if they must be handled one by one.
   */
  function takeWhole(reads: Reads): boolean {
    const isSpecial = (path: string) =>
      holdsCredentials(path) || loadsPreload(scratch, { kind: "read", path });
    if (agentLog.holdsEventsBack() || !commandTurns.isUnderWay() || pathsIn(reads).some(isSpecial))
      return false;
    return intake.observeReads(reads);
  }

  function takeApart(reads: Reads): void {
    for (const part of byProcess(reads))
      if (!takeWhole(part)) for (const event of unpackReads(part)) takeInTurn({ type: "event", event });
  }

  function takeInTurn(item: Unpacked): void {
    // An interpreter that loads Proctor's own module is no part of the run.
    const isOwn = item.type === "event" && "path" in item.event && loadsPreload(scratch, item.event);
    if (!isOwn) agentLog.onCaptured(item);
  }

  function take(item: Unpacked): void {
    processes.see(item);
    if (item.type === "event") {
      commandTurns.before(item.event);
      intake.observe(item.event, item.env);
      // A gap that another `--capture` would close is shown to the user as advice, even without an audit.
      if (item.event.kind === "gap" && item.event.reason.includes("--capture")) advice.add(item.event.reason);
    } else if (item.type === "process") {
      session.attributor.addProcess(item.pid, item.parent);
    } else if (item.type === "version") {
      intake.keepVersion(item.path, item.copy);
    } else {
      store.track(
        commandTurns.commandEnded(item.openForWriting).finally(async () => (await session.capture).release()),
        1,
      );
    }
  }

  const sinks: ConversationSinks = {
    open: conversations.open,
    secret: (secret) => store.send("learnSecret", secret),
    async askers() {
      await (await session.capture).flush();
      return session.attributor.askers();
    },
    upkeep: session.attributor.excuseThread,
  };

  const mcp = createMcpListener(session, intake);
  if (adapter.mcpCallsAreTurns) {
    const model = {
      level: "partial",
      reason: "Only the tool calls sent to this MCP server were seen",
    } as const;
    session.primary.update({ coverage: { ...run.coverage, model } });
  }

  return {
    sinks,
    mcp: adapter.mcpCallsAreTurns ? callsAsTurns(mcp, sinks) : mcp,
    /** Every adapter's, since an agent behind a script is recognised only when it starts. */
    reportEnv: [...new Set([adapter, ...ADAPTERS].flatMap(({ reportEnv = [] }) => reportEnv))],
    runIsStored: session.primary.created,
    agentLog,
    onCaptured(batch: Captured[]): void {
      for (const item of batch) {
        if (item.type !== "reads") takeInTurn(item);
        else if (!takeWhole(item)) takeApart(item);
      }
    },
    modelWasAsked: () => session.modelWasAsked,
    /**
     * Whether the agent itself asked for this program. Before the first model request that is false for a
     * known agent, which is only starting up, and true for a script.
     */
    isTyped: (program: string) =>
      agentLog.lags() ||
      (session.modelWasAsked
        ? calls.all.some(({ call }) => mentions(callText(call), program))
        : session.attributor.adapter.isUnknown === true),
    advice: () => [...advice, conversations.failure() ?? [], agentLog.failure() ?? []].flat(),
    takeFirstSnapshot,
    askGit,
    agentHasStarted: session.capture,
    attach(capture: Capture): void {
      resolveCapture(sharingFlushes(capture));
      store.onPressure((full) => (full ? capture.pause() : capture.resume()));
    },
    awaitStragglers: async () => processes.awaitStragglers((await session.capture).flush),
    async finish({ exit, warnings, survivors, conclusion }: Ending) {
      for (const unanswered of calls.all) if (unanswered.started) await fillBlindSpots(unanswered, undefined);
      for (const pid of survivors) intake.observe(processes.gapFor(pid));
      for (const gap of unseenWorktrees()) intake.observe(gap);
      const lastCommand = commandTurns.finish();
      const runs: SealedRun[] = [];
      for (const { log, mainTurn } of conversations.all()) {
        const [, excluded, inUse] = await Promise.all([
          cutSnapshot(session, log, {
            turn: mainTurn || lastCommand,
            last: true,
            survivors: survivors.length > 0,
          }),
          listExcluded(),
          store.call("worktreesInUse"),
        ]);
        const status = exit.code === 0 ? "finished" : "crashed";
        log.update({
          status,
          exit,
          endedAt: Date.now(),
          excluded,
          ...(inUse.length > 0 && { worktrees: inUse }),
          ...(warnings.length > 0 && { warnings }),
          ...conclusion,
        });
        runs.push({ id: log.run.id, hash: await log.flush() });
      }
      return runs as [SealedRun, ...SealedRun[]];
    },
  };
}
