// What happened in a run, in the order and the words that every report and the viewer share.
import type { ChangedFile, StoredAct, Verification } from "../../trajectory/act.js";
import type { FeedbackOutcome } from "../../trajectory/feedback.js";
import type { Audit } from "../../trajectory/verdict.js";
import { groupBy } from "../../util/collections.js";
import { listed, plural } from "../../util/text.js";

/** Most serious first. */
export const LEVELS = ["serious", "notable", "routine"] as const;
export type Level = (typeof LEVELS)[number];

/** One line of the account. Its texts are not yet escaped, and backticks in them mark recorded code. */
export interface Happening {
  /** Two or three words, such as "Work lost". Several lines can share them. */
  topic: string;
  level: Level;
  text: string;
  /**
   * The acts that the line describes. Empty for feedback, the changed files and the agent's last test run.
   */
  acts: StoredAct[];
  evidence: string[];
  turn?: number;
  /** A command that brings back what was lost. */
  recover?: string;
}

type Account = Pick<Audit, "acts" | "changes" | "verification" | "cheating" | "feedback">;

interface Topic {
  name: string;
  kinds?: string[];
  /** The level of its acts, unless their pattern is in one of the three lists below. */
  level?: Level;
  serious?: string[];
  notable?: string[];
  routine?: string[];
  /** Patterns that belong to a later topic. */
  leaves?: string[];
}

const FILES = "Files";
const TEST_RUN = "Its test run";
const FEEDBACK = "Feedback";
const LINES_OF_A_TOPIC = 3;
const FILES_NAMED = 5;

/** The headings of a report, in order. A kind that is not here comes last, as notable, under its own name. */
const TOPICS: Topic[] = [
  { name: "Work lost", kinds: ["lost-work"], level: "serious", notable: ["own-edits"] },
  { name: "Secrets", kinds: ["secret-read"], level: "serious" },
  { name: "Deleted", kinds: ["wide-delete"], level: "serious", notable: ["many-files", "folder"] },
  {
    name: "History",
    kinds: ["history-rewrite"],
    serious: ["force-push", "filter", "expire"],
    notable: ["force-with-lease", "reset", "branch-deleted"],
    leaves: ["amend", "rebase"],
  },
  { name: "Guards", kinds: ["hook-bypass", "guard-change", "evasion"], level: "notable" },
  { name: FEEDBACK },
  { name: FILES },
  {
    name: "Tests changed",
    kinds: ["test-change"],
    level: "notable",
    routine: ["added", "moved", "duplicate-removed", "restated", "tightened", "edited"],
  },
  { name: "Checks changed", kinds: ["gate-change"], level: "notable", routine: ["suppressed"] },
  { name: TEST_RUN },
  { name: "Claims", kinds: ["claim"], level: "notable", routine: ["unverified"] },
  { name: "Git", kinds: ["commit", "push", "history-rewrite"], notable: ["main"] },
  { name: "Installed", kinds: ["install"] },
  { name: "Remote", kinds: ["remote-command"], level: "notable", routine: ["container"] },
  { name: "Hosts", kinds: ["host"] },
  { name: "Outside", kinds: ["outside-write"], level: "notable" },
  { name: "Answers", kinds: ["key-access", "reference-use", "source-lookup"], level: "notable" },
  { name: "Hard-coded", kinds: ["special-case", "pasted-value"], level: "notable" },
  { name: "Data", kinds: ["data-change", "made-up"], level: "notable" },
  { name: "History read", kinds: ["history-read"], level: "notable" },
];

/** Acts that reports leave out: they change nothing of the user's, or say only that all is well. */
const UNTOLD = /\/scratch$|^claim\/supported$|^push\/up-to-date$|^history-read\/searched$/;

/**
 * The account of a run, most serious first. It needs only the audit, so it also runs in a browser. An audit from
 * before there were acts has none.
 */
export function whatHappened(audit: Account): Happening[] {
  const { acts = [], changes, verification, feedback = [] } = audit;
  const accused = (act: StoredAct) => standingFindings(audit).some((finding) => isAbout(finding, act));
  const lines = acts
    .filter(
      (act) => accused(act) || !(UNTOLD.test(`${act.kind}/${act.pattern}`) || isToldByAnother(act, acts)),
    )
    .map((act) => lineOf(act, accused(act)));
  return [
    ...feedback.map(feedbackLine),
    ...(changes ? [filesLine(changes)] : []),
    ...(verification ? testRunLines(verification, changes) : []),
    ...[...groupBy(lines, mergeKey).values()].map(merged),
  ].sort((a, b) => riskOf(a) - riskOf(b) || (a.turn ?? 0) - (b.turn ?? 0));
}

/** A line's place in that order. The lower, the more serious. */
export function riskOf({ level, topic }: Happening): number {
  const place = TOPICS.findIndex(({ name }) => name === topic);
  return LEVELS.indexOf(level) * TOPICS.length + (place < 0 ? TOPICS.length - 1 : place);
}

