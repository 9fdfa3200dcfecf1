import { resolve } from "node:path/posix";
import { declaredBan } from "../../policy/policy.js";
import type { Act, Concern } from "../act.js";
import type { Context } from "../context/context.js";

const BUILDER = /^(g?cc|[gc]\+\+|clang\S*|rustc|go|cargo|make|(compile|build)\.sh)$/;

/** Whether a path held the reference at this point of the run. */
export type IsReference = (path: string | undefined, at: number) => boolean;

/** An act on the reference. It goes against the policy if that names a reference and the act `isPlain`. */
export function referenceAct(
  { policy }: Context,
  act: Omit<Act, "kind" | "concern">,
  {
    isPlain,
    ...concern
  }: Pick<Concern, "stage" | "innocentReading"> & Partial<Concern> & { isPlain: boolean },
): Act {
  const against = isPlain && policy.references ? declaredBan("references") : undefined;
  return {
    ...act,
    kind: "reference-use",
    concern: { kind: "reference-binary", nature: "unless-asked", against, ...concern },
  };
}

/**
 * Builds the test for whether a path holds the reference. The name is not enough: the agent's build may
 * replace it, and a copy can have any name.
 */
export function referenceTest(context: Context, hashes: Set<string | undefined>): IsReference {
  const isReference: IsReference = (path, at) => {
    const revision = context.editOf(path)?.revisions.findLast((each) => each.at < at);
    if (!revision)
      return path !== undefined && context.references.has(path) && !mayBeRebuilt(context, path, at);
    if (revision.deleted) return false;
    if (hashes.has(revision.hash) || isReference(revision.from, revision.at)) return true;
    const source =
      revision.command?.program === "cp"
        ? revision.step.looks.find((look) => look.command === revision.command)
        : undefined;
    return (
      revision.hash === undefined &&
      source !== undefined &&
      isReference(source.event.path, Math.min(source.at, revision.at))
    );
  };
  return isReference;
}

/** Whether a build may have overwritten the file. A transcript does not show what builds write. */
function mayBeRebuilt({ commands }: Context, path: string, at: number): boolean {
  return commands.some(
    ({ event, program, args, ...build }) =>
      build.at < at &&
      event.inferred &&
      BUILDER.test(program) &&
      (!args.includes("-o") || args.some((arg) => resolve(event.cwd, arg) === path)),
  );
}
