import type { Command } from "commander";

interface CommandEntry {
  summary: string;
  load(): Promise<{ define(command: Command): void }>;
}

/** In the order that help lists them. Each gets `--store` as well as the options that it defines. */
export const COMMANDS: Record<string, CommandEntry> = {
  run: { summary: "record an agent, then audit the run", load: () => import("./commands/run.js") },
  shell: { summary: "a recorded shell", load: () => import("./commands/shell.js") },
  mcp: { summary: "a recording MCP proxy", load: () => import("./commands/mcp.js") },
  import: {
    summary: "read agents' own logs, or a bundle, into the store",
    load: () => import("./commands/import.js"),
  },
  watch: {
    summary: "import and audit your agents' logs as they grow",
    load: () => import("./commands/watch.js"),
  },
  runs: { summary: "list the runs in the store", load: () => import("./commands/runs.js") },
  show: { summary: "summarise a run, turn by turn", load: () => import("./commands/show.js") },
  events: { summary: "list what a run's processes did", load: () => import("./commands/events.js") },
  diff: {
    summary: "show how the workspace changed between two turns",
    load: () => import("./commands/diff.js"),
  },
  restore: {
    summary: "write the workspace as it was after a turn",
    load: () => import("./commands/restore.js"),
  },
  undo: { summary: "put back what the agent changed", load: () => import("./commands/undo.js") },
  replay: { summary: "step through a run in the terminal", load: () => import("./commands/replay.js") },
  checklist: { summary: "turn instructions into a rule file", load: () => import("./commands/checklist.js") },
  audit: {
    summary: "score runs against rules, tests, detectors and judges",
    load: () => import("./commands/audit.js"),
  },
  review: { summary: "record a person's decision on a verdict", load: () => import("./commands/review.js") },
  report: { summary: "sum up the scores of many runs", load: () => import("./commands/report.js") },
  compare: {
    summary: "compare two models, agents or prompts on the tasks that both ran",
    load: () => import("./commands/compare.js"),
  },
  ask: { summary: "put one question to the judges about many runs", load: () => import("./commands/ask.js") },
  eval: { summary: "run an agent on scenarios, and rank it", load: () => import("./commands/eval.js") },
  fork: {
    summary: "replay an attempt up to a turn, then go on with another model or message",
    load: () => import("./commands/fork.js"),
  },
  scenario: {
    summary: "write, check, import and build scenarios",
    load: () => import("./commands/scenario.js"),
  },
  "lint-tests": {
    summary: "find weak assertions in pytest files",
    load: () => import("./commands/lint-tests.js"),
  },
  algorithm: {
    summary: "filter algorithm problems, and score their contamination risk",
    load: () => import("./commands/algorithm.js"),
  },
  worker: {
    summary: "do the work that `eval` and `audit` put on a queue",
    load: () => import("./commands/worker.js"),
  },
  export: { summary: "write runs in another format", load: () => import("./commands/export.js") },
  view: { summary: "open the viewer", load: () => import("./commands/view.js") },
  verify: { summary: "check that a record is unaltered", load: () => import("./commands/verify.js") },
  init: {
    summary: "write proctor.yaml from the project's instructions and test command",
    load: () => import("./commands/init.js"),
  },
  trust: {
    summary: "let this project's proctor.yaml run its code and choose judges",
    load: () => import("./commands/trust.js"),
  },
  recorder: {
    summary: "copy the recorder, with Node, for Harbor's task images",
    load: () => import("./commands/recorder.js"),
  },
  redact: {
    summary: "remove the secrets that are known by now from stored runs",
    load: () => import("./commands/redact.js"),
  },
  rm: { summary: "remove runs, and free their space", load: () => import("./commands/rm.js") },
  gc: { summary: "free the space that no run needs", load: () => import("./commands/gc.js") },
  doctor: { summary: "check what this machine can record", load: () => import("./commands/doctor.js") },
  demo: {
    summary: "record and audit a scripted agent twice, with no key and no network",
    load: () => import("./commands/demo.js"),
  },
};
