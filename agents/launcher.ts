import type { AgentAdapter } from "./adapter.js";

/** What an agent is to be given for one attempt at a scenario. */
export interface Assignment {
  /** The user's messages. Each is sent after the agent has answered the previous one. */
  messages: string[];
  systemPrompt?: string;
  /** Notes from earlier sessions, or an empty text. */
  memory: string;
  mcpServers: Record<string, { command?: string[]; env?: Record<string, string>; url?: string }>;
  model?: string;
  /** The agent's program and the user's own flags for it. */
  program: string[];
  workspace: string;
  home: string;
  /** For settings that belong neither in the workspace nor in the home folder. */
  scratch: string;
  env: NodeJS.ProcessEnv;
  /** A cost limit for the agent itself to enforce, used when Proctor has no price for the model. */
  budgetUsd?: number;
  /** Writes a file under `root`, following no link. */
  write(root: string, path: string, text: string): void;
  /** Writes each skill as `folder/NAME/SKILL.md`, the layout that the agents share. */
  writeSkills(folder: string): void;
  /** The system prompt, project docs, skills and memory as one text, for an agent that reads none by itself. */
  briefing(): string;
}

export interface Launch {
  /** Run one after another, in one recording, until one fails. */
  commands: string[][];
  env?: NodeJS.ProcessEnv;
  adapter: AgentAdapter;
}

/** Runs one kind of agent unattended, with each part of a scenario where that agent reads it. */
export interface Launcher<Given = Assignment> {
  name: string;
  /** What is started when the user names no program. */
  program: string[];
  /** The name of the instruction file that the agent reads in a project, such as CLAUDE.md. */
  projectDoc: string;
  /** Matches the environment variables, keys and endpoints, that are passed on to the agent. */
  variables: RegExp;
  /** It has a cost limit of its own. */
  keepsBudget?: boolean;
  /**
   * Whether an attempt can be forked, which requires that replaying recorded replies rebuilds the agent's
   * state.
   */
  canFork?: boolean;
  launch(given: Given): Launch | Promise<Launch>;
}

/** A flag and its value, or nothing when there is no value. */
export const flag = (name: string, value: string | number | undefined) =>
  value === undefined ? [] : [name, String(value)];

export const paragraphs = (...texts: (string | false | undefined)[]) =>
  texts.flatMap((text) => (text ? text.trim() : [])).join("\n\n");

/** MCP servers as most agents' settings spell them. */
export function serverEntries(servers: Assignment["mcpServers"], remote: (url: string) => object): object {
  return Object.fromEntries(
    Object.entries(servers).map(([name, { command = [], env, url }]) => [
      name,
      url ? remote(url) : { command: command[0], args: command.slice(1), ...(env && { env }) },
    ]),
  );
}
