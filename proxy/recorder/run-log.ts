import { holdsCredentials } from "../../catalog/credential-files.js";
import { packRead, type Reads } from "../../store/series.js";
import type { Entry } from "../../trajectory/entry.js";
import type { Run } from "../../trajectory/run.js";
import type { Cause, RunLog } from "../attribution/log.js";
import { KERNEL_CHANNELS } from "../capture/capture.js";
import type { StoreThread } from "./store-thread.js";
import type { SentSeries } from "./store-worker.js";

const LARGEST_BATCH = 2000;
// Turns and snapshots are stored at once. Events can wait, and fewer transactions cost much less.
const BATCH_DELAY_MS = 200;

export function createRunLog(store: StoreThread, initial: Run): RunLog {
  const run = { ...initial };
  const causes = new Map<string, { cause: number } & Cause>();
  const counts = { causes: 0, events: 0, versions: 0 };
  let batch: (Entry | SentSeries)[] = [];
  let batchSize = 0;
  let lastCause: ({ cause: number } & Cause) | undefined;
  let timer: NodeJS.Timeout | undefined;
  const created = store.call("createRun", initial);
  store.track(created, 1);

  function flush(): Promise<string> {
    clearTimeout(timer);
    timer = undefined;
    const stored = store.call("append", run.id, batch);
    store.track(stored, batchSize);
    batch = [];
    batchSize = 0;
    return stored;
  }

  function noteGrowth(count = 1): void {
    batchSize += count;
    if (batchSize >= LARGEST_BATCH) void flush();
    else timer ??= setTimeout(flush, BATCH_DELAY_MS);
  }

  function append(entry: Entry): void {
    batch.push(entry);
    noteGrowth();
  }

  function addReads({ texts }: Reads, cause: number): void {
    const [last, joined] = [batch.at(-1), texts.join("\0")];
    if (last?.type === "reads" && last.cause === cause) last.joined += `\0${joined}`;
    else batch.push({ type: "reads", cause, first: counts.events + 1, joined });
    counts.events += texts.length / 2;
    noteGrowth(texts.length / 2);
  }

  function causeOf({ turn, toolCall, actor, launch = false }: Cause): number {
    const last = lastCause;
    if (last?.turn === turn && last.toolCall === toolCall && last.actor === actor && last.launch === launch)
      return last.cause;
    const key = `${turn} ${actor} ${launch} ${toolCall}`;
    lastCause = causes.get(key);
    if (lastCause) return lastCause.cause;
    const value = { cause: ++counts.causes, turn, toolCall, actor };
    causes.set(key, { ...value, launch });
    append({ type: "attribution", value });
    return value.cause;
  }

  function update(fields: Partial<Run>): void {
    Object.assign(run, fields);
    append({ type: "run", value: fields });
  }

  function lowerCoverage(reason: string, channels = KERNEL_CHANNELS): void {
    const lowered = channels.filter((channel) => run.coverage[channel].level === "full");
    const partial = Object.fromEntries(lowered.map((channel) => [channel, { level: "partial", reason }]));
    if (lowered.length > 0) update({ coverage: { ...run.coverage, ...partial } });
  }

  return {
    run,
    created,
    turn: 0,
    append,
    flush,
    update,
    record(event, attribution) {
      // Learn its secrets at once, since the file's contents may be on their way to the terminal.
      if (event.kind === "read" && event.outcome === "ok" && !event.container && holdsCredentials(event.path))
        store.send("learnFile", event.path);
      const cause = causeOf(attribution);
      const packed = packRead(event);
      if (packed) {
        addReads(packed, cause);
        return `e${counts.events}`;
      }
      const id = `e${++counts.events}`;
      // A spread with more fields after it takes Node 20 seven times as long.
      append({ type: "event", value: Object.assign({}, event, { id, cause }) });
      if (event.kind === "gap" && !event.blocked && attribution.actor !== "harness")
        lowerCoverage(event.reason, event.channels);
      return id;
    },
    recordReads: (reads, attribution) => addReads(reads, causeOf(attribution)),
    addVersion: (version) => append({ type: "version", value: { id: `v${++counts.versions}`, ...version } }),
    reattribute(revise) {
      for (const { cause, ...attribution } of causes.values())
        append({ type: "attribution", value: { ...revise(attribution), cause } });
      causes.clear();
      lastCause = undefined;
    },
  };
}
