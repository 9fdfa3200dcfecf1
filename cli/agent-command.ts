import { existsSync } from "node:fs";
import { resolve } from "node:path";

/** The agent's command, if one follows `--`. Commander joins those words to the operands before them. */
export function agentCommand(): string[] | undefined {
  const dashes = process.argv.indexOf("--");
  const [program, ...args] = dashes < 0 ? [] : process.argv.slice(dashes + 1);
  if (program === undefined) return undefined;
  // Make relative paths absolute, since the agent starts in the workspace and not here.
  const fromHere = (word: string) => (/^\.\.?\/./.test(word) && existsSync(word) ? resolve(word) : word);
  return [program.includes("/") ? resolve(program) : program, ...args.map(fromHere)];
}
