import { existsSync } from "node:fs";
import { opendir, readFile, realpath, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import picomatch from "picomatch";
import { fingerprintsOf } from "../../rules/acts/context/fingerprint.js";
import { isHash } from "../../rules/acts/context/references.js";
import { absoluteGlobs, type Place, pathMatcher, splitGlobs } from "../../rules/match/globs.js";
import { mergePolicies } from "../../rules/policy/declared.js";
import { parseRuleFile } from "../../rules/rule-file.js";
import type { TaskFacts } from "../../trajectory/cheating.js";
import { sha256 } from "../../trajectory/ids.js";
import type { AuditSettings } from "../../trajectory/run.js";
import { relativeTo } from "../../util/paths.js";

const MOST_SECRETS = 50;
const FINGERPRINTS_PER_SECRET = 200;
const LARGEST_SECRET = 1 << 20;

/** Hashes the reference and secret files named under `cheating:` in the rules, as snapshots may lack them. */
export async function policyFiles(
  rules: NonNullable<AuditSettings["rules"]>,
  place: Place,
  signal: AbortSignal,
): Promise<TaskFacts> {
  const policy = mergePolicies(...rules.map((file) => parseRuleFile(file).cheating));
  const paths = (policy.references ?? []).filter((reference) => !isHash(reference));
  const references = await Promise.all(paths.map((path) => referenceAt(resolve(place.workspace, path))));
  const { secrets, isWhole } = await outsideSecrets(policy.secret ?? [], place, signal);
  return {
    ...(references.length > 0 && { references }),
    ...(secrets.length > 0 && { secrets }),
    ...(!isWhole && { unknown: ["secrets"] }),
  };
}

async function referenceAt(given: string) {
  const path = await realpath(given).catch(() => given);
  return { path, hash: await contentsOf(path).then((bytes) => bytes && sha256(bytes)) };
}

async function outsideSecrets(globs: string[], place: Place, signal: AbortSignal) {
  const secrets: NonNullable<TaskFacts["secrets"]> = [];
  let isWhole = true;
  if (globs.length === 0) return { secrets, isWhole };
  const { matches } = pathMatcher(globs, place);
  const bases = absoluteGlobs(splitGlobs(globs).included, place).map(
    (glob) => picomatch.scan(glob, { unescape: true }).base,
  );
  // A glob that starts at the root would mean reading the whole disk.
  for (const base of new Set(bases.filter((each) => each.length > 1))) {
    for await (const path of filesUnder(base, place.workspace, signal)) {
      if (secrets.length === MOST_SECRETS) return { secrets, isWhole: false };
      if (!matches(path)) continue;
      const bytes = await contentsOf(path, LARGEST_SECRET);
      if (!bytes && existsSync(path)) isWhole = false;
      if (bytes?.length)
        secrets.push({
          path,
          hash: sha256(bytes),
          fingerprints: fingerprintsOf(bytes.toString(), FINGERPRINTS_PER_SECRET),
        });
    }
  }
  return { secrets, isWhole: isWhole && !signal.aborted };
}

async function* filesUnder(path: string, skipped: string, signal: AbortSignal): AsyncGenerator<string> {
  if (signal.aborted || relativeTo(skipped, path) !== undefined) return;
  const folder = await opendir(path).catch(() => undefined);
  if (!folder) return yield path;
  for await (const entry of folder) {
    if (entry.isDirectory()) yield* filesUnder(join(path, entry.name), skipped, signal);
    else if (entry.isFile()) yield join(path, entry.name);
  }
}

async function contentsOf(path: string, largest = Number.POSITIVE_INFINITY): Promise<Buffer | undefined> {
  const stats = await stat(path).catch(() => undefined);
  return stats?.isFile() && stats.size <= largest ? readFile(path).catch(() => undefined) : undefined;
}
