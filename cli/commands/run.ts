import { isatty } from "node:tty";
import { type Command, Option } from "commander";
import { adapterFor } from "../../agents/list.js";
import { exitCodeOf } from "../../proxy/exit.js";
import { recordRun } from "../../proxy/recorder/record.js";
import { inheritedDescriptors } from "../../proxy/terminal/descriptors.js";
import type { AuditSettings } from "../../trajectory/run.js";
import { collect, examples, positiveNumber, type StoreOption } from "../options.js";
import { warn } from "../output.js";
import { openProject, PROJECT_FILE, type Project } from "../project/project.js";
import type { ProjectSettings } from "../project/settings.js";
import { watchProjects } from "../project/watch.js";
import { addRecordingOptions, type RecordingFlags } from "../recording-options.js";
import { forwardSignals } from "../signals.js";

interface Options extends StoreOption, ProjectSettings {
  workspace?: string;
  task?: string;
  feedback?: boolean;
  audit: boolean;
}

interface Flags extends RecordingFlags, Omit<Options, "labels" | "allowHosts"> {
  allowHost?: string[];
  project: boolean;
  trust?: boolean;
}

export function define(command: Command): void {
  addRecordingOptions(command)
    .usage("[options] -- AGENT [ARGS]")
    .argument("<agent...>", "the agent and its arguments")
    .passThroughOptions()
    .option("--task <text>", "what the agent was asked to do (default: its first user message)")
    .option("--rules <file>", "a rule file; may be repeated", collect)
    .option("--test <cmd>", "the task's own tests, run on the final state")
    .option("--test-timeout <seconds>", "the time limit for --test", positiveNumber)
    .option("--junit <glob>", "the JUnit XML that --test writes, for results per test")
    .option("--judges <file>", "a judges file, a built-in panel, auto or none")
    .addOption(
      new Option("--net <policy>", "offline leaves only the model, loopback and --allow-host").choices([
        "observe",
        "offline",
      ]),
    )
    .option("--allow-host <host>", "a host that stays reachable offline; may be repeated", collect)
    .option("--enforce", "stop what `forbid` rules name, before it happens")
    .option("--no-enforce", `only observe, whatever ${PROJECT_FILE} says`)
    .option(
      "--feedback",
      "before the agent finishes, tell it of broken rules, weakened tests and false claims",
    )
    .option("--agent <name>", "the adapter to use, when the command does not give it away")
    .option("--no-project", `ignore ${PROJECT_FILE}`)
    .option("--trust", `for this run, trust ${PROJECT_FILE} whatever it holds, as in CI`)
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

async function run(command: string[], flags: Flags): Promise<void> {
  const descriptors = inheritedDescriptors();
  // Read before the agent starts, so that it cannot change what it is held to.
  const project = flags.project ? await openProject(flags.workspace) : undefined;
  const isTrusted =
    !project || flags.trust || (await (await import("../project/trust.js")).requireTrust(project, flags));
  if (project) warn(`using ${project.file}`);
  const options = withDefaults(flags, project);
  const ownTerminal = [0, 1, 2].every(isatty);
  const settings = await readSettings(options, command);
  if (settings?.test && flags.test === undefined)
    Object.assign(settings.test, { isDefault: true }, !isTrusted && { untrusted: true });
  const watch = watchProjects(project, settings?.rules);
  const feedback = options.feedback
    ? await (await import("../../auditor/feedback/feedback.js")).startFeedback(command, options.store)
    : undefined;
  let stopForwarding = () => {};
  const recorded = await recordRun({
    ...options,
    ...feedback?.options,
    command,
    settings,
    stdio: ownTerminal ? "terminal" : "inherit",
    descriptors,
    wrapCapture: watch.wrapCapture,
    onWarning: warn,
    onStart(recording) {
      stopForwarding = forwardSignals(recording, { ownTerminal });
    },
  }).finally(async () => {
    stopForwarding();
    for (const warning of (await feedback?.close()) ?? []) warn(warning);
  });

  // Check the project's files now, as the audit may be interrupted, and again after it, as its tests run
  // agent code.
  await watch.finish();
  for (const { id, hash } of recorded.runs) console.error(`proctor: recorded run ${id}, hash ${hash}`);
  if (options.audit) {
    const { reportOnRecording } = await import("../after-run.js");
    for (const { id } of recorded.runs) await reportOnRecording(options.store, id, settings, ownTerminal);
  }
  for (const warning of await watch.finish()) warn(warning);
  // The tracer may still be serving what the agent left running, and must not keep the prompt waiting.
  process.stderr.write("", () => process.exit(exitCodeOf(recorded.exit)));
}

function withDefaults(
  { label, allowHost, project: _, trust: __, ...flags }: Flags,
  project?: Project,
): Options {
  if (!project) return { ...flags, labels: label, allowHosts: allowHost };
  const { settings, folder } = project;
  const allowHosts =
    allowHost ?? ((flags.net ?? settings.net) === "offline" ? settings.allowHosts : undefined);
  // Only the user can agree to spend their quota, so a project's `auto` is the same as no choice.
  const judges = settings.judges === "auto" ? undefined : settings.judges;
  return {
    ...settings,
    judges,
    workspace: folder,
    ...flags,
    labels: { ...settings.labels, ...label },
    allowHosts,
  };
}

async function readSettings(options: Options, command: string[]): Promise<AuditSettings | undefined> {
  const { rules, judges, test, testTimeout, junit } = options;
  if ([rules, judges, test, testTimeout, junit].every((value) => value === undefined)) return undefined;
  const { readAuditSettings } = await import("../../auditor/settings.js");
  const wrapped = { agent: options.agent ?? adapterFor(command).name, command, workspace: options.workspace };
  return readAuditSettings({ rules, judges, test, testTimeout, junit }, { wrapped });
}
