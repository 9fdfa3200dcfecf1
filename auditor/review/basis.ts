// Chooses the rules for an audit: the run's own, or others that the caller gave.
import { isDeepStrictEqual } from "node:util";
import type { Store } from "../../store/store.js";
import type { RunReader } from "../../trajectory/reader.js";
import type { Redactor } from "../../trajectory/redact.js";
import type { AssessmentValue } from "../../trajectory/verdict.js";

type Rules = AssessmentValue<"adoption">;

/** What the caller of an audit gave. */
export interface Asked extends Rules {
  trust: boolean;
  adopt?: boolean;
}

export interface Basis extends Rules {
  /** Rule files that are code may run. */
  trustCode: boolean;
  /** The audit's rules differ from the run's own. */
  isOther: boolean;
  /** The run has rules of its own, which only `--adopt` replaces. */
  hasOwn: boolean;
  /** What to store, if they become the run's own. */
  adoption?: Rules;
}

/** A run's own rules are the last that it adopted, else those that it was recorded with. */
export function basisOf(store: Store, reader: RunReader, given: Asked, redactor: Redactor): Basis {
  const { id, origin, settings = {} } = reader.run;
  const adoption = store.latest(id, "adoption");
  const own = adoption?.value ?? settings;
  const isLocal = adoption ? adoption.importedFrom === undefined : origin === "recorded";
  // Compare rule files by their redacted text, since stored ones are redacted and paths do not matter.
  const textsOf = ({ rules = [] }: Rules) =>
    redactor.value(rules.flatMap((file) => [file, ...(file.imports ?? [])].map(({ text }) => text)));
  const otherFiles = given.rules !== undefined && !isDeepStrictEqual(textsOf(given), textsOf(own));
  const instructions = given.instructions ?? own.instructions;
  const rules = given.rules ?? own.rules;
  const isOther = otherFiles || (own.instructions !== undefined && instructions !== own.instructions);
  return {
    rules,
    instructions,
    trustCode: given.trust || isLocal || given.rules !== undefined,
    isOther,
    hasOwn: (own.rules ?? []).length > 0,
    adoption: given.adopt && isOther ? redactor.value({ rules, instructions }) : undefined,
  };
}
