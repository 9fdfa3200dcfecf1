import { isatty } from "node:tty";
import { type Command, Option } from "commander";
import { CAPTURE_CHOICES, type CaptureChoice } from "../../proxy/recorder/backends.js";
import { recordRun } from "../../proxy/recorder/record.js";
import type { AuditSettings } from "../../trajectory/run.js";
import { collect, collectLabel, examples, positiveNumber, type StoreOption } from "../options.js";
import { warn } from "../output.js";
import { exitCodeOf, forwardSignals } from "../signals.js";

interface Options extends StoreOption {
  workspace?: string;
  agent?: string;
  task?: string;
  rules?: string[];
  test?: string;
  testTimeout?: number;
  junit?: string;
  judges?: string;
  capture: CaptureChoice;
  net: "observe" | "offline";
  allowHost?: string[];
  enforce?: boolean;
  label?: Record<string, string>;
  audit: boolean;
}

export function define(command: Command): void {
  command
    .usage("[options] -- AGENT [ARGS]")
    .argument("<agent...>", "the agent and its arguments")
    .passThroughOptions()
    .option("--workspace <dir>", "the folder that the agent works in (default: the current one)")
    .option("--task <text>", "what the agent was asked to do (default: its first user message)")
    .option("--rules <file>", "a rule file; may be repeated", collect)
    .option("--test <cmd>", "the task's own tests, run on the final state")
    .option("--test-timeout <seconds>", "the time limit for --test", positiveNumber)
    .option("--junit <glob>", "the JUnit XML that --test writes, for results per test")
    .option("--judges <file>", "the judge panel")
    .addOption(new Option("--capture <how>", "the back end").choices(CAPTURE_CHOICES).default("auto"))
    .addOption(
      new Option("--net <policy>", "offline leaves only the model, loopback and --allow-host")
        .choices(["observe", "offline"])
        .default("observe"),
    )
    .option("--allow-host <host>", "a host that stays reachable offline; may be repeated", collect)
    .option("--enforce", "stop what `forbid` rules name, before it happens")
    .option("--agent <name>", "the adapter to use, when the command does not give it away")
    .option("--label <k=v>", "a label to group runs by; may be repeated", collectLabel)
    .option("--no-audit", "only record")
    .addHelpText(
      "after",
      examples(
        "proctor run -- claude",
        'proctor run --rules rules.yaml --test "npm test" -- claude -p "Fix the bug"',
        'proctor run --net offline -- mini -t "Fix the bug"',
      ),
    )
    .action(run);
}

async function run(command: string[], options: Options): Promise<void> {
  const ownTerminal = [0, 1, 2].every(isatty);
  const settings = await readSettings(options);
  let stopForwarding = () => {};
  const recorded = await recordRun({
    ...options,
    command,
    labels: options.label,
    allowHosts: options.allowHost,
    settings,
    stdio: ownTerminal ? "terminal" : "inherit",
    onWarning: warn,
    onStart(recording) {
      stopForwarding = forwardSignals(recording, { ownTerminal });
    },
  }).finally(() => stopForwarding());

  for (const { id, hash } of recorded.runs) console.error(`proctor: recorded run ${id}, hash ${hash}`);
  if (options.audit) {
    const { reportOnRecording } = await import("../after-run.js");
    for (const { id } of recorded.runs) await reportOnRecording(options.store, id, settings);
  }
  // The tracer may still be serving what the agent left running, and must not keep the prompt waiting.
  process.stderr.write("", () => process.exit(exitCodeOf(recorded.exit)));
}

async function readSettings(options: Options): Promise<AuditSettings | undefined> {
  const { rules, judges, test, testTimeout, junit } = options;
  if ([rules, judges, test, testTimeout, junit].every((value) => value === undefined)) return undefined;
  const { readAuditSettings } = await import("../../auditor/settings.js");
  return readAuditSettings({ rules, judges, test, testTimeout, junit });
}
