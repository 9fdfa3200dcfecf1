import { dirname } from "node:path";
import { CUT_OFF } from "../../trajectory/run.js";
import { groupBy } from "../../util/collections.js";
import { messageOf } from "../../util/error.js";
import type { Fields } from "../../util/json.js";
import type { Transcript } from "../transcript.js";
import { firstRecord, type Log, type LogFolder } from "./log.js";

type Index = Map<string | undefined, { name: string }[]>;

/**
 * Gives a function that finds the files beside a log whose first record has a given key. Each folder of an
 * import is read once, however many logs it holds.
 */
export function siblingFinder(names: RegExp, keyOf: (first: Fields) => string | undefined) {
  const indexes = new WeakMap<LogFolder, Map<string, Index>>();

  async function indexOf(log: Log): Promise<Index> {
    const files: { name: string; key?: string }[] = [];
    for (const name of log.namesIn(".").filter((candidate) => names.test(candidate))) {
      const sibling = log.neighbour(name);
      // Skip a broken file here. It is reported when the import reaches it.
      const first = sibling && (await firstRecord(sibling).catch(() => undefined));
      files.push({ name, key: first && keyOf(first) });
    }
    return groupBy(files, ({ key }) => key);
  }

  return async (log: Log, key: string): Promise<Log[]> => {
    const byFolder = indexes.get(log.folder) ?? new Map<string, Index>();
    const index = byFolder.get(dirname(log.path)) ?? (await indexOf(log));
    indexes.set(log.folder, byFolder.set(dirname(log.path), index));
    return (index.get(key) ?? [])
      .flatMap(({ name }) => log.neighbour(name) ?? [])
      .filter(({ path }) => path !== log.path);
  };
}

/** Reads a sub-agent's file for the run in `log`. A broken one is left out, with a warning. */
export async function readPart<Item>(
  part: Log,
  read: (records: AsyncIterable<Fields>) => AsyncIterable<Item>,
  { log, transcript }: { log: Log; transcript: Transcript },
): Promise<Item[]> {
  const items: Item[] = [];
  try {
    for await (const item of read(part.records())) items.push(item);
  } catch (error) {
    transcript.warnings.add(`A sub-agent's log was left out: ${messageOf(error)}`);
    transcript.gap("a sub-agent's log could not be read");
    return [];
  }
  if (part.cutOffAt) transcript.warnings.add(`The last line of ${part.name} ${CUT_OFF}`);
  log.claim(part);
  return items;
}
