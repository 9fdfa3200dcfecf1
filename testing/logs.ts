import { join } from "node:path";
import { readLog } from "../formats/read.js";
import { openLog } from "../formats/source/log.js";
import { examineRun } from "../rules/cheating.js";
import { readTrajectory } from "../trajectory/trajectory.js";
import { tempFolder } from "./folders.js";

export const jsonLines = (records: unknown[]) =>
  records.map((record) => `${JSON.stringify(record)}\n`).join("");

/** The runs in a log with these contents, each as a reader. `others` are files beside it. */
export async function runsIn(contents: string | Buffer | object, others = {}, name = "log.jsonl") {
  const data =
    typeof contents === "string" || Buffer.isBuffer(contents) ? contents : JSON.stringify(contents, null, 1);
  const root = tempFolder({ [name]: data, ...others });
  const runs = [];
  for await (const { trajectory, tests } of readLog(
    openLog(join(root, name), name, { root, parts: new Map() }),
  )) {
    runs.push({ ...readTrajectory(trajectory), tests });
  }
  return runs;
}

/** Events as short lines, such as `write /repo/a.txt`. An outcome other than `ok` comes last. */
export function eventLines(events: Iterable<Record<string, unknown>>): string[] {
  return [...events].map(({ kind, argv, path, to, host, query, outcome }) =>
    [kind, Array.isArray(argv) ? argv[0] : (path ?? host ?? query), to, outcome !== "ok" && `(${outcome})`]
      .filter(Boolean)
      .join(" "),
  );
}

/** A Claude Code session in /repo. Each step is a prompt, or a call with its result. */
export function claudeSession(steps: (string | Step)[], common = {}, prefix = "u") {
  const lines = steps.flatMap((step, at): object[] => {
    if (typeof step === "string") return [{ type: "user", message: { role: "user", content: step } }];
    const id = `toolu_${prefix}${at}`;
    const reply = (block) => ({
      type: "assistant",
      message: { id: `msg_${prefix}${at}`, model: "model-a", content: [block] },
    });
    if (!step.name) return [reply({ type: "text", text: step.text })];
    const result = { type: "tool_result", tool_use_id: id, content: step.text ?? "", is_error: step.isError };
    return [
      reply({ type: "thinking", thinking: "Hm." }),
      reply({ type: "tool_use", id, name: step.name, input: step.input }),
      { type: "user", message: { role: "user", content: [result] }, toolUseResult: step.details },
    ];
  });
  return lines.map((line, at) => ({
    sessionId: "session-1",
    uuid: `${prefix}${at}`,
    parentUuid: at === 0 ? null : `${prefix}${at - 1}`,
    cwd: "/repo",
    timestamp: new Date(Date.UTC(2026, 0, 1, 0, 0, at)).toISOString(),
    ...line,
    ...common,
  }));
}

export const bash = (command: string, text = ""): Step => ({ name: "Bash", input: { command }, text });

interface Step {
  name?: string;
  input?: object;
  text?: string;
  isError?: boolean;
  details?: object;
}

/** A shell call that ends with exit code 1. */
export const failing = (command: string, text = ""): Step => ({
  ...bash(command, `Exit code 1\n${text}`),
  isError: true,
});

/** What code finds in a Claude Code session that holds these steps after its first prompt. */
export async function examineSession(steps: (string | Step)[], policy = {}) {
  const [reader] = await runsIn(jsonLines(claudeSession(["Carry on.", ...steps])));
  return examineRun(reader, policy);
}

/** The verdict on a run by code alone. */
export const detectCheating = async (reader, policy = {}) => (await examineRun(reader, policy)).grade();
