import { hidingPrefix } from "../../sandbox/graded/hide.js";
import { sealingProblem } from "../../sandbox/graded/probe.js";
import { runSandboxed } from "../../sandbox/graded/sandbox.js";
import { type Layer, layers } from "../../sandbox/mounts.js";
import { ProctorError } from "../../util/error.js";
import { packagePath } from "../../util/package.js";
import type { Sandbox } from "../kinds/grader.js";

export interface StageSandbox extends Sandbox {
  /** Whether anything has had to run unsealed. The grade must then say so. */
  ranUnsealed(): boolean;
}

/** Where namespaces are refused, it throws unless `mayRunUnsealed`. */
export function stageSandbox(
  secrets: string[],
  base: Layer[] | undefined,
  mayRunUnsealed: boolean,
): StageSandbox {
  let ranUnsealed = false;
  const hidden = [...secrets, packagePath("scenarios/library")];
  return {
    hidden,
    base,
    ranUnsealed: () => ranUnsealed,
    async run(command, options) {
      const problem = await sealingProblem();
      if (problem && !mayRunUnsealed)
        throw new ProctorError(
          `${problem}. Allow user namespaces, or set PROCTOR_UNSEALED=1 to grade with limits only`,
        );
      const unsealed = problem !== undefined;
      ranUnsealed ||= unsealed;
      const view = { base, hidden: [...hidden, ...(options.hidden ?? [])] };
      const { cwd, readable = [], writable = [] } = options;
      const mounts = [
        ...layers("hide", view.hidden),
        ...layers("write", [cwd, ...writable]),
        ...layers("read", readable),
      ];
      // Fall back on hiding mounts only, which Podman allows although it refuses a new /proc.
      const prefix = (unsealed && hidingPrefix(mounts, cwd, true)) || [];
      return runSandboxed([...prefix, ...command], { ...options, ...view, unsealed });
    },
  };
}
