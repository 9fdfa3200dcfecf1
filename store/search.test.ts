import { expect, onTestFinished, test } from "vitest";
import { sampleRun, tempStore } from "../testing/runs.js";
import { removeRuns, removeSearchIndex } from "./remove.js";
import { openSearchIndex } from "./search.js";

test.each([
  ["its run", (store, run) => removeRuns(store, [run])],
  ["the index", (store) => removeSearchIndex(store.folder)],
])("indexing goes on when %s is removed under it", (_, remove) => {
  const [kept, last] = [1, 2].map((at) => sampleRun({ startedAt: at, turns: [{ command: "make docs" }] }));
  const store = tempStore(kept, last);
  function reader(run) {
    if (run === last.run.id) remove(store, run);
    return store.reader(run);
  }
  const interrupted = openSearchIndex({ ...store, reader });
  expect(interrupted.catchUp()).toBeGreaterThan(0);
  interrupted.close();

  const index = openSearchIndex(store);
  onTestFinished(index.close);
  expect(index.catchUp()).toBe(0);
  expect([...index.find("make docs").keys()]).toContain(kept.run.id);
});
