// What agents' own settings say about providers. A key in the environment may be for a gateway that is named there.
import { readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import stripJsonComments from "strip-json-comments";
import { attempt } from "../util/attempt.js";
import { decodeText } from "../util/encoding.js";
import { type Fields, fields, parseIfJson } from "../util/json.js";

/** One layer of an agent's settings, as the variables that would say the same, such as `OPENAI_BASE_URL`. */
export interface SavedVariables {
  variables: Fields;
  /** Whether this layer comes from the user's own settings rather than the project's. */
  isUsers: boolean;
}

export type FindSavedVariables = (env: NodeJS.ProcessEnv, project: string) => SavedVariables[];

const readOrNothing = (file: string) => attempt(() => decodeText(readFileSync(file))) ?? "";

/**
 * Reads a `.env` file. Indentation is removed first: Node's parser drops a variable after a line of spaces.
 */
export const readEnvFile = (file: string): NodeJS.ProcessEnv => ({
  ...parseEnv(readOrNothing(file).replace(/^[ \t]+/gm, "")),
});

/** JSON that may have comments and trailing commas. */
export const readSettings = (file: string) =>
  fields(parseIfJson(stripJsonComments(readOrNothing(file), { trailingCommas: true })));
