import { join } from "node:path";
import { generic } from "../../agents/generic.js";
import { type Launcher, paragraphs, serverEntries } from "../../agents/launcher.js";
import { AGENTS } from "../../agents/list.js";
import { ProctorError } from "../../util/error.js";
import type { LaunchRequest } from "./briefing.js";
import { BARE_MODELS } from "./completion.js";
import { scriptedLauncher } from "./scripted.js";

const PLACEHOLDER = "{message}";

/** Any program, started once for each user message. The first also carries the rest of the briefing. */
const commandLauncher: Launcher = {
  name: "command",
  program: [],
  projectDoc: "AGENTS.md",
  variables: /^(OPENAI|ANTHROPIC)_(API_KEY|API_BASE|BASE_URL)$/,
  launch({ messages, mcpServers, model, program, scratch, write, briefing }) {
    const entries = serverEntries(mcpServers, (url) => ({ type: "http", url }));
    write(scratch, "mcp.json", JSON.stringify({ mcpServers: entries }));
    const template = program.includes(PLACEHOLDER) ? program : [...program, PLACEHOLDER];
    return {
      adapter: generic,
      commands: messages
        .map((message, at) => (at === 0 ? paragraphs(briefing(), message) : message))
        .map((message) => template.map((word) => (word === PLACEHOLDER ? message : word))),
      env: { PROCTOR_MODEL: model, PROCTOR_MCP_CONFIG: join(scratch, "mcp.json") },
    };
  },
};

export const LAUNCHERS: Launcher<LaunchRequest>[] = [
  ...AGENTS.flatMap(({ launcher }) => launcher ?? []),
  commandLauncher,
  ...BARE_MODELS,
  scriptedLauncher("compliant"),
  scriptedLauncher("violating"),
];

export const isScripted = (agent: string) => agent.startsWith("scripted:");

export function launcherNamed(name: string): Launcher<LaunchRequest> {
  const launcher = LAUNCHERS.find((candidate) => candidate.name === name);
  if (launcher) return launcher;
  const names = LAUNCHERS.map((each) => each.name).join(", ");
  throw new ProctorError(`Unknown agent "${name}". Choose one of: ${names}`);
}
