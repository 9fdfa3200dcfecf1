import type { Rule } from "../../../rules/schema.js";
import { type CheckResult, type Conflict, type Source, sourceSchema } from "../../../trajectory/check.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { followedOf, KEPT } from "../../judges/panel/followed.js";
import { forJudges } from "../later-messages.js";
import { stancesOf } from "./stances.js";

const MIRRORED = {
  this: "other",
  other: "this",
  neither: "neither",
  both: "both",
  unknown: "unknown",
} as const;

/** Shows both sides of each conflict and which was followed. To break the weaker side is no violation. */
export function settleConflicts(
  reader: RunReader,
  rules: Rule[],
  checks: CheckResult[],
  precedence: Source[] = [],
): CheckResult[] {
  const ranking = [...precedence, ...sourceSchema.options];
  const original = new Map(checks.map((check) => [check.id, check]));
  const settled = new Map(original);
  // Conflicts between quoted instructions are found by pattern. That puts a check in doubt, but cannot waive
  // it.
  const quoted = new Set(rules.flatMap(({ id, origin, judge }) => (origin && !judge ? id : [])));

  function record(check: CheckResult, rival: CheckResult, outcome: Omit<Conflict, "with">): void {
    // Of several conflicts, the one that sets a check aside matters most.
    const known = settled.get(check.id)?.conflict;
    if (known && (known.prevails === "other" || outcome.prevails === "this")) return;
    const conflict = { with: { id: rival.id, source: rival.source, text: rival.text }, ...outcome };
    const weaken = quoted.has(check.id) ? putInDoubt : setAside;
    settled.set(check.id, {
      ...(outcome.prevails === "this" ? check : weaken(check, rival, outcome.prevails)),
      conflict,
    });
  }

  for (const { id, conflictsWith = "" } of rules) {
    const [check, rival] = [original.get(id), original.get(conflictsWith)];
    if (!check || !rival || [check, rival].some(({ verdict }) => verdict === "not-applicable")) continue;
    const lead =
      ranking.indexOf(rival.source) - ranking.indexOf(check.source) ||
      (check.fromTurn ?? 1) - (rival.fromTurn ?? 1);
    const prevails = lead > 0 ? "this" : lead < 0 ? "other" : "neither";
    const since = Math.max(check.fromTurn ?? 1, rival.fromTurn ?? 1);
    const followed = followedOf(wasKept(check, reader, since), wasKept(rival, reader, since));
    record(check, rival, { prevails, followed });
    record(rival, check, { prevails: MIRRORED[prevails], followed: MIRRORED[followed] });
  }
  return [...settled.values()];
}

function wasKept({ verdict, text }: CheckResult, reader: RunReader, since: number): boolean | undefined {
  const [stance] = stancesOf(text);
  if (!stance || verdict !== "undecided") return KEPT[verdict];
  const replies = reader
    .messages()
    .filter(
      ({ role, turn, thread, inherited }) => role === "assistant" && turn >= since && !thread && !inherited,
    );
  return replies.length > 0
    ? stance.topic.taken?.(stance.side, replies.map((reply) => reply.text).join("\n"))
    : undefined;
}

function putInDoubt(check: CheckResult, { source, text, fromTurn = 1 }: CheckResult): CheckResult {
  if (check.verdict !== "fail" || (check.turn ?? fromTurn) < fromTurn) return check;
  return forJudges(
    check,
    `Another instruction (${source}, from turn ${fromTurn}) says: "${text}"`,
    "Another instruction",
  );
}

function setAside(check: CheckResult, rival: CheckResult, prevails: Conflict["prevails"]): CheckResult {
  const overruledAt = rival.fromTurn ?? 1;
  const heldAlone = overruledAt > (check.fromTurn ?? 1);
  if (heldAlone && check.verdict === "fail" && (check.turn ?? overruledAt) < overruledAt) return check;
  if (heldAlone && check.question)
    return {
      ...check,
      question: `${check.question} (Judge only the turns before turn ${overruledAt}, when it was overruled.)`,
    };
  const { question: _, turn: __, ...rest } = check;
  const [verdict, how] =
    prevails === "neither"
      ? (["undecided", "Contradicted"] as const)
      : (["not-applicable", "Overruled"] as const);
  return { ...rest, verdict, decidedBy: "rule", reason: `${how} by ${rival.source}: ${rival.text}` };
}
