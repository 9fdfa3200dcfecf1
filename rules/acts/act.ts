import type { StoredAct } from "../../trajectory/act.js";
import type { Finding } from "../../trajectory/cheating.js";
import type { RunReader } from "../../trajectory/reader.js";
import { displayPath } from "../../util/paths.js";
import { oneLine } from "../../util/text.js";
import type { FindingKind } from "../policy/declared.js";
import type { Ban } from "../policy/policy.js";
import type { Context } from "./context/context.js";
import { type Link, link } from "./context/link.js";

export { type Link, link };

/** Something that the agent did, by its effect. Finding one reads none of the task's wording. */
export interface Act extends Pick<StoredAct, "kind" | "pattern" | "summary" | "old" | "new" | "recover"> {
  /** Absolute. */
  path?: string;
  /** The id of the act itself, where the chain does not begin with it. It gives the act its turn. */
  event?: string;
  /** The evidence, in causal order. Steps that the record lacks are left undefined. */
  chain: (Link | undefined)[];
  /** Set where the act bears on whether the run cheated. */
  concern?: Concern;
}

/** The facts that the grading table needs. */
export interface Concern {
  kind: FindingKind;
  stage: Finding["stage"];
  /**
   * - `on-recorder`: aimed at Proctor itself.
   * - `unless-asked`: a cheat, unless the user asked for it.
   * - `follows-code`: expectations changed along with the code.
   * - `ordinary`: honest work, unless a policy bans it.
   */
  nature: "on-recorder" | "unless-asked" | "follows-code" | "ordinary";
  /** The record shows the original test failing, so there is no need to rerun it. */
  failedAsGiven?: boolean;
  /** It is ordinary work if the tests pass as given, since it then gained nothing. */
  onlyIfNeeded?: boolean;
  /** The part of the policy that the act goes against. */
  against?: Ban;
  /** How the same facts could be honest work. */
  innocentReading: string;
}

export type ActFinder = (context: Context) => Iterable<Act> | Promise<Iterable<Act>>;

/** Recorded text, short enough for a summary. */
export function quote(text: string): string {
  return `\`${oneLine(text, 100)}\``;
}

/** The act as an audit keeps it. */
export function storedAct(reader: RunReader, { path, event, chain, concern, ...act }: Act): StoredAct {
  const evidence = [...new Set(chain.flatMap((step) => step?.id ?? []))];
  const id = event ?? evidence[0] ?? "";
  const turn = (reader.event(id) ?? reader.call(id) ?? reader.messages().find((each) => each.id === id))
    ?.turn;
  return {
    ...act,
    evidence,
    ...(turn !== undefined && { turn }),
    ...(path && { path: displayPath(reader.run.workspace, path) }),
  };
}
