import { atif } from "./atif/import.js";
import { claudeCode } from "./claude-code/import.js";
import { claudeStream } from "./claude-stream/import.js";
import type { Format } from "./format.js";
import { inspect } from "./inspect/import.js";
import { miniSweAgent } from "./mini-swe-agent/import.js";

/** The first that recognises a record reads the file. */
export const FORMATS: Format[] = [atif, inspect, claudeCode, claudeStream, miniSweAgent];
