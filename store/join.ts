// Makes one run of records that followed each other in one workspace, such as the steps of a Harbor trial.
import { changeEvent } from "../trajectory/authorship.js";
import type { Entry } from "../trajectory/entry.js";
import type { RunEvent } from "../trajectory/event.js";
import { treeAt } from "../trajectory/files.js";
import { sha256 } from "../trajectory/ids.js";
import { ordinalOf, type RunReader } from "../trajectory/reader.js";
import type { Channel, Run } from "../trajectory/run.js";
import type { Snapshot } from "../trajectory/snapshot.js";
import { diffTrees, EMPTY_TREE, type TreeChange } from "../trajectory/tree.js";
import { ProctorError } from "../util/error.js";
import { blobsOf } from "./references.js";
import { fingerprintsOf, joinFingerprints, keepFingerprints } from "./run-secrets.js";
import { findRunRow, type RunSummary } from "./runs.js";
import { eventEntries } from "./save.js";
import type { Store } from "./store.js";
import { insertRun } from "./writer.js";

const LEVELS_FROM_WORST = ["none", "inferred", "partial", "full"] as const;
const STATUSES_FROM_WORST = ["interrupted", "crashed", "finished"] as const;

/** The same records give the same id in every store. */
export const joinedId = (hashes: string[]) => sha256(hashes.toSorted().join()).slice(0, 12);

/** Adds every run of `from` to `store` as one run with a chain of its own, and returns its id. */
export function joinRuns(store: Store, from: Store, importedFrom: string): string {
  const parts = from.runs().sort((a, b) => (a.endedAt ?? a.startedAt ?? 0) - (b.endedAt ?? b.startedAt ?? 0));
  const readers = parts.map(({ id }) => from.reader(id));
  const run = joinedRun(readers, parts);
  const known = parts.flatMap(({ id }) => fingerprintsOf(from, id) ?? []);
  store.transaction(() => {
    const seen = new Set<string>();
    for (const { id } of parts)
      for (const { hash } of blobsOf(from, findRunRow(from.db, id).key, seen))
        store.blobs.put(from.blobs.blob(hash) as Buffer);
    insertRun(store.db, { id: run.id, importedFrom });
    store.append(run.id, [{ type: "run", value: run }]);
    store.append(run.id, joinedEntries(readers));
    keepFingerprints(store, run.id, joinFingerprints(known));
  });
  return run.id;
}

/**
 * The joined run's details: the first part's start, the last part's end, and the worst coverage of any part.
 */
function joinedRun(readers: RunReader[], parts: RunSummary[]): Run {
  const runs = readers.map(({ run }) => run);
  const [{ bundle: _, ...first }, last] = [runs[0] as Run, runs.at(-1) as Run];
  if (readers.some((part) => part.run.workspace !== first.workspace && treeAt(part, Infinity) !== EMPTY_TREE))
    throw new ProctorError("its parts worked in different folders");
  const all = <Item>(pick: (run: Run) => Item[] | undefined) => [
    ...new Map(runs.flatMap((run) => pick(run) ?? []).map((item) => [JSON.stringify(item), item])).values(),
  ];
  const coverage = { ...first.coverage };
  for (const channel of Object.keys(coverage) as Channel[])
    coverage[channel] = all((run) => [run.coverage[channel]]).sort(
      (a, b) => LEVELS_FROM_WORST.indexOf(a.level) - LEVELS_FROM_WORST.indexOf(b.level),
    )[0] as Run["coverage"][Channel];
  const [secrets, references] = [
    all((run) => run.taskFacts?.secrets),
    all((run) => run.taskFacts?.references),
  ];
  const hooks = all((run) => run.taskFacts?.repository?.hooks);
  const { history, repository } = first.taskFacts ?? {};
  // Whether the later parts found no new commits. Any that they found could be the agent's or the task's.
  const isPlaced =
    all((run) => run.taskFacts?.history?.laterCommits).length === (history?.laterCommits.length ?? 0);
  // A later part's task is in its conversation, if it has one.
  const tasks = readers.filter(
    (part, at) => at === 0 || !part.messages().some(({ role }) => role === "user"),
  );
  const costs = runs.flatMap(({ costUsd }) => costUsd ?? []);
  return {
    ...first,
    id: joinedId(parts.map(({ hash }) => hash)),
    joins: parts.map(({ id, hash }) => ({ id, hash })),
    task: tasks.flatMap(({ run }) => run.task ?? []).join("\n\n") || undefined,
    status: STATUSES_FROM_WORST.find((status) => runs.some((run) => run.status === status)) ?? last.status,
    exit: (runs.find(({ status }) => status === "crashed") ?? last).exit,
    endedAt: last.endedAt,
    coverage,
    links: Object.assign({}, ...runs.map(({ links }) => links)),
    excluded: all((run) => run.excluded),
    worktrees: last.worktrees,
    warnings: all((run) => run.warnings),
    costUsd: costs.length > 0 ? costs.reduce((sum, cost) => sum + cost) : undefined,
    taskFacts: {
      ...first.taskFacts,
      ...(repository && { repository: { ...repository, hooks } }),
      unknown: all((run) => [...(run.taskFacts?.unknown ?? []), ...(isPlaced ? [] : ["history" as const])]),
      ...(secrets.length > 0 && { secrets }),
      ...(references.length > 0 && { references }),
    },
  };
}

