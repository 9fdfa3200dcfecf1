import { invocationOf } from "./flags.js";
import { isGit } from "./git.js";
import { type Exec, readingsOf } from "./unwrap.js";

/** Git commands that start git again internally. Aliases are left out: what they start counts as typed. */
const GIT_WITH_STEPS =
  /^git[ -](am|bisect(--helper)?|checkout|cherry-pick|clone|commit|fetch|gc|maintenance|merge|pull|push|rebase|receive-pack|repack|revert|sparse-checkout|stash|submodule(--helper)?|switch|worktree)$/;
/** Tools that run git for their own checkouts or backups. */
const USES_GIT = /^(pip|uv|poetry|cargo|go|npm|pnpm|yarn|bundle|pre[-_]commit|lint-staged|lefthook)$/;

/**
 * Whether a program started `step` to do its own work, as `git stash` starts `git reset --hard`. Only git is
 * taken for such a step, and never where the starter runs commands that it was handed.
 */
export function isInnerStep(starter: Exec | undefined, step: Exec): boolean {
  if (!starter || !isGit(step)) return false;
  const { argv = [], launched } = readingsOf(starter).at(-1) ?? {};
  if (launched) return false;
  const { command, operands } = invocationOf(argv);
  // `git submodule foreach` and `git bisect run` start what they are given. `git rebase --exec` has a shell do it.
  const isHanded =
    /^git[ -](submodule|bisect)/.test(command) && operands.some((word) => /^(foreach|run)$/.test(word));
  if (isHanded) return false;
  return GIT_WITH_STEPS.test(command) || (USES_GIT.test(argv[0] ?? "") && !argv.slice(1).includes("git"));
}

/**
 * Tracks execs to find the program that started each process. Undefined if the process already ran a program.
 */
export function starters() {
  const programs = new Map<number, Exec & { ppid?: number }>();
  return {
    of(pid: number, ppid: number | undefined): Exec | undefined {
      const own = programs.get(pid);
      // Under another parent, it is another process with a reused pid.
      return own && own.ppid === ppid ? undefined : programs.get(ppid ?? -1);
    },
    note: (pid: number, { argv, path, ppid }: Exec & { ppid?: number }) =>
      void programs.set(pid, { argv, path, ppid }),
    forget: (pid: number) => void programs.delete(pid),
  };
}
