import { ProctorError } from "../util/error.js";
import type { AgentAdapter } from "./adapter.js";
import type { Agent, LoggedAgent } from "./agent.js";
import { claudeCode } from "./claude-code/agent.js";
import { cline } from "./cline/agent.js";
import { codex } from "./codex/agent.js";
import { copilotCli } from "./copilot-cli/agent.js";
import { geminiCli } from "./gemini-cli/agent.js";
import { compiled, generic, startedIndirectly } from "./generic.js";
import type { JudgePreset } from "./judge.js";
import { miniSweAgent } from "./mini-swe-agent/agent.js";
import { openCode } from "./opencode/agent.js";
import { programOf } from "./program.js";
import { qwenCode } from "./qwen-code/agent.js";

export const AGENTS: Agent[] = [claudeCode, codex, geminiCli, miniSweAgent];
export const LOGGED_AGENTS: LoggedAgent[] = [qwenCode, copilotCli, openCode, cline];

export const ADAPTERS = [...AGENTS.map(({ adapter }) => adapter), generic];
export const PRESET_NAMES = AGENTS.flatMap(({ adapter, judge }) => (judge ? adapter.name : []));

/** Agents that Proctor knows only by their log format. */
const IMPORTED_ONLY = ["swe-agent", "openhands"];

/** A known agent has a system prompt of its own. Any other agent's was written by whoever runs it. */
export const bringsOwnPrompt = (name: string) =>
  IMPORTED_ONLY.includes(name) ||
  [...AGENTS.map(({ adapter }) => adapter), ...LOGGED_AGENTS].some((agent) => agent.name === name);

export function judgePreset(name: string): JudgePreset {
  const judge = AGENTS.find(({ adapter }) => adapter.name === name)?.judge;
  if (judge) return judge;
  throw new ProctorError(`Unknown judge preset "${name}". Choose one of: ${PRESET_NAMES.join(", ")}`);
}

export function adapterFor(command: string[]): AgentAdapter {
  const isCompiled = LOGGED_AGENTS.some(({ compiledProgram }) => compiledProgram?.test(programOf(command)));
  return isCompiled ? compiled : (ADAPTERS.find((adapter) => adapter.matches(command)) ?? generic);
}

/** The adapter that the user named for `command`, which may be a shell or a script that starts the agent. */
export function adapterNamed(name: string, command: string[]): AgentAdapter {
  const adapter = ADAPTERS.find((candidate) => candidate.name === name);
  if (adapter?.addsFlags && !adapter.matches(command)) return startedIndirectly(adapter);
  if (adapter) return adapter;
  throw new ProctorError(
    `Unknown agent "${name}". Choose one of: ${ADAPTERS.map((each) => each.name).join(", ")}`,
  );
}
