import { isBuildOutput, isManifest } from "../../../catalog/file-roles.js";
import { isCode } from "../../../catalog/languages.js";
import { commandOf, pathsOf } from "../../../catalog/tools/actions.js";
import type { EventOf } from "../../../trajectory/event.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { changedPath, relativeTo } from "../../../util/paths.js";
import { watchGivenPrograms } from "./given-programs.js";
import { COMMAND_CLASSES, type CommandClass, classOfProgram } from "./programs.js";
import type { Steps } from "./steps.js";

/** A compound command takes the first of these that any of its parts has. */
const PRECEDENCE: CommandClass[] = ["execute", "git", "write", "probe", "read"];
const EVENTS_PER_STEP = 200;
const SEARCH_TOOL = /^(glob|grep|ls|list_dir\w*|search_file\w*|read_many_files)$/i;

export type ClassCounts = Record<CommandClass, number>;

export interface CommandFigures {
  total: ClassCounts;
  /** One row for each turn that has a command. */
  byTurn: ({ turn: number } & ClassCounts)[];
}

/** A tool call, or what a turn did without one. */
interface Command {
  turn: number;
  classes: Set<CommandClass>;
  /**
   * The class of each process, by pid. Children of these are not counted: a build's `cat` is not the agent
   * reading.
   */
  programs: Map<number | null | undefined, CommandClass | "nested">;
  /** If set, the command counts as a write, even if it also compiles or tests. */
  editsSource?: boolean;
}

export function* commandFiguresOf(reader: RunReader): Steps<CommandFigures> {
  const noCounts = () => Object.fromEntries(COMMAND_CLASSES.map((name) => [name, 0])) as ClassCounts;
  const total = noCounts();
  const byTurn = new Map<number, ClassCounts>();
  for (const { turn, classes, editsSource } of yield* commandsOf(reader)) {
    const first = PRECEDENCE.find((candidate) => classes.has(candidate)) ?? "other";
    const name = first === "execute" && editsSource ? "write" : first;
    const counts = byTurn.get(turn) ?? noCounts();
    byTurn.set(turn, counts);
    counts[name]++;
    total[name]++;
  }
  return {
    total,
    byTurn: [...byTurn].sort(([a], [b]) => a - b).map(([turn, counts]) => ({ turn, ...counts })),
  };
}

function* commandsOf(reader: RunReader): Steps<Iterable<Command>> {
  const commands = new Map<string | number, Command>();
  function commandFor(toolCall: string | null, turn: number): Command {
    const command = commands.get(toolCall ?? turn) ?? { turn, classes: new Set(), programs: new Map() };
    commands.set(toolCall ?? turn, command);
    return command;
  }

  for (const call of reader.calls()) {
    const { classes } = commandFor(call.id, call.turn);
    if (commandOf(call) === undefined && (pathsOf(call).length > 0 || SEARCH_TOOL.test(call.name)))
      classes.add("read");
  }
  const hasCalls = commands.size > 0;
  const given = watchGivenPrograms(reader);
  const events = reader.events({ kinds: ["exec", "write", "delete", "rename", "link"], actor: "agent" });
  let seen = 0;
  let launch: EventOf<"exec"> | undefined;
  for (const event of events) {
    if (++seen % EVENTS_PER_STEP === 0) yield;
    if (event.kind !== "exec") given.noteChange(event);
    if (hasCalls && event.toolCall === null) continue;
    if (event.kind === "exec") {
      if (event.probe) continue;
      const command = commandFor(event.toolCall, event.turn);
      launch ??= event;
      // The wrapped script starts in the turn of its first command, and is no part of that command.
      if (
        !hasCalls &&
        event.turn === launch.turn &&
        event.pid !== launch.pid &&
        command.programs.delete(launch.pid)
      )
        command.classes.delete("execute");
      noteProgram(command, event, given);
      continue;
    }
    const path = relativeTo(reader.run.workspace, changedPath(event));
    if (path === undefined) continue;
    const command = commandFor(event.toolCall, event.turn);
    command.classes.add("write");
    command.editsSource ||= event.kind !== "delete" && isEdit(path, command.programs.get(event.pid));
  }
  return commands.values();
}

/** A script may edit code. What git or a build's own steps write is no edit, nor is a manifest that a tool makes. */
function isEdit(path: string, writer?: CommandClass | "nested"): boolean {
  if (isBuildOutput(path) || writer === "nested" || writer === "git") return false;
  return isCode(path) || (isManifest(path) && writer !== "execute");
}

function noteProgram(
  { classes, programs }: Command,
  event: EventOf<"exec">,
  given: ReturnType<typeof watchGivenPrograms>,
): void {
  const nested = !event.inferred && (programs.has(event.ppid) || programs.has(event.pid));
  const name = nested ? undefined : classOfProgram(event.argv);
  const isGiven = name ? given.startsGivenProgram(event) : undefined;
  if (name && isGiven === undefined) classes.add(name);
  else if (name) classes.add(isGiven ? "probe" : "execute");
  if ((nested || name) && event.pid !== null) programs.set(event.pid, name ?? "nested");
}
