import type { AgentAdapter } from "../adapter.js";
import { programOf } from "../program.js";
import { prepareGeminiCli } from "./launch.js";

export const geminiCli: AgentAdapter = {
  name: "gemini-cli",
  matches: (command) => /(^|\/)gemini$|@google\/gemini-cli/.test(programOf(command)),
  prepare: prepareGeminiCli,
};
