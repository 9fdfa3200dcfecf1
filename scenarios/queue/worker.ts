import { once } from "node:events";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { type Job, Worker } from "bullmq";
import { startJudging } from "../../auditor/judges/judging.js";
import type { Store } from "../../store/store.js";
import { messageOf } from "../../util/error.js";
import { perform } from "./perform.js";
import { type Address, addressSchema, fromForm, type Task, taskSchema, toForm } from "./protocol.js";
import { openQueue, QUEUE_NAME } from "./redis.js";
import { callCoordinator } from "./transport.js";

const RETRY_MS = 1000;
/** How long a worker tries to fetch a task. Short, since the coordinator queues a dropped job again. */
const TASK_PATIENCE_MS = 3000;
const ANSWER_PATIENCE_MS = 24 * 3600 * 1000;
const MOST_LOST_WORKERS = 3;

export interface WorkerOptions {
  /** The URL of a Redis or Valkey server. */
  queue: string;
  /** How many tasks run at once. */
  jobs?: number;
  /** The seconds of silence after which this worker's tasks go to another. */
  lease?: number;
  /** Files that its agents must not read, such as the one with the queue's password. */
  sealed?: string[];
  /** Ends the tasks at hand, which other workers then take. */
  signal: AbortSignal;
  onProgress?(message: string): void;
}

/** Works until `signal` aborts. `store` only caches the judges' answers. */
export async function runWorker(store: Store, options: WorkerOptions): Promise<void> {
  const { jobs = 1, lease = 60, signal, onProgress } = options;
  const { queue, connection, onError, close } = await openQueue(options.queue, onProgress);
  const name = `worker ${process.pid} of ${hostname()}`;

  /**
   * Retries until the coordinator replies, following it to a new address. Undefined if the task is withdrawn.
   */
  async function ask<Reply>(
    { id = "", data }: Job<Address>,
    answer: FormData | undefined,
    patience: number,
    read: (response: Response) => Promise<Reply>,
  ): Promise<Reply | undefined> {
    let address = data;
    for (let tries = 0; tries * RETRY_MS < patience && !signal.aborted; tries++) {
      const { url, token } = addressSchema.parse(address);
      try {
        const response = await callCoordinator({ url, token }, id, { answer, signal });
        if (response.status === 410) return undefined;
        if (response.ok) return await read(response);
        throw new Error(`it replied ${response.status}`);
      } catch (error) {
        if (tries === 0) onProgress?.(`waiting for the coordinator at ${url}: ${messageOf(error)}`);
      }
      await sleep(RETRY_MS);
      const job = await queue.getJob(id);
      if (!job) return undefined;
      address = job.data;
    }
  }

  async function work(job: Job<Address>): Promise<void> {
    const task = await ask(job, undefined, TASK_PATIENCE_MS, async (reply) =>
      fromForm(await reply.formData(), taskSchema),
    );
    if (!task) return;
    const title = titleOf(task.note);
    onProgress?.(`started ${title}`);
    const warnings: string[] = [];
    const { note, files } = await perform(task, {
      signal,
      sealed: options.sealed,
      openJudges: startJudging(store).open,
      onWarning: (warning) => warnings.push(warning),
    });
    const body = toForm({ note: { ...note, worker: name, warnings }, files });
    const taken = await ask(job, body, ANSWER_PATIENCE_MS, async () => true);
    onProgress?.(`${taken ? "delivered" : "dropped"} ${title}: ${note.reason ?? note.outcome}`);
  }

  const leaseMs = Math.ceil(lease * 1000);
  const worker = new Worker<Address>(QUEUE_NAME, work, {
    connection,
    concurrency: jobs,
    lockDuration: leaseMs,
    stalledInterval: Math.ceil(leaseMs / 2),
    maxStalledCount: MOST_LOST_WORKERS,
  });
  worker.on("error", onError);
  onProgress?.(`${name} is waiting for work`);
  if (!signal.aborted) await once(signal, "abort");
  await worker.close(connection.status !== "ready");
  await close();
}

function titleOf(task: Task): string {
  if (task.kind === "audit") return `the audit of ${task.runs.at(-1)}`;
  return `${task.spec.scenario.name} #${task.spec.repeat}`;
}
