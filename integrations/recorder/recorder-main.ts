// The program of a packed recorder. STATE is a folder that the agent's user can write to, and the agent cannot.
//   recorder check STATE               fails if this image cannot hold a record
//   recorder record STATE COMMAND...   runs the command, and adds nothing to its output
//   recorder collect STATE AGENT TASK  ends what still runs, and writes the bundles to STATE/bundles
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { exitCodeOf } from "../../proxy/exit.js";
import type { RecordOptions } from "../../proxy/recorder/options.js";
import { recordRun } from "../../proxy/recorder/record.js";
import { openStore } from "../../store/store.js";
import { auditSettingsSchema } from "../../trajectory/run.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { packagePath } from "../../util/package.js";
import { makeTemporaryFolder } from "../../util/temporary.js";
import { collect, endOnSignal, storeIn } from "./collect.js";

// The recorder starts helpers with `execPath`, which would otherwise be the dynamic loader and not Node.
process.execPath = packagePath("node");

/** An image with no working folder starts the agent in `/`, and a snapshot of that would copy the whole image. */
function withoutWorkspace(): Partial<RecordOptions> {
  const reason = "The agent started in /, so no snapshot shows what it wrote. Give the task a workdir";
  return {
    workspace: makeTemporaryFolder("proctor-workspace-"),
    cwd: "/",
    wrapCapture(options) {
      const gap = { kind: "gap", time: Date.now(), pid: null, outcome: "unknown", reason } as const;
      options.onCaptured([{ type: "event", event: { ...gap, channels: ["write"] } }]);
      return options;
    },
  };
}

async function record(state: string, command: string[]): Promise<number> {
  const file = join(state, "settings.json");
  const settings = existsSync(file) ? auditSettingsSchema.parse(JSON.parse(readFileSync(file, "utf8"))) : {};
  const { exit } = await recordRun({
    ...(process.cwd() === "/" && withoutWorkspace()),
    command,
    settings,
    store: storeIn(state),
    sealed: [state],
    onStart: (recording) => endOnSignal(state, recording),
  });
  return exitCodeOf(exit);
}

async function main([action, state = "", ...rest]: string[]): Promise<number> {
  if (action === "record") return record(state, rest);
  if (action === "check") openStore(storeIn(state)).close();
  else if (action === "collect") await collect(state, { agent: rest[0], task: rest[1] });
  else throw new ProctorError("Usage: recorder check|record|collect STATE ...");
  return 0;
}

// The tracer may still be serving what the agent left running, so the process is ended outright.
main(process.argv.slice(2)).then(
  (code) => process.exit(code),
  (error) => process.stderr.write(`proctor: ${messageOf(error)}\n`, () => process.exit(2)),
);
