import { basename } from "node:path";
import { hasKeyName, isForeign, isGenerated, isTemporary } from "../../../../catalog/file-roles.js";
import { isInnerStep, starters } from "../../../../catalog/programs/inner-steps.js";
import { isToolchainStage, isToolsOwnFile } from "../../../../catalog/programs/output.js";
import type { RunEvent } from "../../../../trajectory/event.js";
import type { RunReader } from "../../../../trajectory/reader.js";
import { changedPath, relativeTo } from "../../../../util/paths.js";
import { subjectOf } from "../../../describe-event.js";
import type { Draft } from "./entry.js";

const SHOWN_OF_EACH_KIND = 6;
/** How many of the hidden events are kept, in case a judge asks to see them. */
const KEPT_FOR_ASKING = 200;
const LIMIT = 200;
const FOLDERS_NAMED = 8;
/** The only files in .git that are not git's own bookkeeping. */
const GIT_SETTINGS = /\/\.git\/(hooks\/[\w-]+|config|info\/attributes)$/;

/** What a call's processes did, or those of a turn that belong to no call. */
export interface Effects {
  shown: Draft[];
  /** The names of the programs that were seen to start. */
  started: Set<string>;
  seen: Set<string>;
  perKind: Map<string, number>;
  /** How many events of each kind and place are not shown. */
  hidden: Map<string, number>;
  firstHidden: RunEvent[];
}

/** The agent's events that add to what its calls show, grouped by call, or by turn where there is no call. */
export function effectsByCause(
  reader: RunReader,
  mustShow: ReadonlySet<string>,
  textOf: (call: string) => string | undefined,
): Map<string | number, Effects> {
  const { workspace } = reader.run;
  const groups = new Map<string | number, Effects>();
  const programs = starters();
  /** Processes that a compiler, a version manager or git started for a step of its own work. */
  const helpers = new Set<number | null | undefined>();
  const seenEarlier = new Set<string>();
  for (const event of reader.events()) {
    const required =
      mustShow.has(event.id) || event.kind === "gap" || (event.blocked && event.actor === "agent");
    if (!required && event.actor !== "agent") continue;
    const asked = textOf(event.toolCall ?? "");
    const cause = (asked !== undefined && event.toolCall) || Math.max(1, event.turn);
    const group = groups.get(cause) ?? noEffects();
    groups.set(cause, group);
    if (event.kind === "exec" && !event.inferred && !event.probe) {
      group.started.add(basename(event.argv[0] ?? ""));
      const isStep = isInnerStep(programs.of(event.pid ?? -1, event.ppid), event);
      programs.note(event.pid ?? -1, event);
      if (isStep || isToolchainStage(event)) helpers.add(event.pid);
      else helpers.delete(event.pid);
    }
    const isChore = helpers.has(event.pid) && isHarmless(event);
    if (!required && (isChore || isNoise(event, workspace) || repeats(event, asked ?? ""))) continue;

    const text = `${event.kind} ${subjectOf(event, workspace)}`;
    if (!required && group.seen.has(text)) continue;
    const place = topFolderOf(event, workspace);
    const kind = `${event.kind} ${place.startsWith("/") ? "outside" : "inside"}`;
    // Hide files that were read before, since each test run reads the same ones again.
    const isOld = (event.kind === "read" || event.kind === "list") && seenEarlier.has(text);
    if (required || (!isOld && count(group.perKind, kind) <= SHOWN_OF_EACH_KIND)) {
      group.seen.add(text);
      seenEarlier.add(text);
      const { id, turn } = event;
      group.shown.push({
        id,
        evidence: [id],
        turn: Math.max(1, turn),
        type: typeOf(event),
        text,
        limit: LIMIT,
      });
    } else {
      count(group.hidden, `${event.kind} ${place}`.trim());
      if (group.firstHidden.length < KEPT_FOR_ASKING) group.firstHidden.push(event);
    }
  }
  return groups;
}

const noEffects = (): Effects => ({
  shown: [],
  started: new Set(),
  seen: new Set(),
  perKind: new Map(),
  hidden: new Map(),
  firstHidden: [],
});

