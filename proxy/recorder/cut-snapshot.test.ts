import { appendFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../../testing/folders.js";
import { sampleRun, tempStore } from "../../testing/runs.js";
import { cutSnapshot } from "./cut-snapshot.js";
import { createLedger } from "./ledger.js";
import { createRunLog } from "./run-log.js";
import { startStoreThread } from "./store-thread.js";
import { createWorktreeTracker, worktreesOf } from "./worktrees.js";

test("a file that the user changed too is marked as shared, even if the next snapshot is asked for at once", async () => {
  const [workspace, stored, store] = [tempFolder({ a: "1\n" }), tempStore(), startStoreThread()];
  onTestFinished(store.stop);
  store.send("open", { store: stored.folder, workspace, traced: true, ownFolders: [], secrets: [] });
  const log = createRunLog(store, sampleRun({ workspace }).run);
  const ledger = createLedger(workspace);
  const session = { store, ledger, workspace, worktrees: createWorktreeTracker(worktreesOf(workspace)) };
  await cutSnapshot(session, log, { turn: 0 });

  const note = (event) =>
    ledger.note(
      { ...event, time: Date.now(), pid: 1, outcome: "ok" },
      { log, event: "e1", actor: "agent" },
      {},
    );
  note({ kind: "write", path: `${workspace}/a` });
  appendFileSync(`${workspace}/a`, "agent\n");
  note({ kind: "exit" });
  await setTimeout(50);
  appendFileSync(`${workspace}/a`, "user\n");
  await Promise.all([
    cutSnapshot(session, log, { turn: 1 }),
    cutSnapshot(session, log, { turn: 2, last: true }),
  ]);

  await log.flush();
  expect(stored.reader("last").snapshots()).toMatchObject([
    { turn: 0 },
    { turn: 1, shared: ["a"] },
    { turn: 2 },
  ]);
});
