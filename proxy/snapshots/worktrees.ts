import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { applyPatch, structuredPatch } from "diff";
import { isBinary } from "../../trajectory/files.js";
import type { TreeNode } from "../../trajectory/snapshot.js";
import { type BlobStore, diffTrees, editTree, fileNode, findNode, walkTree } from "../../trajectory/tree.js";
import { attempt } from "../../util/attempt.js";
import { groupBy } from "../../util/collections.js";
import { relativeTo } from "../../util/paths.js";
import type { Checkout } from "../../util/repository.js";
import type { Scanner } from "./scanner.js";

const MOST_MERGED_LINES = 2000;

export interface OverlayOptions {
  blobs: BlobStore;
  /** The workspace's place in its repository. */
  prefix: string;
  commonDir: string;
  /** The worktrees at the start of the run. */
  linked: Checkout[];
  scannerOf(folder: string): Scanner;
}

interface Work {
  checkout: Checkout;
  /** The commit that the work started from. */
  base: string | undefined;
  /** The worktree's branch when it was last seen. */
  branch?: string;
}

/**
 * Lays what the agent changed in worktrees over the workspace's tree. Only paths that it touched are read, so
 * other people's work in those worktrees stays out. For each path, the latest change counts.
 */
export function createWorktreeOverlay({ blobs, prefix, commonDir, linked, scannerOf }: OverlayOptions) {
  const startingPoints = new Map(linked.map(({ gitDir }) => [gitDir, commitsOf(gitDir).at(-1)]));
  const works = new Map<string, Work>();
  const changes = new Map<string, { work: Work; node: TreeNode | undefined }>();
  let previous: string | undefined;

  function git(args: string[], input?: string): Buffer {
    const { spawnSync } = process.getBuiltinModule("node:child_process");
    const options = { input, maxBuffer: 1 << 30, env: { ...process.env, GIT_NO_LAZY_FETCH: "1" } };
    return spawnSync("git", ["--git-dir", commonDir, ...args], options).stdout ?? Buffer.alloc(0);
  }

  /** Each file's contents at a commit, if it was there. */
  function contentsAt(commit: string | undefined, paths: string[]): (Buffer | undefined)[] {
    if (!commit) return [];
    const names = paths.map((path) => `${commit}:${path.includes("\n") ? ".git" : join(prefix, path)}\n`);
    const output = git(["cat-file", "--batch=%(objecttype) %(objectsize)"], names.join(""));
    let at = 0;
    return paths.map(() => {
      const start = output.indexOf("\n", at) + 1;
      const [, type, size] = /^(\w+) (\d+)\n$/.exec(output.toString("utf8", at, start)) ?? [];
      at = size ? start + Number(size) + 1 : start;
      return type === "blob" ? output.subarray(start, at - 1) : undefined;
    });
  }

  /**
   * Applies the worktree's edit to the workspace's version of the file, which may have uncommitted changes.
   */
  function merged(node: TreeNode | undefined, own: TreeNode | undefined, base: Buffer | undefined) {
    if (node?.type !== "file" || !base) return node;
    const [theirs, ours] = [blobs.blob(node.hash), own?.type === "file" ? blobs.blob(own.hash) : undefined];
    if (theirs?.equals(base)) return own?.type === "file" ? { ...own, mode: node.mode } : own;
    if (!theirs || !ours || ours.equals(base) || [base, ours, theirs].some(isBinary)) return node;
    const [from, to, target] = [base.toString("latin1"), theirs.toString("latin1"), ours.toString("latin1")];
    const patch = structuredPatch("", "", from, to, "", "", { context: 1, maxEditLength: MOST_MERGED_LINES });
    const text = patch && applyPatch(target, patch);
    return typeof text === "string" ? fileNode(blobs, Buffer.from(text, "latin1"), node.mode) : node;
  }

  function take(checkout: Checkout, touched: string[], tree: string): void {
    const { root, gitDir } = checkout;
    const work = works.get(gitDir) ?? { checkout, base: startingPoints.get(gitDir) ?? commitsOf(gitDir)[0] };
    works.set(gitDir, Object.assign(work, { checkout }));
    const scanner = scannerOf(join(root, prefix));
    const nodes = new Map<string, TreeNode | undefined>();
    for (const path of touched) {
      // A path may have been read already, with its folder.
      if (nodes.has(path) || scanner.leavesOut(dirname(path), tree)) continue;
      const node = scanner.read(path);
      if (node?.type !== "directory") nodes.set(path, node);
      else for (const entry of walkTree(blobs, node.hash, `${path}/`)) nodes.set(...entry);
    }
    const files = [...nodes].filter(([, node]) => node?.type !== "directory");
    const bases = contentsAt(
      work.base,
      files.map(([path]) => path),
    );
    for (const [at, [path, node]] of files.entries()) {
      const own = findNode(blobs, tree, path);
      const result = merged(node, own, bases[at]);
      // Deleting a folder also discards the earlier changes inside it.
      if (!node) for (const inner of changes.keys()) if (relativeTo(path, inner)) changes.delete(inner);
      changes.delete(path);
      const wasNeverThere = !node && work.base && !bases[at] && own?.type !== "directory";
      if (!wasNeverThere && JSON.stringify(result) !== JSON.stringify(own))
        changes.set(path, { work, node: result });
    }
  }

  /** Forgets a removed worktree's changes, unless they were committed to a branch that still exists. */
  function drop(work: Work): void {
    works.delete(work.checkout.gitDir);
    startingPoints.delete(work.checkout.gitDir);
    const tip = work.branch && git(["rev-parse", "--verify", "-q", work.branch]).toString().trim();
    if (tip && tip !== work.base) return;
    for (const [path, change] of changes) if (change.work === work) changes.delete(path);
  }

  return {
    /** The worktrees that have changes in the latest tree. */
    inUse: () => [...new Set([...changes.values()].map(({ work }) => work.checkout.root))],
    /** `dirty` paths are absolute. */
    layOver(tree: string, checkouts: Checkout[], dirty: string[]): string {
      if (changes.size > 0)
        for (const { path, after } of diffTrees(blobs, previous ?? tree, tree))
          if (after?.type !== "directory") changes.delete(path);
      previous = tree;
      for (const work of works.values())
        if (!checkouts.some(({ gitDir }) => gitDir === work.checkout.gitDir)) drop(work);

      const innermostFirst = checkouts.toSorted((a, b) => b.root.length - a.root.length);
      const holder = (path: string) =>
        innermostFirst.find(({ root }) => relativeTo(root, path) !== undefined);
      for (const [checkout, paths] of groupBy(dirty, holder)) {
        if (!checkout) continue;
        const touched = paths.flatMap((path) => relativeTo(join(checkout.root, prefix), path) || []);
        take(checkout, touched.sort(), tree);
      }
      for (const work of works.values())
        work.branch = /^ref: (refs\/.*)/.exec(textOf(join(work.checkout.gitDir, "HEAD")))?.[1];
      if (changes.size === 0) return tree;
      return editTree(
        blobs,
        tree,
        [...changes].map(([path, { node }]) => [path, node]),
      );
    },
  };
}

const textOf = (file: string) => attempt(() => readFileSync(file, "utf8")) ?? "";

/** The commits that a worktree has had checked out, oldest first. */
function commitsOf(gitDir: string): string[] {
  return textOf(join(gitDir, "logs/HEAD")).match(/(?<=^[0-9a-f]+ )[0-9a-f]{40,64}/gm) ?? [];
}