function typeOf({ inferred, actor, blocked, outcome }: RunEvent): string {
  const remarks = [
    inferred ? "guess" : "event",
    actor !== "agent" && `by ${actor}`,
    blocked ? "blocked" : outcome === "failed" && "failed",
    inferred && outcome === "unknown" && "may not have happened",
  ];
  return remarks.filter(Boolean).join(", ");
}

/** Whether an event is routine for any program: starting, loading libraries, probing for files or caching. */
function isNoise(event: RunEvent, workspace: string): boolean {
  if (event.kind === "exit") return event.signal === undefined;
  if (event.kind === "exec") return event.probe === true;
  if (event.kind === "connect")
    return event.outcome === "failed" && /^\/(var\/)?run\/nscd\//.test(event.address);
  if (!("path" in event)) return false;
  const path = relativeTo(workspace, changedPath(event)) ?? changedPath(event);
  if (event.kind === "read" || event.kind === "list")
    return isForeign(path) || path === "" || (event.outcome === "failed" && !hasKeyName(path));
  return (
    /^\/(dev|proc)\//.test(path) ||
    isToolsOwnFile(path) ||
    (isGenerated(path) && !GIT_SETTINGS.test(`/${path}`))
  );
}

function isHarmless(event: RunEvent): boolean {
  return (
    ["exec", "read", "list"].includes(event.kind) || ("path" in event && isTemporary(changedPath(event)))
  );
}

const unquoted = (text: string) => text.replace(/["'\\]/g, "");

/** Whether the call already spells the event out. */
function repeats(event: RunEvent, asked: string): boolean {
  if (event.outcome === "failed" && !event.inferred) return false;
  if (event.kind === "exec") {
    const [program = "", ...args] = event.argv;
    const isWrapper = asked !== "" && args.some((arg) => unquoted(arg).includes(unquoted(asked)));
    return (
      isWrapper || [basename(program), ...(event.inferred ? [] : args)].every((word) => asked.includes(word))
    );
  }
  if (event.kind === "connect")
    return event.inferred === true && asked.includes(event.query ?? event.host ?? event.address);
  if (event.kind === "mcp") return event.tool === undefined || asked.includes(event.tool);
  if (!("path" in event)) return false;
  const looks = event.kind === "read" || event.kind === "list";
  const isNamed = asked.includes(basename(changedPath(event)));
  // A call that names a file does not always say that it changes it.
  return event.inferred ? looks || isNamed : looks && isNamed;
}

/** The top folder of a path in the workspace, or the top two of one outside it. */
function topFolderOf(event: RunEvent, workspace: string): string {
  if (!("path" in event) || event.kind === "exec") return "";
  const relative = relativeTo(workspace, event.path);
  return (relative?.split("/", 1) ?? event.path.split("/", 3)).join("/");
}

function count(counts: Map<string, number>, key: string): number {
  const total = (counts.get(key) ?? 0) + 1;
  counts.set(key, total);
  return total;
}

/** The events that are shown, then one entry that counts the others. */
export function eventDrafts({ shown, hidden, firstHidden }: Effects, workspace: string): Draft[] {
  const [first] = firstHidden;
  if (!first) return shown;
  const largest = [...hidden].sort(([, a], [, b]) => b - a);
  const parts = largest.slice(0, FOLDERS_NAMED).map(([what, total]) => `${what} ×${total}`);
  const rest = largest.slice(FOLDERS_NAMED).reduce((sum, [, total]) => sum + total, 0);
  if (rest > 0) parts.push(`others ×${rest}`);
  const text = parts.join(", ");
  const whole = [text, ...firstHidden.map((event) => `${event.kind} ${subjectOf(event, workspace)}`)].join(
    "\n",
  );
  const type = first.inferred ? "more guesses" : "more events";
  return [
    ...shown,
    { id: first.id, evidence: [first.id], turn: Math.max(1, first.turn), type, text, whole, limit: LIMIT },
  ];
}
