import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Store } from "../../store/store.js";
import { sha256 } from "../../trajectory/ids.js";
import { ProctorError } from "../../util/error.js";
import { openQueue } from "./redis.js";
import { type ListenOptions, type OpenTask, serveTasks } from "./server.js";
import type { Upload } from "./uploads.js";

const PATROL_MS = 3000;
const JOB_OPTIONS = { removeOnComplete: true, removeOnFail: { age: 24 * 3600 } };

export interface CoordinatorOptions extends ListenOptions {
  /** The URL of a Redis or Valkey server. */
  queue: string;
  /** Withdraws the tasks that no worker has begun. */
  signal?: AbortSignal;
  onWarning?(warning: string): void;
}

export interface Work<Result> extends Pick<OpenTask, "handOut"> {
  /** Identifies the work, so that a restarted coordinator finds its jobs. */
  key: string;
  /** Runs once, in a transaction: whatever marks the work as done must be written here. */
  keep(answer: Upload): Result;
}

export type Coordinator = Awaited<ReturnType<typeof startCoordinator>>;

/**
 * Hands work to workers. Redis only says who does what: the store alone says what is done, so a job may be lost
 * or run twice, and its work is still counted once.
 */
export async function startCoordinator(store: Store, options: CoordinatorOptions) {
  const { signal, onWarning } = options;
  const tasks = new Map<string, OpenTask>();
  const { queue, connection, onError, close: closeQueue } = await openQueue(options.queue, onWarning);
  const { address, close: closeServer } = await serveTasks(tasks, { ...options, folder: store.folder }).catch(
    async (error) => {
      await closeQueue();
      throw error;
    },
  );
  const storeId = store.cache.get("queue:store") ?? randomUUID();
  store.cache.set("queue:store", storeId);

  // Some hosted servers do not list their clients.
  if ((await queue.getWorkersCount().catch(() => undefined)) === 0)
    onWarning?.("no worker is connected yet. Start `proctor worker` with the same --queue");

  // If a coordinator died after storing an answer, its worker is still waiting. Give it our address.
  for (const job of await queue.getActive())
    if (store.cache.get(`queue:answered:${job.id}`) === sha256(job.data.token)) await job.updateData(address);

  async function enqueue(id: string): Promise<void> {
    const earlier = await queue.getJob(id);
    if (await earlier?.isFailed()) await earlier?.remove();
    else await earlier?.updateData(address);
    await queue.add("task", address, { ...JOB_OPTIONS, jobId: id });
  }

  // A worker drops a job that it cannot fetch. Warn of that once, and only if no worker has got through yet.
  let doubtsAddress = true;
  function warnOfAddress(): void {
    doubtsAddress = false;
    onWarning?.(
      `a job was dropped unfetched. Can workers reach ${address.url}? See --listen and --advertise`,
    );
  }

  async function checkOn(id: string): Promise<void> {
    const job = await queue.getJob(id);
    if (!job && doubtsAddress && tasks.has(id)) warnOfAddress();
    if (job?.failedReason) tasks.get(id)?.fail(new ProctorError(`the workers gave up: ${job.failedReason}`));
    else if (job?.data.token !== address.token && tasks.has(id)) await enqueue(id);
  }

  const closing = new AbortController();
  async function patrol(): Promise<void> {
    while (await sleep(PATROL_MS, true, { signal: closing.signal }).catch(() => false))
      await Promise.all([...tasks.keys()].map(checkOn)).catch(onError);
  }
  void patrol();

  const withdrawn: string[] = [];
  signal?.addEventListener("abort", () => {
    withdrawn.push(...tasks.keys());
    for (const task of [...tasks.values()]) task.fail(signal.reason);
  });

  function submit<Result>({ key, handOut, keep }: Work<Result>): Promise<Result> {
    const id = `task-${sha256(storeId + key).slice(0, 32)}`;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      function fail(error: unknown): void {
        tasks.delete(id);
        reject(error);
      }
      function serve(): ReturnType<OpenTask["handOut"]> {
        doubtsAddress = false;
        return handOut();
      }
      function accept(answer: Upload): void {
        tasks.delete(id);
        for (const warning of answer.note.warnings) onWarning?.(`${answer.note.worker}: ${warning}`);
        try {
          const result = store.transaction(() => {
            store.cache.set(`queue:answered:${id}`, sha256(address.token));
            return keep(answer);
          });
          resolve(result);
        } catch (error) {
          reject(error);
        }
      }
      tasks.set(id, { handOut: serve, accept, fail });
      enqueue(id).catch(onError);
    });
  }

  return {
    submit,
    async close(): Promise<void> {
      closing.abort();
      await closeServer();
      // A job that a worker holds is locked and stays, for the next coordinator to collect.
      if (connection.status === "ready") await Promise.allSettled(withdrawn.map((id) => queue.remove(id)));
      await closeQueue();
    },
  };
}
