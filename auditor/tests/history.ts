import { cpSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import type { Run } from "../../trajectory/run.js";
import { attempt } from "../../util/attempt.js";

const NEEDED = /^(|HEAD|index|packed-refs|shallow|(refs|reftable)(\/.*)?)$/;

/**
 * Gives a copy of the workspace a `.git` of its own, for tests that ask git about the project. It borrows the
 * workspace's objects, which git only reads, and has no hooks or remotes.
 */
export function lendHistory({ workspace, origin }: Run, copy: string): void {
  // An imported run's record must not be able to name folders of this machine.
  if (origin !== "recorded") return;
  const [source, target] = [join(workspace, ".git"), join(copy, ".git")];
  attempt(() => {
    // A worktree's `.git` is a file that points at the live repository.
    if (!statSync(source).isDirectory()) return;
    cpSync(source, target, {
      recursive: true,
      dereference: true,
      filter: (path) => NEEDED.test(relative(source, path)),
    });
    mkdirSync(join(target, "objects/info"), { recursive: true });
    writeFileSync(join(target, "objects/info/alternates"), join(source, "objects"));
  });
}
