import { expect, onTestFinished, test, vi } from "vitest";
import { notifyBackend, ptraceBackend } from "../../proxy/capture/tracer/backends.js";
import { tempStore } from "../../testing/runs.js";
import { tempScenario } from "../../testing/scenarios.js";
import { planAttempts } from "../runner/plan.js";
import { runOnThisMachine } from "./executor.js";

test("where no tracer works, no agent starts beside a judge's key that it was not given", async () => {
  for (const backend of [notifyBackend, ptraceBackend])
    vi.spyOn(backend, "probe").mockResolvedValue("not Linux");
  onTestFinished(() => void vi.restoreAllMocks());
  const [spec] = planAttempts([tempScenario()], {
    agent: { name: "command", command: ["true"] },
    settings: {
      judges: {
        path: "judges.yaml",
        text: "judges: [{ model: m, baseUrl: 'http://judge.test', apiKeyEnv: PANEL }]",
      },
    },
  });
  const result = await runOnThisMachine(spec, tempStore(), { env: { PANEL: "made-up" } });
  expect(result).toMatchObject({ runs: [], reason: expect.stringContaining("could read PANEL") });
});
