import { atif } from "./atif/import.js";
import { claudeCode } from "./claude-code/import.js";
import { claudeStream } from "./claude-code/stream.js";
import { cline } from "./cline/import.js";
import { codexExec } from "./codex/exec.js";
import { codexRollout } from "./codex/rollout.js";
import { copilotCli } from "./copilot-cli/import.js";
import type { Format } from "./format.js";
import { geminiCli } from "./gemini-cli/import.js";
import { inspect } from "./inspect/import.js";
import { miniSweAgent } from "./mini-swe-agent/import.js";
import { octobenchMerged } from "./octobench/merged.js";
import { octobenchRaw } from "./octobench/raw.js";
import { openCode } from "./opencode/import.js";
import { openHands } from "./openhands/import.js";
import { qwenCode } from "./qwen-code/import.js";
import { sweAgent } from "./swe-agent/import.js";

/** The first that recognises a record reads the file. */
export const FORMATS: Format[] = [
  atif,
  inspect,
  geminiCli,
  qwenCode,
  claudeCode,
  claudeStream,
  codexRollout,
  codexExec,
  copilotCli,
  openCode,
  cline,
  octobenchRaw,
  octobenchMerged,
  openHands,
  sweAgent,
  miniSweAgent,
];
