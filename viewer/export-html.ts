import { activityOf } from "../auditor/metrics/activity/activity.js";
import { isCredentialFile } from "../catalog/credential-files.js";
import type { Store } from "../store/store.js";
import type { RunEvent } from "../trajectory/event.js";
import { redactorFor } from "../trajectory/redact.js";
import type { TreeNode } from "../trajectory/snapshot.js";
import { relativeTo } from "../util/paths.js";
import { plural } from "../util/text.js";
import { storedRecord } from "./api/stored-record.js";
import { renderPage } from "./page.js";
import type { EmbeddedRun } from "./record/embedded.js";
import { nodeAt } from "./record/files.js";
import type { RunRecord } from "./record/record.js";
import { storedVerdict } from "./review/verdict.js";

const MOST_READS = 100_000;
const MOST_CHARACTERS_OF_FILES = 30_000_000;

/** One run and the viewer as a single redacted page, which opens offline. */
export function exportHtml(store: Store, run: string): string {
  const record = storedRecord(store, run);
  const overview = record.overview();
  const verdict = storedVerdict(store, store.reader(overview.run.id));
  const { events, leftOut } = eventsOf(record, new Set(verdict.citations.map(({ id }) => id)));
  const warnings = [...(overview.run.warnings ?? [])];
  if (leftOut > 0) warnings.push(`This export leaves out the last ${plural(leftOut, "read")} of the run.`);

  const embedded: EmbeddedRun = {
    overview: { ...overview, run: { ...overview.run, warnings } },
    verdict,
    activity: activityOf(store.reader(overview.run.id)),
    turns: overview.turns.map(({ number }) => record.turn(number)),
    events,
    changes: Object.fromEntries(overview.turns.map(({ number }) => [number, record.changes(number)])),
    folders: foldersOf(record),
    contents: contentsOf(record, events),
    versions: record.versions(),
    terminal: [...record.terminal()],
  };
  return renderPage(redactorFor(store.reader(overview.run.id)).value(embedded)).html;
}

function eventsOf(record: RunRecord, cited: Set<string>) {
  const events: RunEvent[] = [];
  let [reads, leftOut] = [0, 0];
  for (const event of record.events({})) {
    const isRead = event.kind === "read" || event.kind === "list";
    if (isRead && ++reads > MOST_READS && !cited.has(event.id)) leftOut++;
    else events.push(event);
  }
  return { events, leftOut };
}

function foldersOf(record: RunRecord): EmbeddedRun["folders"] {
  const folders: EmbeddedRun["folders"] = {};
  function add(hash: string): void {
    if (folders[hash]) return;
    folders[hash] = record.folder(hash);
    for (const [, node] of folders[hash]) if (node.type === "directory") add(node.hash);
  }
  for (const { tree } of record.overview().snapshots) add(tree);
  return folders;
}

function contentsOf(record: RunRecord, events: RunEvent[]): EmbeddedRun["contents"] {
  const contents: EmbeddedRun["contents"] = {};
  let room = MOST_CHARACTERS_OF_FILES;
  const files = [...touchedFiles(record, events)];
  // Contents go by hash, so this also leaves out a copy under a harmless name.
  for (const [path, node] of files) {
    if (node?.type === "file" && node.size > 0 && isCredentialFile(path))
      contents[node.hash] = { omitted: "An export leaves out files that usually hold credentials." };
  }
  for (const [, node] of files) {
    if (node?.type !== "file" || contents[node.hash]) continue;
    let content = record.content(node.hash);
    if ((content.text?.length ?? 0) > room)
      content = { omitted: "The export had no room left for this file." };
    room -= content.text?.length ?? 0;
    contents[node.hash] = content;
  }
  return contents;
}

/** Changed files come first, so that they are the last to be left out. */
function* touchedFiles(record: RunRecord, events: RunEvent[]): Generator<[string, TreeNode | undefined]> {
  const { run, turns } = record.overview();
  for (const { path, before, after } of turns.flatMap(({ number }) => record.changes(number))) {
    yield [path, before];
    yield [path, after];
  }
  for (const { path, hash, size } of record.versions()) yield [path, { type: "file", mode: 0, size, hash }];
  // A file that never changed is the same at any turn, also one that was edited and put back.
  const used = events.flatMap((event) => (event.actor === "agent" && "path" in event ? event.path : []));
  for (const absolute of new Set(used)) {
    const path = relativeTo(run.workspace, absolute);
    if (path) yield [path, nodeAt(record, 0, path)];
  }
}
