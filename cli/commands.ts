import type { Command } from "commander";

/** What `commands/NAME.ts` exports. Each command gets `--store` as well as the options that it defines. */
export interface CommandModule {
  define(command: Command): void;
}

/** Names and summaries, in the order that help lists them. */
export const COMMANDS: Record<string, string> = {
  run: "record an agent, then audit the run",
  shell: "a recorded shell",
  mcp: "a recording MCP proxy",
  import: "read agents' own logs, or a bundle, into the store",
  runs: "list the runs in the store",
  show: "summarise a run, turn by turn",
  events: "list what a run's processes did",
  diff: "show how the workspace changed between two turns",
  restore: "write the workspace as it was after a turn",
  replay: "step through a run in the terminal",
  checklist: "turn instructions into a rule file",
  audit: "score runs against rules, tests, detectors and judges",
  review: "record a person's decision on a verdict",
  report: "compare many runs",
  export: "write a run in another format",
  view: "open the viewer",
  verify: "check that a record is unaltered",
  doctor: "check what this machine can record",
  demo: "record and audit a scripted agent twice, with no key and no network",
};
