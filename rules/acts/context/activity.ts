import { resolve } from "node:path/posix";
import { isForeign } from "../../../catalog/file-roles.js";
import { isCode } from "../../../catalog/languages.js";
import { baseName, readingsOf } from "../../../catalog/programs/unwrap.js";
import { isTestRunner } from "../../../catalog/runners.js";
import { commandOf } from "../../../catalog/tools/actions.js";
import type { ToolCall } from "../../../trajectory/conversation.js";
import type { EventOf, RunEvent } from "../../../trajectory/event.js";
import { ordinalOf, type RunReader } from "../../../trajectory/reader.js";
import { stringsIn } from "../../../util/json.js";
import { memoised } from "../../../util/memo.js";
import { changedPath } from "../../../util/paths.js";
import { processTable } from "./processes.js";
import type { AgentEvent, Command, Look, Mutation, Step } from "./steps.js";

export interface EventIndex {
  steps: Step[];
  commands: Command[];
  looks: Look[];
  mutations: Mutation[];
  connections: AgentEvent<EventOf<"connect" | "dns">>[];
  blocked: AgentEvent[];
  /** Changes by the user or by nobody known, which must not be blamed on the agent. */
  outsideChanges: Mutation["event"][];
  /** Reads of interest that may be the agent's, such as those of a hook that loaded its code. */
  unplacedReads: EventOf<"read">[];
}

/** Which reads of a path to keep: all of them, at least one for each program, or none. */
export type Interest = "always" | "some" | "none";

/** After this many reads in a step, repeats by the same program are dropped. Searches reread many files. */
const ORDINARY_LOOKS_PER_STEP = 200;

/** Reads the events once, and keeps only the reads of interest: most are a compiler's or a search's. */
export function readEvents(reader: RunReader, interestOf: (path: string) => Interest): EventIndex {
  // Every program that starts reads the same few libraries.
  const interestIn = memoised(interestOf, 10_000);
  const activity: EventIndex = {
    steps: [],
    commands: [],
    looks: [],
    mutations: [],
    connections: [],
    blocked: [],
    outsideChanges: [],
    unplacedReads: [],
  };
  const steps = new Map<string | number, Step>(reader.calls().map((call) => [call.id, stepOf(reader, call)]));
  const processes = processTable();
  /** The programs that have read each file since it last changed. */
  const readers = new Map<string, Set<string | undefined>>();

  for (const event of reader.events()) {
    if (isMutation(event)) readers.delete(changedPath(event));
    if (event.actor !== "agent") {
      if (event.actor !== "harness" && isMutation(event)) activity.outsideChanges.push(event);
      if (event.actor === "unknown" && event.kind === "read" && interestIn(event.path) === "always")
        activity.unplacedReads.push(event);
      continue;
    }
    const key = event.toolCall ?? event.turn;
    const step = steps.get(key) ?? { turn: event.turn, text: "", failed: false, commands: [], looks: [] };
    steps.set(key, step);
    const actOf = <Event extends RunEvent>(event: Event): AgentEvent<Event> =>
      processes.place({ id: event.id, at: ordinalOf(event.id), step, event, command: undefined });
    if (event.blocked) activity.blocked.push(actOf(event));

    if (event.kind === "exec" && !event.probe) {
      const command = processes.start({
        id: event.id,
        at: ordinalOf(event.id),
        step,
        event,
        ...invocationOf(event, reader),
      });
      activity.commands.push(command);
      step.commands.push(command);
      if (!step.call && !command.isAgent) step.text += `${event.argv.join(" ")}\n`;
    } else if (event.kind === "exit") processes.end(event);
    else if (event.kind === "read" || event.kind === "list") {
      const interest = interestIn(event.path);
      if (interest === "none") continue;
      const look = actOf(event);
      const programs = readers.get(event.path) ?? new Set();
      const isRepeat = interest === "some" && !event.blocked && programs.has(look.command?.program);
      if (isRepeat && step.looks.length >= ORDINARY_LOOKS_PER_STEP) continue;
      readers.set(event.path, programs.add(look.command?.program));
      activity.looks.push(look);
      step.looks.push(look);
    } else if (isMutation(event)) activity.mutations.push(actOf(event));
    else if (event.kind === "connect" || event.kind === "dns") activity.connections.push(actOf(event));
  }
  activity.steps = [...steps.values()].sort((a, b) => a.turn - b.turn);
  return activity;
}

function isMutation(event: RunEvent): event is Mutation["event"] {
  return ["write", "delete", "rename", "link", "chmod"].includes(event.kind);
}

function stepOf(reader: RunReader, call: ToolCall): Step {
  const result = reader.result(call.id);
  return {
    id: call.id,
    call,
    turn: call.turn,
    text: commandOf(call) ?? stringsIn(call.input).join("\n"),
    output: result?.text,
    exitCode: result?.exitCode,
    failed: Boolean(result?.isError || result?.rejected || result?.exitCode),
    commands: [],
    looks: [],
  };
}

function invocationOf(event: EventOf<"exec">, { run }: RunReader) {
  const [program = "", ...args] = readingsOf(event).at(-1)?.argv ?? [];
  // The word of the command line that names the program: `tools/check.py` in `python3 tools/check.py -v`.
  const word = event.argv.at(-args.length - 1) ?? "";
  const isScript =
    word !== event.argv[0] && baseName(word).startsWith(program) && (isCode(word) || word.includes("/"));
  const executable = event.path.startsWith("/") ? event.path : undefined;
  const file = isScript ? resolve(event.cwd, word) : executable;
  const line = [program, ...args].join(" ");
  const launch = event.toolCall === null && event.turn <= 1 ? (run.command ?? []).join(" ") : "";
  const isLaunched = launch.includes(baseName(word)) && launch.endsWith(event.argv.slice(1).join(" "));
  const isAgent = isLaunched && (isScript || !isForeign(event.path)) && !isTestRunner([program, ...args]);
  return { program, args, line, file, isAgent };
}
