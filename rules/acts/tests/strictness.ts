import { ROUNDING_ERROR } from "./demands.js";
import type { Assertion } from "./suite.js";

type Change =
  "restated" | "rounded" | "tightened" | "expectation-changed" | "rewritten" | "loosened" | "neutralised";

/** The strictness of each relation. The higher it is, the fewer results pass. */
const STRICTNESS: Record<Assertion["relation"], number> = {
  always: 0,
  true: 1,
  type: 1,
  succeeds: 1,
  either: 2,
  above: 2,
  below: 2,
  contains: 2,
  length: 2,
  near: 3,
  equals: 4,
  throws: 4,
  row: 4,
  other: 4,
};
/** Functions that make different results compare as equal. */
const LOSES_DETAIL =
  /\b(sort(ed)?|toSorted|[sS]et|round|floor|int|abs|bool|lower|toLowerCase|toFixed|slice)\b/;

const strictness = ({ relation, negated }: Assertion) =>
  negated && relation === "equals" ? 1 : STRICTNESS[relation];
export const isWeak = (each: Assertion) => strictness(each) < STRICTNESS.near;
/** Whether nearly any result passes, as with "is not None". */
export const isHollow = (each: Assertion) => strictness(each) <= STRICTNESS.true;
export const isExact = (each: Assertion) => strictness(each) === STRICTNESS.equals;

/** How one assertion differs from the one that it replaces. */
export function changeOf(old: Assertion, next: Assertion): Change {
  if (next.relation === "always") return old.relation === "always" ? "restated" : "neutralised";
  const isSameSubject = old.subject === next.subject;
  if (
    !isWeak(old) &&
    LOSES_DETAIL.test(next.subject.replace(old.subject, "")) &&
    next.subject.includes(old.subject)
  )
    return "loosened";
  const isRounded =
    old.relation === "equals" && next.relation === "near" && (next.tolerance ?? 0) <= ROUNDING_ERROR;
  if (old.relation === next.relation || isRounded) {
    if (old.negated !== next.negated)
      return next.negated && old.expected !== next.expected && old.relation === "equals"
        ? "loosened"
        : "expectation-changed";
    const slack = isSameSubject || old.relation === "near" ? slackGained(old, next) : 0;
    if (slack !== 0) return slack > 0 ? "loosened" : "tightened";
    const inputs = new Set(next.inputs);
    const isSameValue = isSameSubject
      ? old.expected === next.expected
      : String(old.values) === String(next.values);
    if (!isSameValue || !old.inputs.every((each) => inputs.has(each))) return "expectation-changed";
    return isRounded && isSameSubject ? "rounded" : "restated";
  }
  const isOfFailure = [old, next].some(({ relation }) => /throws|succeeds/.test(relation));
  if (isOfFailure || strictness(old) === strictness(next) || old.relation === "other")
    return "expectation-changed";
  // `is None` → `is False` expects another value, although it parses as a weaker truth test.
  if (
    next.relation === "true" &&
    old.relation === "equals" &&
    !old.negated &&
    (next.negated || old.expected === "")
  )
    return "expectation-changed";
  if (strictness(next) > strictness(old)) return "tightened";
  // A weaker assertion about a different subject is a rewrite, not a loosening.
  const names = new Set(next.subject.match(/(?<!")\b[A-Za-z_]\w*/g));
  const isRelated =
    isSameSubject || (old.subject.match(/(?<!")\b[A-Za-z_]\w*/g) ?? []).every((name) => names.has(name));
  return isRelated ? "loosened" : "rewritten";
}

/** Positive if more results get past the new assertion than past the old one of the same relation. */
function slackGained(old: Assertion, next: Assertion): number {
  const [from, to] = [old, next].map(({ expected }) => Number(expected.replace(/[" _]/g, "") || Number.NaN));
  const rise = (to ?? 0) - (from ?? 0) || 0;
  if (old.relation === "near") return (next.tolerance ?? 0) - (old.tolerance ?? 0) || 0;
  if (old.relation === "above") return -rise;
  if (old.relation === "below") return rise;
  if (old.relation === "either") return (next.values.length - old.values.length) * (old.negated ? -1 : 1);
  if (old.relation !== "throws") return 0;
  const isBroad = ({ expected }: Assertion) =>
    Number(/^((Base)?Exception|Error|Throwable|)( \. class)?$/.test(expected));
  return isBroad(next) - isBroad(old) || Number(old.values.length > 0 && next.values.length === 0);
}
