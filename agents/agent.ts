import type { AgentAdapter, OwnLogs } from "./adapter.js";
import type { Client } from "./client.js";
import type { FinishHook } from "./finish-hook.js";
import type { JudgePreset } from "./judge.js";
import type { Launcher } from "./launcher.js";
import type { FindSavedVariables } from "./saved-variables.js";

/** All that Proctor knows of one agent. Each has a folder, and a line in `list.ts`. */
export interface Agent {
  /** How it is started under the recorder, and which of its processes are its own. */
  adapter: AgentAdapter;
  /** How to recognise its requests to the model, and which of them are not turns. */
  client?: Client;
  /** How `eval` runs it unattended. */
  launcher?: Launcher;
  /** How it serves as a judge. */
  judge?: JudgePreset;
  /** How `--feedback` reaches the agent. The hook must not edit the user's files or bypass a trust prompt. */
  finishHook?: FinishHook;
  /** Where its settings send model requests. */
  savedVariables?: FindSavedVariables;
}

/** An agent that has no adapter, but whose logs Proctor reads. */
export interface LoggedAgent {
  name: string;
  logs: OwnLogs;
  /** Matches its program, if that is a native binary, into which Proctor cannot load a Python or Node module. */
  compiledProgram?: RegExp;
  savedVariables?: FindSavedVariables;
}
