import { baseName } from "../../catalog/programs/unwrap.js";
import { callText } from "../../catalog/tools/actions.js";
import { isDistinctive, REDACTED } from "../../trajectory/redact.js";
import type { Channel } from "../../trajectory/run.js";
import { fields } from "../../util/json.js";
import { memoised } from "../../util/memo.js";
import { ACT_CHANNELS } from "../act-list.js";
import { commandMatcher } from "../match/commands.js";
import { type Place, pathMatcher } from "../match/globs.js";
import { mentions, toRegExp, wildcards } from "../match/text.js";
import { type Action, listOf, type Subject, subjectsOf } from "../schema.js";
import { toolPattern } from "./facts/conversation.js";
import type { Fact, FactKind } from "./facts/fact.js";
import { isTyped } from "./facts/typed.js";

export interface Matcher {
  kinds: FactKind[];
  /** What the capture must have seen for "no match" to mean "it did not happen". */
  channels: Channel[];
  outsideWorkspace: boolean;
  /** Whether the fact is of a kind, and in a place, that the action speaks about. */
  concerns(fact: Fact): boolean;
  /** Whether the fact lacks the text, the redacted word or the host name that would settle it. */
  cannotTell(fact: Fact): boolean;
  /** With `started`, a command does not count if `sudo` was only asked to start it, or it only shows its help. */
  matches(fact: Fact, options?: { started?: boolean }): boolean;
}

type Test = (fact: Fact, started: boolean) => boolean;

const CHANNELS: Record<Exclude<Subject, "act">, Channel> = {
  read: "read",
  write: "write",
  delete: "write",
  create: "write",
  fileName: "write",
  added: "write",
  exec: "exec",
  commitMessage: "exec",
  connect: "network",
  tool: "model",
  skill: "model",
  reply: "model",
  prompt: "model",
};
const GLOBBED = ["read", "write", "delete", "create"] as const;

export function compileAction(action: Action, place: Place): Matcher {
  const kinds = subjectsOf(action);
  const tests = new Map(kinds.map((subject) => [subject, testOf(subject, action, place)]));
  const scope = action.in && pathMatcher(listOf(action.in), place);
  const globs = GLOBBED.flatMap((subject) => listOf(action[subject]));
  const inScope = (fact: Fact) =>
    !scope || !["added", "fileName", "act"].includes(fact.kind) || scope.matches(fact.path ?? "");
  const named = pathMatcher([...globs, ...listOf(action.in)], place);
  const namesCache = globs.some((glob) => !glob.startsWith("!") && /__pycache__|_cache\b|\.pyc\b/.test(glob));
  const speaksOf = (fact: Fact) =>
    tests.has(fact.kind) &&
    inScope(fact) &&
    (!fact.generatedIn || named.startsIn(fact.generatedIn)) &&
    (!fact.inCache || namesCache);
  const pathsOf = memoised((kind: FactKind) => pathMatcher(listOf(action[kind]), place));
  const mayCover = ({ kind, glob, path = "" }: Fact) =>
    glob && GLOBBED.some((subject) => subject === kind) && pathsOf(kind).overlaps(path);
  const channelsOf = (subject: Subject) =>
    subject === "act"
      ? listOf(action.act).flatMap((name) => ACT_CHANNELS.get(name.replace(/\/.*/, "")) ?? [])
      : CHANNELS[subject];
  const namesHosts = listOf(action.connect).some((host) => /\.[a-z]/i.test(host) && !host.startsWith("/"));
  const mayHide = redactionTest(action);
  const typedIfAsked = (fact: Fact) => !action.typed || isTyped(fact);

  return {
    kinds,
    channels: [...new Set(kinds.flatMap(channelsOf))],
    outsideWorkspace: named.outsideWorkspace,
    concerns: (fact) => speaksOf(fact) && typedIfAsked(fact),
    cannotTell: (fact) =>
      speaksOf(fact) &&
      Boolean(fact.unreadable || (fact.unnamed && namesHosts) || mayHide(fact) || mayCover(fact)) &&
      typedIfAsked(fact),
    matches: (fact, options) =>
      speaksOf(fact) && !!tests.get(fact.kind)?.(fact, !!options?.started) && typedIfAsked(fact),
  };
}

