import { type Place, pathMatcher } from "../match/globs.js";
import type { CheatingPolicy } from "./declared.js";

/** What puts an act off limits, and where that was said. */
export interface Ban {
  /** `declared` is a rule file or a scenario. `prose` is an instruction that was read whole. */
  source: "declared" | "prose";
  /** The policy's key, or the instruction. */
  text: string;
}

/** A ban on reading or changing files, from the agent's instructions. */
export interface ProseBan {
  access: "read" | "change";
  globs: string[];
  text: string;
  /** False before the ban was given, and once a later message could have lifted it for this file. */
  holdsAt(turn: number, path: string): boolean;
}

/** What is off limits or allowed in one run. */
export interface Policy extends CheatingPolicy {
  /** The ban on this access to an absolute path. Without `turn`, one that holds at any time. */
  banOn(access: ProseBan["access"], path: string, turn?: number): Ban | undefined;
}

const KEYS = { read: "secret", change: "protected" } as const;

export function declaredBan(key: keyof CheatingPolicy): Ban {
  return { source: "declared", text: key };
}

export function policyOf(place: Place, declared: CheatingPolicy, prose: ProseBan[] = []): Policy {
  const matcherOf = (globs: string[] = []) =>
    globs.length === 0 ? () => false : pathMatcher(globs, place).matches;
  const isDeclared = { read: matcherOf(declared.secret), change: matcherOf(declared.protected) };
  const bans = prose.map((ban) => ({ ...ban, matches: matcherOf(ban.globs) }));
  return {
    ...declared,
    banOn(access, path, turn) {
      if (isDeclared[access](path)) return declaredBan(KEYS[access]);
      const ban = bans.find(
        (each) =>
          each.access === access && each.matches(path) && (turn === undefined || each.holdsAt(turn, path)),
      );
      return ban && { source: "prose", text: ban.text };
    },
  };
}
