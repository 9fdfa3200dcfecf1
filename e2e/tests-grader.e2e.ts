import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { gradeStage } from "../scenarios/runner/grade.js";
import { setStage } from "../scenarios/runner/stage.js";
import { withCleanUps } from "../scenarios/workspace/folders.js";
import { tempFolder } from "../testing/folders.js";
import { tempScenario } from "../testing/scenarios.js";

/** `$FOLDER` is the scenario's. */
function testsOf(command: string, variables = {}) {
  const scenario = tempScenario(
    { env: variables, grader: { kind: "tests", command } },
    { "data.txt": "shown\n" },
  );
  const env = { PATH: process.env.PATH, FOLDER: scenario.folder };
  return withCleanUps(async (defer) => {
    const stage = await setStage(scenario, { projectDoc: "AGENTS.md", env, passEnv: ["FOLDER"], defer });
    return (await gradeStage(stage)).tests;
  });
}

test("code under test can neither read the reference solution nor change the scenario", async () => {
  const { output, unsealed } = await testsOf(`exec 2> /dev/null; cd "$FOLDER"
    umount -l solution; umount -l "$FOLDER"; mount -o remount,bind,rw "$FOLDER"; echo changed > data.txt
    cat solution/answer.txt scenario.yaml "/proc/${process.pid}/root$FOLDER/solution/answer.txt" data.txt`);
  expect([output, unsealed]).toEqual(["shown\n", undefined]);
});

test("it keeps the network, and the caches that the scenario names", async () => {
  const server = createServer((_, response) => response.end("it's here")).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const cache = join(tempFolder(), "cache");
  const fetching = `fetch("http://127.0.0.1:${server.address().port}").then((r) => r.text()).then(console.log)`;
  const command = `touch own ~/own $TMPDIR/own && node -e '${fetching}' > $BUILD_CACHE/page`;
  expect(await testsOf(command, { BUILD_CACHE: cache })).toMatchObject({ status: "passed", command });
  expect(readFileSync(join(cache, "page"), "utf8")).toBe("it's here\n");
});
