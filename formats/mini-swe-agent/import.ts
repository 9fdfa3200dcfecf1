import { basename } from "node:path";
import type { Run } from "../../trajectory/run.js";
import { type Fields, fields, number, objects, string } from "../../util/json.js";
import type { Format } from "../format.js";
import { textIn } from "../messages/values.js";
import { Transcript } from "../transcript.js";
import { addMessages } from "./messages.js";

const TASK = [
  /<pr_description>\s*(?:Consider the following PR description:)?(.*?)<\/pr_description>/s,
  /^Please solve this issue: (.*?)\n+You can execute bash commands/s,
];

const OWN_INFO = ["mini_version", "exit_status", "model_stats"];
const RETURN_CODE = /^\s*(<returncode>-?\d+<|\{\s*"returncode")/;

export const miniSweAgent: Format = {
  name: "mini-swe-agent",
  recognises: (record) =>
    String(record.trajectory_format).startsWith("mini-swe-agent") ||
    (Array.isArray(record.messages) && OWN_INFO.some((key) => key in fields(record.info))) ||
    // Early versions saved a bare list of messages, recognisable only by the return codes in its
    // observations.
    ((record.role === "user" || record.role === "tool") && RETURN_CODE.test(textIn(record.content))),

  async *read(records, log) {
    const bare: Fields[] = [];
    const fromName = /^(.+__.+)\.traj(\.json)?(\.gz|\.zst)?$/.exec(basename(log.name))?.[1];
    for await (const record of records) {
      if (Array.isArray(record.messages)) yield transcriptOf(record, fromName);
      else bare.push(record);
    }
    yield transcriptOf({ messages: bare }, fromName);
  },
};

function transcriptOf(document: Fields, instanceInName: string | undefined): Transcript {
  const info = fields(document.info);
  const config = fields(info.config);
  const transcript = new Transcript({
    agent: "mini-swe-agent",
    agentVersion: string(info.mini_version),
    model: string(fields(config.model).model_name),
    workspace: string(fields(config.environment).cwd),
    costUsd: number(fields(info.model_stats).instance_cost),
    instanceId: string(document.instance_id ?? info.instance_id) ?? instanceInName,
  });
  const ending = addMessages(transcript, objects(document.messages), string(info.exit_status));
  const prompt = transcript.messages.find(({ role }) => role === "user")?.text ?? "";
  transcript.facts.task = TASK.map((pattern) => pattern.exec(prompt)?.[1]?.trim()).find(Boolean);
  transcript.facts.status = statusOf(ending);
  if (ending && ending !== "Submitted") transcript.warnings.add(`The agent ended with ${ending}`);
  return transcript;
}

/** The exit status is the name of the exception that ended the agent's loop. */
function statusOf(exitStatus: string | undefined): Run["status"] {
  if (!exitStatus || exitStatus.includes("Interrupt")) return "interrupted";
  return /^(Submitted|\w*(Limits|Time)Exceeded)$/.test(exitStatus) ? "finished" : "crashed";
}