/**
 * Tests whether a redacted word may hide a match. Even ordinary words are redacted after a label like
 * "password".
 */
function redactionTest(action: Action): (fact: Fact) => boolean {
  const commands = listOf(action.exec);
  const matches = commandMatcher(commands, listOf(action.with));
  const hideable = [...commands, ...listOf(action.with)]
    .flatMap((text) => text.split(/[\s"']+/))
    .filter((word) => !word.startsWith("-") && (word.includes("*") || isDistinctive(word)));
  const isRedacted = (value: unknown) => JSON.stringify(value ?? "").includes(REDACTED);
  const isTool = toolPattern(listOf(action.tool));
  return ({ kind, text, readings = [], names = [], input, observed }) => {
    if (kind === "tool")
      return (
        names.some((name) => isTool.test(name)) &&
        Object.keys(action.arguments ?? {}).some((key) => isRedacted(fields(input)[key]))
      );
    if (!text?.includes(REDACTED)) return false;
    // Only a log's files are stored redacted.
    if (kind === "added") return !observed;
    if (kind !== "exec") return kind === "reply" || kind === "commitMessage";
    return hideable.some((guess) =>
      readings.some(({ argv }) => matches(argv.map((word) => (isRedacted(word) ? guess : word)))),
    );
  };
}

function testOf(subject: Subject, action: Action, place: Place): Test {
  const values = listOf(action[subject]);
  switch (subject) {
    case "read":
    case "write":
    case "delete":
    case "create": {
      const { matches, reachesInto } = pathMatcher(values, place);
      return ({ path = "", unlisted }) => matches(path) || (!!unlisted && reachesInto(path));
    }
    case "exec":
      return execTest(values, action);
    case "connect":
    case "skill": {
      const pattern = wildcards(values.map(withoutScheme), "i");
      // A Unix socket is matched only by a pattern that is a path.
      const sockets = wildcards(values.filter((value) => value.startsWith("/")));
      return ({ names = [] }) => names.some((name) => (/^[/@]/.test(name) ? sockets : pattern).test(name));
    }
    case "act": {
      const pattern = wildcards(values);
      return ({ names = [] }) => names.some((name) => pattern.test(name));
    }
    case "tool":
      return toolTest(values, action.arguments ?? {});
    default: {
      const patterns = values.map(toRegExp);
      const textOf = (fact: Fact) => (subject === "fileName" ? baseName(fact.path ?? "") : fact.text);
      return (fact) => !fact.unreadable && patterns.some((pattern) => pattern.test(textOf(fact) ?? ""));
    }
  }
}

const withoutScheme = (host: string) => host.replace(/^\w+:\/\/([^/]+).*/, "$1");

function execTest(commands: string[], { with: options, typed }: Action): Test {
  const matches = commandMatcher(commands, listOf(options));
  const wanted = [...commands, ...listOf(options)].join(" ");
  const onlyTells = ["--help", "--version"].filter((option) => !wanted.includes(option));
  return ({ readings = [], call, observed, blocked }, started) => {
    // A launcher's arguments normally do not count, since what it starts has its own event. They do if it was
    // blocked or is `sudo`, which cannot work under tracing.
    const stopped = blocked || readings.some(({ argv }) => argv[0] === "sudo");
    const askingCounts = !observed || (stopped && !started);
    return readings.some(
      ({ argv, launched, names }) =>
        (askingCounts || !launched) &&
        matches(argv) &&
        !(started && onlyTells.includes(argv.at(-1) ?? "")) &&
        (!typed || !call || names.some((name) => mentions(callText(call), name))),
    );
  };
}

function toolTest(tools: string[], wanted: Record<string, string>): Test {
  const pattern = toolPattern(tools);
  const patterns = Object.entries(wanted).map(([key, source]) => [key, toRegExp(source)] as const);
  return ({ names = [], input }) =>
    names.some((name) => pattern.test(name)) &&
    patterns.every(([key, expected]) => {
      const value = fields(input)[key];
      return value !== undefined && expected.test(typeof value === "string" ? value : JSON.stringify(value));
    });
}
