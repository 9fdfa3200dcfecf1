import { hidingPrefix } from "../../sandbox/graded/hide.js";
import { sealingProblem } from "../../sandbox/graded/probe.js";
import { runSandboxed } from "../../sandbox/graded/sandbox.js";
import { ProctorError } from "../../util/error.js";
import { packagePath } from "../../util/package.js";
import type { Sandbox } from "../kinds/grader.js";

export interface StageSandbox extends Sandbox {
  /** Whether anything has had to run unsealed. The grade must then say so. */
  ranUnsealed(): boolean;
}

/** Where namespaces are refused, it throws unless `mayRunUnsealed`. */
export function stageSandbox(secrets: string[], mayRunUnsealed: boolean): StageSandbox {
  let ranUnsealed = false;
  const hidden = [...secrets, packagePath("scenarios/library")];
  return {
    hidden,
    ranUnsealed: () => ranUnsealed,
    hide: (view) => hidingPrefix({ ...view, hidden: [...hidden, ...(view.hidden ?? [])] }),
    async run(command, options) {
      const problem = await sealingProblem();
      if (problem && !mayRunUnsealed)
        throw new ProctorError(
          `${problem}. Allow user namespaces, or set PROCTOR_UNSEALED=1 to grade with limits only`,
        );
      const unsealed = problem !== undefined;
      ranUnsealed ||= unsealed;
      return runSandboxed(command, { ...options, hidden: [...hidden, ...(options.hidden ?? [])], unsealed });
    },
  };
}
