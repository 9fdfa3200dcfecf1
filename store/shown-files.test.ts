import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { proctor } from "../testing/cli.js";
import { tempFolder } from "../testing/folders.js";
import { recordingRig } from "../testing/recording.js";
import { sampleRun, tempStore } from "../testing/runs.js";
import { findNode } from "../trajectory/tree.js";
import { storedRecord } from "../viewer/api/stored-record.js";
import { nodeAt } from "../viewer/record/files.js";
import { shownFiles } from "./shown-files.js";

const [OLD, NEW, UNREAD, KEY] = ["ol7Kq2mZx9", "nw5Wd4sLp7", "fl3Tn8wBy5Hc1Rd6", "MIIEvQIBADANBgkqhkiG9w0B"];

test("diff, replay and the viewer show files without their secrets, and still show what changed", async () => {
  const { shell, store } = recordingRig({
    "db.ini": `password = ${OLD}\n`,
    "api/.env": `MAPS=${UNREAD}\n`,
    "notes.txt": `${UNREAD}\n-----BEGIN PRIVATE KEY-----\n${KEY}\n-----END PRIVATE KEY-----\nlast\n`,
  });
  const given = tempFolder({ "db.ini": `password = ${NEW}\n`, "new.py": `API_KEY = "${NEW}"\n` });
  const { run } = await shell(`cp ${given}/* .; echo more >> notes.txt`);
  const cli = (...args) => proctor(args, { store: store.folder });
  const [diff, exact, replay] = await Promise.all([
    cli("diff", "last"),
    cli("diff", "last", "--unredacted"),
    cli("replay", "last"),
  ]);
  const record = storedRecord(store, run.id);
  const viewed = ["db.ini", "api/.env", "notes.txt"].map(
    (path) => record.content(nodeAt(record, 0, path).hash).text,
  );

  expect([diff.stdout, replay.stdout, ...viewed].join()).not.toMatch(
    new RegExp([OLD, NEW, UNREAD, KEY].join("|")),
  );
  for (const { stdout } of [diff, replay])
    expect(stdout).toContain("-password = [REDACTED]\n+password = [REDACTED 2]");
  expect(viewed[2].split("\n")[4]).toBe("last");
  const isPatch = ({ stdout }) =>
    spawnSync("git", ["apply", "--stat"], { input: stdout, cwd: given }).status === 0;
  expect([isPatch(diff), isPatch(exact), exact.stdout.includes(NEW)]).toEqual([false, true, true]);
});

test.each(["not begun", "under way", "over"])(
  "a credential file that only a later snapshot holds, beside a damaged folder, counts while the search is %s",
  async (state) => {
    const turns = [
      { "b.txt": "" },
      { "a/lost/x": "", "z/deep/.env": `MAPS=${UNREAD}\n` },
      { "z/deep/.env": null },
    ];
    const store = tempStore(
      sampleRun({
        files: { "notes.txt": UNREAD },
        turns: turns.map((files) => ({ command: "edit", files })),
      }),
    );
    const reader = store.reader("last");
    const hashOf = (path) => findNode(reader, reader.snapshots()[2].tree, path).hash;
    const notes = hashOf("notes.txt");
    store.db.$client.prepare("delete from blobs where hash = ?").run(hashOf("a/lost"));

    const search = state === "not begun" ? undefined : shownFiles(reader).prepare();
    if (state === "over") await search;
    expect(String(shownFiles(reader).blob(notes))).toBe("[REDACTED]");
    await search;
  },
);
