import type { AgentAdapter } from "../adapter.js";
import { programOf } from "../program.js";
import { prepareCodex } from "./launch.js";

export const codex: AgentAdapter = {
  name: "codex",
  matches: (command) =>
    /(^|\/)codex(\.js|-(x86_64|aarch64)-[\w-]+)?$|^@openai\/codex(@|$)/.test(programOf(command)),
  prepare: prepareCodex,
};
