import { posix } from "node:path";
import picomatch from "picomatch";
import { BULK_FOLDERS } from "../../catalog/folders.js";
import { treeAt } from "../../trajectory/files.js";
import type { RunReader } from "../../trajectory/reader.js";
import { findNode } from "../../trajectory/tree.js";
import { once } from "../../util/memo.js";
import { relativeTo } from "../../util/paths.js";

export interface Place {
  workspace: string;
  home?: string;
  ignoresCase?: boolean;
  /** Where the paths that rules name through a symbolic link led when the run began. */
  links?: Record<string, string>;
  /** The same for a path in the first snapshot, for rules that the recorder was not given. */
  targetOf?(path: string): string | undefined;
  /** What snapshots leave out. */
  excluded?: { path: string }[];
}

export interface PathMatcher {
  matches(path: string): boolean;
  /** Whether a shell's glob may stand for a path that matches. */
  overlaps(glob: string): boolean;
  /** Whether any glob starts inside this folder. */
  reachesInto(folder: string): boolean;
  /** Whether any glob starts at this folder or inside it. */
  startsIn(folder: string): boolean;
  /** They reach beyond what a watcher of the workspace sees. */
  outsideWorkspace: boolean;
}

/** A file linked to /dev/null must not make every use of /dev/null a use of that file. */
export const NOT_FILES = /^\/(dev|proc)\//;
const MOST_LINKS = 40;
/** macOS resolves these folders to their twins under /private. */
const PRIVATE = /^\/private(?=\/(tmp|var|etc)(\/|$))/;

export const escapeGlob = (path: string) => path.replace(/[\\*?[\]{}()!+@|]/g, "\\$&");

/** Where a run's globs apply. */
export function placeOf(reader: RunReader): Place {
  const { workspace } = reader.run;
  function targetOf(path: string, hops = 0): string | undefined {
    const names = relativeTo(workspace, path)?.split("/") ?? [];
    let tree = treeAt(reader, 0);
    for (const [at, name] of hops < MOST_LINKS ? names.entries() : []) {
      const node = findNode(reader, tree, name);
      if (node?.type === "symlink") {
        const target = posix.resolve(workspace, ...names.slice(0, at), node.target, ...names.slice(at + 1));
        return NOT_FILES.test(target) ? undefined : (targetOf(target, hops + 1) ?? target);
      }
      if (node?.type !== "directory") break;
      tree = node.hash;
    }
    return undefined;
  }
  return { ...reader.run, targetOf };
}

/** Globs made absolute. One without wildcards may name a folder, so it covers what is inside too. */
export function absoluteGlobs(globs: string[], { workspace, home, links = {}, targetOf }: Place): string[] {
  const homes = home ? [escapeGlob(home)] : ["/root", "/home/*", "/Users/*"];
  const named = globs.flatMap((glob) => {
    const inHome = /^(?:~|\$HOME)(\/.*)?$/.exec(glob);
    const roots = inHome ? homes : [glob.startsWith("/") ? "/" : escapeGlob(workspace)];
    return roots.flatMap((root) => {
      const path = posix.join(root, inHome ? (inHome[1] ?? "") : glob).replace(/\/$/, "");
      return glob.endsWith("/") || !/[*?]/.test(posix.basename(glob)) ? [path, `${path}/**`] : [path];
    });
  });
  return named.flatMap((glob) => {
    const target = links[baseOf(glob)] ?? targetOf?.(baseOf(glob));
    const { base } = picomatch.scan(glob);
    return target === undefined ? [glob] : [glob, escapeGlob(target) + glob.slice(base.length)];
  });
}

/** The path that an absolute glob starts with, before any wildcard. */
export function baseOf(glob: string): string {
  return picomatch.scan(glob).base.replace(/\\(.)/g, "$1") || "/";
}

/** Splits a list into the globs that select and those, written with a leading `!`, that take away. */
export function splitGlobs(globs: string[]): { included: string[]; excluded: string[] } {
  const isExclusion = (glob: string) => /^!(?!\()/.test(glob);
  const included = globs.filter((glob) => !isExclusion(glob));
  return {
    included: included.length > 0 ? included : ["**"],
    excluded: globs.filter(isExclusion).map((glob) => glob.slice(1)),
  };
}

export function pathMatcher(globs: string[], place: Place): PathMatcher {
  const { included, excluded } = splitGlobs(globs);
  const absolute = absoluteGlobs(included, place);
  const [selects, takesAway] = [anyOf(absolute, place), anyOf(absoluteGlobs(excluded, place), place)];
  const bases = absolute.map(baseOf);
  const inside = (folder: string, path: string) =>
    place.ignoresCase ? relativeTo(folder.toLowerCase(), path.toLowerCase()) : relativeTo(folder, path);
  const startsIn = (folder: string) => bases.some((base) => inside(folder, base) !== undefined);
  const matches = (path: string) => selects(path) && !takesAway(path);
  // `app.yml` also gave `app.yml/**`, but a name with a dot is taken for a file's.
  const likely = once(() =>
    absolute.filter((own) => !(/\.[^/]*\/\*\*$/.test(own) && absolute.includes(own.slice(0, -3)))),
  );
  return {
    startsIn,
    matches,
    overlaps(glob) {
      const folder = glob.slice(0, glob.lastIndexOf("/", glob.search(/[*?[{]/)));
      if (!bases.some((base) => `${base}/`.startsWith(`${folder}/`) || folder.startsWith(base))) return false;
      const covers = picomatch(glob, { noextglob: true });
      return likely().some((own) => crossings(own, glob).some((path) => covers(path) && matches(path)));
    },
    reachesInto: (folder) => bases.some((base) => inside(folder, base) && !takesAway(base)),
    outsideWorkspace:
      bases.some((base) =>
        ["..", ...BULK_FOLDERS].includes(inside(place.workspace, base)?.split("/")[0] ?? ".."),
      ) || (place.excluded ?? []).some(({ path }) => startsIn(`${place.workspace}/${path}`)),
  };
}

/**
 * Paths to try on both globs: the folder of either with the name of either. `config/*` and `*.yml` give
 * `config/*.yml`, in which the `*` passes for an ordinary character.
 */
function crossings(...globs: string[]): string[] {
  const paths = globs.map((glob) => glob.replaceAll("/**/", "/").replace(/\\(.)/g, "$1"));
  return paths.flatMap((folder) => paths.map((name) => posix.join(folder, "..", posix.basename(name))));
}

function anyOf(globs: string[], { ignoresCase }: Place): (path: string) => boolean {
  // Folders such as `app/(shop)` and `app/[id]` are names, not groups.
  const literal = globs.map((glob) => glob.replace(/(?<=\/)\(([^/|()]+)\)(?=\/|$)/g, "\\($1\\)"));
  // File names may hold newlines.
  const flags = ignoresCase ? "si" : "s";
  const patterns = literal.map((glob) => picomatch.makeRe(glob, { dot: true, flags }));
  const test = (path: string) => patterns.some((pattern) => pattern.test(path));
  return (path) => test(path) || (PRIVATE.test(path) && test(path.replace(PRIVATE, "")));
}
