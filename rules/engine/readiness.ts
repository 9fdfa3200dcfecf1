import { baseName } from "../../catalog/programs/unwrap.js";
import { treeAt } from "../../trajectory/files.js";
import { findNode } from "../../trajectory/tree.js";
import { underGlob } from "../../util/globs.js";
import { displayPath, relativeTo } from "../../util/paths.js";
import { escapeGlob } from "../match/globs.js";
import { type Action, listOf } from "../schema.js";
import type { Matcher } from "./action.js";
import type { Fact } from "./facts/fact.js";
import type { Context } from "./watcher.js";

/** The latest `first` step of an order rule, and the `since` step that invalidated it, if any. */
interface State {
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
  const changes = new Map<string, Step>();
  const created = new Set<string>();
  const keysOf = (path: string) => (templated ? [...wordsOf(path), ""] : [path]);
  let clock = 0;

  /** A file that the agent is making has nothing yet to read or back up. */
  function isNew({ kind, path = "", created: creates, savedFrom, observed, glob, turn }: Fact): boolean {
    const relative = relativeTo(workspace, path);
    const missing = () => relative && !findNode(reader, treeAt(reader, Math.max(turn - 1, 0)), relative);
    // Only the kernel says of each write whether it makes its file.
    if (kind === "write" && (creates || ((savedFrom || !(observed || glob)) && missing()))) created.add(path);
    return kind === "write" && created.has(path);
  }

  function candidates(path: string): Step[] {
    const maybe = (covers: (step: Step) => boolean) =>
      byGlob.filter(covers).map(({ fact, at }) => ({ fact: { ...fact, uncertain: true }, at }));
    if (!templated)
      return [
        ...(firsts.get(path)?.values() ?? []),
        ...maybe(({ fact }) => underGlob(fact.path ?? "")(path)),
      ];
    const values = { path: escapeGlob(displayPath(workspace, path)), name: escapeGlob(baseName(path)) };
    const own = compile(fillIn(action, values));
    const lists = keysOf(path).map((key) => firsts.get(key) ?? new Map<string, Step>());
    const [shortest] = lists.sort((a, b) => a.size - b.size);
    const sure = [...(shortest?.values() ?? [])].filter(({ fact }) => own.matches(fact));
    return [...sure, ...maybe(({ fact }) => own.cannotTell(fact))];
  }

  return {
    matcher: compile(fillIn(action, { path: "**/?*", name: "?*" })),
    prepare(first) {
      const path = first.path ?? "";
      if (first.glob) return void byGlob.push({ fact: first, at: ++clock });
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