function* joinedEntries(parts: RunReader[]): Generator<Entry> {
  const count = { turns: 0, events: 0, messages: 0, sideRequests: 0, versions: 0 };
  const hasModel = parts.some((part) => part.turns().some(({ command }) => command === undefined));
  const names = new Set<string>();
  const said = new Set<string>();
  let tree: string | undefined;

  function* numbered(events: Iterable<RunEvent>): Generator<RunEvent> {
    for (const event of events) yield { ...event, id: `e${++count.events}` };
  }

  for (const [index, part] of parts.entries()) {
    const start = treeAt(part, 0);
    // What the task's set-up and verifier changed in between gets a turn number, to keep it apart from the agent's.
    if (tree !== undefined && tree !== start) {
      const value = { turn: ++count.turns, time: part.run.startedAt, tree: start };
      yield* eventEntries(numbered(changesTo(part, diffTrees(part, tree, start), value)), count.events);
      yield { type: "snapshot", value };
    }
    const before = { ...count };
    const earlier = { names: new Set(names), said: new Set(said) };
    const turnOf = (turn: number) => {
      const number = index === 0 ? turn : before.turns + Math.max(turn, 1);
      count.turns = Math.max(count.turns, number);
      return number;
    };
    const after = (offset: number, id: string) => `${id[0]}${offset + ordinalOf(id)}`;
    /** Renames a call or thread whose id an earlier part has already used. */
    const named = <Name extends string | null | undefined>(name: Name) => {
      if (!name) return name;
      names.add(name);
      return (earlier.names.has(name) ? `${name}-${index + 1}` : name) as Name;
    };
    const placed = <Item extends { turn: number; thread?: string }>(item: Item): Item => ({
      ...item,
      turn: turnOf(item.turn),
      thread: named(item.thread),
    });
    const isRepeated = (...what: unknown[]) => {
      const key = JSON.stringify(what);
      said.add(key);
      return earlier.said.has(key);
    };

    for (const { number, thread, parentCall, command, ...turn } of part.turns()) {
      const own = { number: turnOf(number), thread: named(thread), parentCall: named(parentCall) };
      // Drop `command` if there are model turns, or the reader would hide this turn.
      yield { type: "turn", value: { ...turn, ...own, ...(!hasModel && { command }) } };
    }
    for (const message of part.messages({ sideRequests: true })) {
      if (isRepeated(message.role, message.text) && (message.inherited || message.role === "system"))
        continue;
      const sideRequest = message.sideRequest && after(before.sideRequests, message.sideRequest);
      yield { type: "message", value: { ...placed(message), id: `m${++count.messages}`, sideRequest } };
    }
    for (const tool of part.tools())
      if (!isRepeated(tool.name, tool.schema)) yield { type: "tool", value: placed(tool) };
    for (const call of part.calls()) {
      const [id, result] = [named(call.id), part.result(call.id)];
      yield { type: "call", value: { ...placed(call), id } };
      if (result) yield { type: "result", value: { ...result, toolCall: id } };
    }
    for (const request of part.sideRequests())
      yield { type: "sideRequest", value: { ...request, id: `r${++count.sideRequests}` } };

    const [launch] = part.events({ kinds: ["exec"] });
    function* events(): Generator<RunEvent> {
      for (const event of part.events()) {
        // Clear the pid on a gap of a later part's agent. Only a run's first process is known as the
        // agent's own, so the gap would be taken for a helper's and ignored.
        const pid = index > 0 && event.kind === "gap" && event.pid === launch?.pid ? null : event.pid;
        yield { ...event, pid, turn: turnOf(event.turn), toolCall: named(event.toolCall) };
      }
    }
    yield* eventEntries(numbered(events()), count.events);
    for (const { afterCommand: _, ...snapshot } of part.snapshots())
      if (index === 0 || snapshot.turn > 0) yield { type: "snapshot", value: placed(snapshot) };
    for (const version of part.versions()) {
      const ids = { id: `v${++count.versions}`, event: after(before.events, version.event) };
      yield { type: "version", value: { ...version, ...ids } };
    }
    for (const value of part.terminal()) yield { type: "terminal", value };
    turnOf(1);
    tree = treeAt(part, Infinity);
  }
}

/** The changes between the previous part and this part's first snapshot, as events of an external actor. */
function* changesTo(part: RunReader, changes: Iterable<TreeChange>, to: Snapshot) {
  for (const change of changes) {
    const observed = changeEvent(change, `${part.run.workspace}/${change.path}`, to.time);
    yield { ...observed, id: "", turn: to.turn, toolCall: null, actor: "external" } as const;
  }
}
