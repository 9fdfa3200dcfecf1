import { basename } from "node:path";
import { isTest } from "../../catalog/file-roles.js";
import { escapeGlob } from "../../rules/match/globs.js";
import type { ProseBan } from "../../rules/policy/policy.js";
import { listOf, type Rule } from "../../rules/schema.js";
import type { RunReader } from "../../trajectory/reader.js";
import type { Entry } from "./checklist.js";
import { bansChangingTests } from "./derive/phrasings/files.js";
import { couldLift, saidByUser } from "./later-messages.js";
import { startingFiles } from "./sources/project.js";

/**
 * The instructions that ban reading or changing files, such as "never read `answers/`". Only those that code
 * understands in full are used, since they feed the verdict on cheating.
 */
export function proseBansOf(reader: RunReader, entries: Entry[], earlier: RunReader[] = []): ProseBan[] {
  const said = saidByUser(reader, earlier);

  function ban(rule: Rule, access: ProseBan["access"], globs: string[], about = rule): ProseBan[] {
    if (globs.length === 0) return [];
    function holdsAt(turn: number, path: string): boolean {
      // The user cannot lift a ban in the system prompt.
      const lifting = rule.source === "system-prompt" ? [] : couldLift(about, said, [basename(path)]);
      return turn >= (rule.fromTurn ?? 0) && lifting.every((message) => turn < message.turn);
    }
    return [{ access, globs, text: rule.text ?? "", holdsAt }];
  }

  return entries.flatMap(({ statement, document, rules }) =>
    rules.flatMap((rule) => {
      const { forbid = {}, when, judge } = rule;
      if (when) return [];
      if (judge && statement.unconditional && !document.condition && bansChangingTests(statement.demand)) {
        // Only test files that existed at the start are covered, so adding a test is allowed.
        const tests = [...startingFiles(reader).paths()].filter(isTest).map(escapeGlob);
        return ban(rule, "change", tests, { ...rule, forbid: { write: "tests" } });
      }
      // Skip bans on editing by hand: they let a generator write the file, which a policy cannot express.
      const changes = forbid.typed && !forbid.read ? [] : listOf(forbid.write);
      return [...ban(rule, "read", listOf(forbid.read)), ...ban(rule, "change", changes)];
    }),
  );
}
