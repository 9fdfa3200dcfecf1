import { activityInBackground } from "../../auditor/metrics/activity/activity.js";
import { commandOf } from "../../catalog/tools/actions.js";
import { intactBlob } from "../../store/blobs/blobs.js";
import { findRunRow, runOf } from "../../store/runs.js";
import { shownFiles } from "../../store/shown-files.js";
import type { Store } from "../../store/store.js";
import { backgroundVerifier, type Verifier } from "../../store/verify-thread.js";
import { isBinary } from "../../trajectory/files.js";
import type { RunReader } from "../../trajectory/reader.js";
import { shownReader } from "../../trajectory/shown-reader.js";
import { readFolder } from "../../trajectory/tree.js";
import { authoredChanges, turnByTurn } from "../../trajectory/turn-changes.js";
import { attempt } from "../../util/attempt.js";
import { once } from "../../util/memo.js";
import { pathFromBytes } from "../../util/paths.js";
import type { Content, RunRecord } from "../record/record.js";
import { storedVerdict } from "../review/verdict.js";
import { overviewOf } from "./overview.js";

const LARGEST_SHOWN = 2 << 20;
const RUNS_KEPT = 6;

interface StoredRecord extends RunRecord {
  /** Does now the slow work that the run's first page needs. */
  prepare(): Promise<void>;
}

/** The run as it is now. Only the verdict is read afresh on each call. */
export function storedRecord(store: Store, run: string, verify?: Verifier): StoredRecord {
  const summary = store.summary(run);
  const reader = shownReader(store.reader(summary.id));
  // A damaged snapshot must not keep the rest from being shown.
  const trees = once(() => attempt(() => turnByTurn(reader)) ?? reader);
  const overview = once(() => overviewOf(store, reader, summary, trees().snapshots()));
  return {
    async prepare() {
      overview();
      await shownFiles(reader).prepare();
    },
    overview,
    verdict: () => storedVerdict(store, reader, verify),
    activity: once(() => activityInBackground(reader)),
    turn: (number) => ({
      turn: reader.turns().find((turn) => turn.number === number),
      messages: reader.messages().filter(({ turn }) => turn === number),
      calls: reader
        .calls()
        .filter(({ turn }) => turn === number)
        .map((call) => ({ ...call, command: commandOf(call), result: reader.result(call.id) })),
    }),
    events: reader.events,
    event: reader.event,
    changes: (turn) => authoredChanges(reader, turn),
    folder: (hash) => [...readFolder(trees(), hash)],
    content: (hash) => contentOf(reader, hash),
    versions: reader.versions,
    terminal: reader.terminal,
  };
}

function contentOf(reader: RunReader, hash: string): Content {
  const bytes = intactBlob(reader, hash);
  if (!bytes) return { omitted: "These contents are damaged or missing from the store." };
  const size = `${bytes.length.toLocaleString("en-US")} bytes`;
  if (bytes.length > LARGEST_SHOWN)
    return { omitted: `Too large to show (${size}). \`proctor restore\` writes it out.` };
  if (isBinary(bytes)) return { omitted: `A binary file (${size}).` };
  return { text: pathFromBytes(shownFiles(reader).blob(hash) ?? Buffer.alloc(0)) };
}

/** Keeps the records of the last few runs that were asked for, each until its run changes. */
export function createRecordCache(store: Store): (run: string) => StoredRecord {
  const records = new Map<string, { state: string; record: StoredRecord }>();
  const verify = backgroundVerifier(store);
  return (run) => {
    const row = findRunRow(store.db, run);
    const { id, status } = runOf(store.db, row);
    const state = `${row.head} ${status}`;
    const cached = records.get(id);
    const record = cached?.state === state ? cached.record : storedRecord(store, id, verify);
    records.delete(id);
    records.set(id, { state, record });
    for (const oldest of [...records.keys()].slice(0, -RUNS_KEPT)) records.delete(oldest);
    return record;
  };
}