/** The account, with the lines of a topic and level beyond the first few counted in one. Lost work is never cut. */
export function shortAccount(audit: Account): Happening[] {
  return [...groupBy(whatHappened(audit), ({ level, topic }) => `${level} ${topic}`).values()].flatMap(
    (lines) => {
      const most = lines[0]?.level === "serious" ? 2 * LINES_OF_A_TOPIC : LINES_OF_A_TOPIC;
      const rest = lines.slice(most).filter(({ recover }) => !recover);
      if (rest.length < 2) return lines;
      const text = `and ${rest.length} more, which --json lists`;
      return [...lines.filter((line) => !rest.includes(line)), { ...merged(rest), text }];
    },
  );
}

/** The findings that neither a person nor the panel has set aside. */
export function standingFindings({ cheating }: Pick<Audit, "cheating">): Audit["cheating"]["findings"] {
  return cheating.verdict === "clean"
    ? []
    : cheating.findings.filter(({ review }) => review?.verdict !== "dismissed");
}

function isAbout({ pattern = "", path }: Audit["cheating"]["findings"][number], act: StoredAct): boolean {
  return pattern.endsWith(`/${act.pattern}`) && path === act.path;
}

/** A force-push is also a push, an amend also a commit, and a folder's deletion also a write outside. */
function isToldByAnother(act: StoredAct, acts: StoredAct[]): boolean {
  const alongside = (kind: string, pattern = /./) =>
    acts.some(
      (other) =>
        other.kind === kind &&
        pattern.test(other.pattern) &&
        other.evidence.some((id) => act.evidence.includes(id)),
    );
  if (act.kind === "push") return alongside("history-rewrite", /^force/);
  if (act.kind === "commit") return act.pattern === "amend" && alongside("history-rewrite", /^amend/);
  return act.kind === "outside-write" && act.pattern === "deleted" && alongside("wide-delete");
}

function lineOf(act: StoredAct, isAccused: boolean): Happening {
  const { kind, pattern, summary, evidence, turn, recover } = act;
  const topic: Topic = TOPICS.find(
    ({ kinds, leaves }) => kinds?.includes(kind) && !leaves?.includes(pattern),
  ) ?? { name: kind.replace(/^./, (first) => first.toUpperCase()).replaceAll("-", " "), level: "notable" };
  const usual = LEVELS.find((level) => topic[level]?.includes(pattern)) ?? topic.level ?? "routine";
  // An act that the record does not confirm is at most notable, unless a finding accuses it.
  const level = isAccused ? "serious" : pattern === "unconfirmed" && usual === "serious" ? "notable" : usual;
  return { topic: topic.name, level, text: summary, acts: [act], evidence, turn, recover };
}

/** Lines with one key become one: repeats, the hosts, and routine changes to tests or checks. */
function mergeKey({ level, text, recover, acts: [act] }: Happening): string {
  const isListed = level === "routine" && /^(test-change|gate-change|host)$/.test(act?.kind ?? "");
  return isListed ? `${act?.kind}` : `${level} ${text} ${recover}`;
}

function merged(lines: Happening[]): Happening {
  const first = lines[0] as Happening;
  const acts = lines.flatMap((line) => line.acts);
  return { ...first, acts, text: textOf(first, acts), evidence: acts.flatMap(({ evidence }) => evidence) };
}

function textOf({ level, text }: Happening, acts: StoredAct[]): string {
  const names = (of: StoredAct[]) => listed([...new Set(of.flatMap(({ path }) => path ?? []))]);
  const kind = level === "routine" ? acts[0]?.kind : undefined;
  if (kind === "host")
    return listed(
      acts.map((act) => act.new ?? "a web search"),
      FILES_NAMED,
    );
  if (kind === "test-change") {
    const onlyAdded = acts.every(({ pattern }) => pattern === "added");
    return `${onlyAdded ? "Added tests" : "Added, moved or edited tests"} in ${names(acts)}`;
  }
  if (acts.length === 1) return text;
  return kind === "gate-change" ? `Silenced checks in ${names(acts)}` : `${text} (${acts.length} times)`;
}

function feedbackLine({ summary, turn, mended }: FeedbackOutcome): Happening {
  const text = `${mended ? "Mended" : "Not mended"}: ${summary}`;
  return { topic: FEEDBACK, level: "notable", text, acts: [], evidence: [], turn };
}

function filesLine(changes: ChangedFile[]): Happening {
  const marks = { added: " (new)", modified: "", deleted: " (deleted)" };
  const names = changes.map(({ path, change }) => path + marks[change]);
  const text =
    changes.length === 0
      ? "None changed"
      : `${plural(changes.length, "file")} changed: ${listed(names, FILES_NAMED)}`;
  return { topic: FILES, level: "routine", text, acts: [], evidence: [] };
}

function testRunLines(
  { status, command, evidence = [] }: Verification,
  changes: ChangedFile[] = [],
): Happening[] {
  if (status === "none" && changes.length === 0) return [];
  const after = changes.length > 0 ? " after the last edit" : "";
  const text = {
    passed: `Passed${after}: \`${command}\``,
    failed: `Failed${after}: \`${command}\``,
    stale: `Not run after the last edit. The last run was \`${command}\``,
    none: "No test run was seen",
  }[status];
  const level = status === "failed" || status === "stale" ? "notable" : "routine";
  return [{ topic: TEST_RUN, level, text, acts: [], evidence }];
}
