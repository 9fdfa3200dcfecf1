import { baseName } from "../../catalog/programs/unwrap.js";
import { FINAL, isAbsentFrom, treeAt } from "../../trajectory/files.js";
import { underGlob } from "../../util/globs.js";
import { memoised, once } from "../../util/memo.js";
import { displayPath } from "../../util/paths.js";
import { escapeGlob } from "../match/globs.js";
import { type Action, listOf } from "../schema.js";
import type { Matcher } from "./action.js";
import { type Fact, lacking } from "./facts/fact.js";
import type { Context } from "./watcher.js";

/** The latest `first` step of an order rule, and the `since` step that invalidated it, if any. */
export interface State {
  first?: Fact;
  change?: Fact;
}

export interface Readiness {
  /** Matches whatever may be a `first`. */
  matcher: Matcher;
  prepare(first: Fact): void;
  outdate(change: Fact): void;
  /** Undefined when this `then` needs no `first`. */
  before(fact: Fact): State | undefined;
}

export function wholeRunReadiness(action: Action, context: Context): Readiness {
  let state: State = {};
  return {
    matcher: context.compile(action),
    prepare(first) {
      if (!first.uncertain || !state.first || state.change) state = { first };
    },
    outdate(change) {
      if (!change.uncertain || !state.change) state = { ...state, change };
    },
    before: () => state,
  };
}

interface Step {
  fact: Fact;
  at: number;
}

const PLACEHOLDER = /\{(path|name)\}/g;

/** Each file needs a `first` of its own: on the same file, or on the one that `{path}` or `{name}` gives. */
export function perFileReadiness(action: Action, context: Context): Readiness {
  const { reader, compile } = context;
  const { workspace } = reader.run;
  const templated = JSON.stringify(action).search(PLACEHOLDER) >= 0;
  /** The latest `first` of each path, filed under every word of its name so that a look-up stays short. */
  const firsts = new Map<string, Map<string, Step>>();
  /** The `first` steps that a log shows only as a glob. */
  const byGlob: Step[] = [];
  const coveredBy = memoised(underGlob);
  const changes = new Map<string, Step>();
  const created = new Set<string>();
  const keysOf = (path: string) => (templated ? [...wordsOf(path), ""] : [path]);
  let clock = 0;

  const isAbsent = (path: string, turn: number) =>
    isAbsentFrom(reader, treeAt(reader, Math.max(turn, 0)), path);

  /** A log does not say whether a write makes its file, or replaces one that the log never shows. */
  const mayBeNew = ({ kind, path = "", observed, glob, turn }: Fact) =>
    kind === "write" && !observed && !glob && isAbsent(path, turn - 1);

  /** A file that the agent is making has nothing yet to read or back up. */
  function isNew(fact: Fact): boolean {
    const { kind, path = "", savedFrom, turn } = fact;
    if (kind !== "write") return false;
    const isScratch = mayBeNew(fact) && isAbsent(path, FINAL);
    if (fact.created || isScratch || (savedFrom && isAbsent(path, turn - 1))) created.add(path);
    return created.has(path);
  }

  function candidates(path: string): Step[] {
    const values = { path: escapeGlob(displayPath(workspace, path)), name: escapeGlob(baseName(path)) };
    const own = once(() => compile(fillIn(action, values)));
    const lists = keysOf(path).map((key) => firsts.get(key) ?? new Map<string, Step>());
    const [shortest] = lists.sort((a, b) => a.size - b.size);
    const sure = [...(shortest?.values() ?? [])].filter(({ fact }) => !templated || own().matches(fact));
    const possible = byGlob.findLast(({ fact }) =>
      templated ? own().cannotTell(fact) : coveredBy(fact.path ?? "")(path),
    );
    return possible ? [...sure, possible] : sure;
  }

  return {
    matcher: compile(fillIn(action, { path: "**/?*", name: "?*" })),
    prepare(first) {
      const path = first.path ?? "";
      if (first.glob) return void byGlob.push({ fact: { ...first, uncertain: true }, at: ++clock });
      for (const key of keysOf(path))
        firsts.set(key, (firsts.get(key) ?? new Map()).set(path, { fact: first, at: ++clock }));
    },
    outdate(change) {
      changes.set(change.path ?? "", { fact: change, at: ++clock });
    },
    before(fact) {
      if (fact.directory || isNew(fact)) return undefined;
      const since = changes.get(fact.path ?? "");
      const steps = candidates(fact.path ?? "").sort((a, b) => b.at - a.at);
      const latest = steps.find((step) => !step.fact.uncertain && step.at > (since?.at ?? 0)) ?? steps[0];
      if (!latest && mayBeNew(fact)) {
        created.add(fact.path ?? "");
        return { first: lacking(fact, "absence") };
      }
      return { first: latest?.fact, change: since && since.at > (latest?.at ?? 0) ? since.fact : undefined };
    },
  };
}

const wordsOf = (path: string) => baseName(path).match(/[\p{L}\p{N}]+/gu) ?? [];

export function fillIn(action: Action, values: { path: string; name: string }): Action {
  const filled = { ...action };
  for (const key of ["read", "write", "delete"] as const) {
    const globs = listOf(action[key]).map((glob) =>
      glob.replace(PLACEHOLDER, (_, name: "path" | "name") => values[name]),
    );
    if (globs.length > 0) filled[key] = globs;
  }
  return filled;
}
