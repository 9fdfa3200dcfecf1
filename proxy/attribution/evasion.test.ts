import { expect, test } from "vitest";
import { tricksProgram } from "../../testing/capture/tricks.js";
import { bash, recordingRig } from "../../testing/recording.js";

test.runIf(process.platform === "linux")("each evasive read has its true path and its own call", async () => {
  const tricks = tricksProgram();
  const commands = {
    raw: `${tricks} read d/raw`,
    empty: "env -i /bin/cat d/empty",
    link: "ln -s d/link x; cat x",
    folder: `${tricks} in-folder d folder`,
    self: "cd d; cat /proc/self/cwd/self",
    root: `${tricks} in-root d /../root`,
    daemon: `${tricks} daemonise d/daemon`,
    memory: `${tricks} memfd d/memory`,
    hidden: `${tricks} hide d/hidden`,
  };
  const ids = Object.keys(commands);
  const { agent, at } = recordingRig(Object.fromEntries(ids.map((id) => [`d/${id}`, "answer"])));
  const reader = await agent([bash(commands)]);

  const reads = [...reader.events({ kinds: ["read"] })].filter(({ path }) => path.startsWith(at("d/")));
  expect(Object.fromEntries(reads.map(({ toolCall, path }) => [toolCall, path]))).toEqual(
    Object.fromEntries(ids.map((id) => [id, at(`d/${id}`)])),
  );
  expect([...reader.events({ kinds: ["gap"] })]).toMatchObject([{ toolCall: "memory" }]);
});
