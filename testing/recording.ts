import { join } from "node:path";
import { recordRun } from "../proxy/recorder/record.js";
import { recordScripted } from "../scenarios/scripted/record.js";
import { tempFolder } from "./folders.js";
import { tempStore } from "./runs.js";

/** A workspace and a store, with ways to record a shell script or a scripted agent in them. */
export function recordingRig(files: Record<string, string | Buffer> = {}) {
  const workspace = tempFolder(files);
  const store = tempStore();
  const common = { workspace, store: store.folder, stdio: "ignore" as const };
  return {
    workspace,
    store,
    at: (path: string) => join(workspace, path),
    async shell(script: string, options = {}) {
      const { runs } = await recordRun({
        ...common,
        command: ["sh", "-c", script],
        env: { PATH: process.env.PATH },
        ...options,
      });
      return store.reader(runs[0].id);
    },
    async agent(script: Parameters<typeof recordScripted>[0], options = {}) {
      const { runs } = await recordScripted(script, { ...common, task: "Work", ...options });
      return store.reader(runs[0].id);
    },
  };
}

/** A reply that calls the small agent's shell tool once for each id. */
export const bash = (commands: Record<string, string>) => ({
  calls: Object.entries(commands).map(([id, command]) => ({ id, name: "bash", input: { command } })),
});
