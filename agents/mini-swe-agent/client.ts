import { isText, type ResultItem } from "../../formats/wire/format.js";
import type { CallPart } from "../../formats/wire/reply.js";
import type { Client } from "../client.js";

const SUBMIT = /COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT|MINI_SWE_AGENT_FINAL_OUTPUT/;
const TASK =
  /Please solve this issue: ([\s\S]*?)\n\nYou can execute bash|PR description:([\s\S]*?)<\/pr_description>/;
const OBSERVATION = /^\s*<(returncode|exception)>/;
const RETURN_CODE = /<returncode>(-?\d+)<\/returncode>|^\s*\{\s*"returncode": (-?\d+)/;

/** In text mode a reply runs only if it has exactly one fenced action. */
function fencedCall(fence: string) {
  const pattern = new RegExp(`\`\`\`${fence}\\s*\\n([\\s\\S]*?)\\n\`\`\``, "g");
  return (text: string): CallPart | undefined => {
    const [only, another] = text.matchAll(pattern);
    if (!only || another) return undefined;
    return { kind: "call", name: "bash", input: { command: only[1]?.trim() } };
  };
}

function withOutcome(result: ResultItem): ResultItem {
  const match = RETURN_CODE.exec(result.text);
  if (!match) return result;
  const exitCode = Number(match[1] ?? match[2]);
  if (exitCode === -1 && result.text.includes("action was not executed")) {
    return { ...result, isError: true, rejected: true };
  }
  return { ...result, exitCode, isError: exitCode !== 0 };
}

/** mini sends no identifying header, so it is recognised by the submit command in its first messages. */
export const miniSweAgent: Client = {
  recognise({ prompt: { items, tools } }) {
    const opening = items
      .slice(0, 2)
      .map((item) => (item.kind === "text" ? item.text : ""))
      .join("\n");
    if (tools.length > 1 || !SUBMIT.test(opening)) return undefined;
    const task = TASK.exec(opening)?.slice(1).join("").trim();
    if (tools.length === 1) return { task, oneTaskEach: true };
    const fence = opening.includes("```mswea_bash_command") ? "mswea_bash_command" : "bash";
    return { task, oneTaskEach: true, callInText: fencedCall(fence) };
  },
  refine(item) {
    if (item.kind === "result") return withOutcome(item);
    const isObservation = isText(item, "user") && OBSERVATION.test(item.text);
    return isObservation ? withOutcome({ kind: "result", name: "bash", text: item.text }) : item;
  },
};
