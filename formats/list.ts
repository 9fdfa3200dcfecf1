import { atif } from "./atif/import.js";
import { claudeCode } from "./claude-code/import.js";
import { claudeStream } from "./claude-stream/import.js";
import { codexExec } from "./codex/exec.js";
import { codexRollout } from "./codex/rollout.js";
import type { Format } from "./format.js";
import { geminiCli } from "./gemini-cli/import.js";
import { inspect } from "./inspect/import.js";
import { miniSweAgent } from "./mini-swe-agent/import.js";
import { octobenchMerged } from "./octobench/merged.js";
import { octobenchRaw } from "./octobench/raw.js";
import { openHands } from "./openhands/import.js";
import { sweAgent } from "./swe-agent/import.js";

/** The first that recognises a record reads the file. */
export const FORMATS: Format[] = [
  atif,
  inspect,
  geminiCli,
  claudeCode,
  claudeStream,
  codexRollout,
  codexExec,
  octobenchRaw,
  octobenchMerged,
  openHands,
  sweAgent,
  miniSweAgent,
];
