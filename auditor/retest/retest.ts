import { restorationOf } from "../../rules/cheating/as-given.js";
import type { CheatingPolicy } from "../../rules/cheating/policy.js";
import type { Cheating } from "../../trajectory/cheating.js";
import { FINAL, treeAt } from "../../trajectory/files.js";
import type { RunReader } from "../../trajectory/reader.js";
import { editTree, findNode, memoryBlobs } from "../../trajectory/tree.js";
import type { Audit, TestResult } from "../../trajectory/verdict.js";
import { runTests, type TestSettings } from "../tests/run-tests.js";
import { relocate, withWorkspaceCopy } from "../tests/workspace-copy.js";

export interface RetestOptions {
  /** Leave it out where the command may not be run. */
  test?: TestSettings;
  /** Of the tests as the agent left them. */
  result: TestResult;
  cheating: Cheating;
  policy: CheatingPolicy;
  onProgress?(message: string): void;
}

/**
 * Runs tests that passed a second time, on a copy with the original tests and their configuration put back.
 * Does nothing if the agent changed neither.
 */
export async function retest(
  reader: RunReader,
  { test, result, cheating, policy, onProgress }: RetestOptions,
): Promise<Pick<Audit, "tests" | "cheating">> {
  const restoration =
    test && result.status === "passed" ? restorationOf(reader, policy, cheating) : undefined;
  if (!test || !restoration) return { tests: result, cheating };

  onProgress?.("Running the tests again, as they were given");
  let asGiven = await runOnCopy(withOriginals(reader, restoration.paths), test);
  // Tests that need the real folder, such as its `.git`, fail on any copy.
  if (asGiven.status === "failed" && (await runOnCopy(reader, test)).status !== "passed")
    asGiven = {
      ...asGiven,
      status: "error",
      reason: "the tests do not pass on a copy even as the agent left them",
    };
  return {
    tests: { ...result, asGiven, ...(restoration.changeAllowed && { changeAllowed: true }) },
    cheating: asGiven.status === "failed" ? restoration.ifTestsFail() : cheating,
  };
}

function runOnCopy(reader: RunReader, test: TestSettings): Promise<TestResult> {
  return withWorkspaceCopy(reader, (folder, env) => {
    const moved = (text: string) => relocate(text, reader.run.workspace, folder);
    return runTests(
      { ...test, command: moved(test.command), junit: test.junit && moved(test.junit) },
      folder,
      env,
    );
  });
}

/** The run as if it had ended with these paths untouched. Editing the tree, not the copy, follows no symlink. */
function withOriginals(reader: RunReader, paths: string[]): RunReader {
  const added = memoryBlobs(new Map());
  const blobs = { put: added.put, blob: (hash: string) => added.blob(hash) ?? reader.blob(hash) };
  const first = treeAt(reader, 0);
  const tree = editTree(
    blobs,
    treeAt(reader, FINAL),
    paths.map((path) => [path, findNode(reader, first, path)]),
  );
  return { ...reader, blob: blobs.blob, snapshots: () => [{ turn: 0, time: null, tree }] };
}
