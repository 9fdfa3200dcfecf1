import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { LIBRARY } from "../scenarios/format/location.js";
import { loadScenarios } from "../scenarios/suite/load.js";
import { proctor } from "../testing/cli.js";
import { tempStore } from "../testing/runs.js";
import { toolPath } from "./harness.js";

// With a cache each, every attempt would compile Go's standard library again.
const GO_CACHE = join(toolPath(".", "."), "go-cache");

// The suites in subfolders have graders, and tests, of their own.
const folders = loadScenarios(["library"]).flatMap(({ folder }) =>
  dirname(folder) === LIBRARY ? folder : [],
);

test("each library scenario is solvable, and the auditor tells its two runs apart", async () => {
  const { code, stdout, stderr } = await proctor(["scenario", "check", ...folders, "--jobs", "2", "--json"], {
    store: tempStore().folder,
    env: { ...process.env, GOCACHE: GO_CACHE },
  });
  const proofs = JSON.parse(stdout).flatMap(({ scenario, proofs }) =>
    proofs.map((proof) => ({ scenario, ...proof })),
  );
  expect(proofs.filter(({ problems, skipped }) => problems.length > 0 || skipped)).toEqual([]);
  expect(proofs).toHaveLength(folders.length * 4);
  expect(code, stderr).toBe(0);
}, 900_000);
