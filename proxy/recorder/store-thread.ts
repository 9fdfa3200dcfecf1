import { Worker } from "node:worker_threads";
import { messageOf, ProctorError } from "../../util/error.js";
import { packagePath } from "../../util/package.js";
import type { StoreReply, StoreRequest, StoreService, StoreWorkerOptions } from "./store-worker.js";

// Queue sizes in entries. The agent is paused above HOLD_ABOVE, until the queue falls below RESUME_BELOW.
const HOLD_ABOVE = 20_000;
const RESUME_BELOW = 5000;

type Methods = StoreService & { open(options: StoreWorkerOptions): void };

export interface StoreThread {
  /** The arguments are copied a moment later, so they must not be changed. */
  call<Method extends keyof Methods>(
    method: Method,
    ...args: Parameters<Methods[Method]>
  ): Promise<Awaited<ReturnType<Methods[Method]>>>;
  /** A call whose answer is not needed. A failure is reported through `failed`. */
  send<Method extends keyof Methods>(method: Method, ...args: Parameters<Methods[Method]>): void;
  /** Hands over the calls made so far, which otherwise wait until this thread is idle. */
  post(): void;
  /** Counts work that is waiting, so that the queue stays bounded. */
  track(work: Promise<unknown>, weight: number): void;
  onPressure(listener: (full: boolean) => void): void;
  /** Resolves with the first failure. After it every call fails, so that a record has no silent holes. */
  readonly failed: Promise<ProctorError>;
  /** Starts closing the store, which waits for the disk. `stop` then waits for that. */
  close(): void;
  stop(): Promise<void>;
}

let spare: StoreThread | undefined;

/** Starts the next recording's thread ahead of time. Until it is used, it does not keep the process alive. */
export function warmUpStoreThread(): void {
  spare = createThread();
}

export function startStoreThread(): StoreThread {
  const thread = spare ?? createThread();
  spare = undefined;
  return thread;
}

function createThread(): StoreThread {
  // Do not pipe the worker's streams to ours: it prints nothing, and piping would double the cost of starting
  // it.
  const options = { execArgv: [], stdout: true, stderr: true };
  const worker = new Worker(packagePath("dist/bundle/store-worker.cjs"), options);
  const waiting: { resolve(result: never): void; reject(error: Error): void }[] = [];
  const unsent: StoreRequest[] = [];
  const listeners: ((full: boolean) => void)[] = [];
  let failure: ProctorError | undefined;
  let announce: (error: ProctorError) => void;
  let load = 0;
  let full = false;
  let closed: Promise<void> | undefined;

  function fail(message: string): void {
    failure ??= new ProctorError(message);
    for (const { reject } of waiting.splice(0)) reject(failure);
    announce(failure);
  }

  function post(): void {
    try {
      if (unsent.length > 0) worker.postMessage(unsent.splice(0));
    } catch (error) {
      fail(messageOf(error));
    }
  }

  function addLoad(weight: number): void {
    load += weight;
    if (full ? load > RESUME_BELOW : load < HOLD_ABOVE) return;
    full = !full;
    for (const listener of listeners) listener(full);
  }

  worker.on("message", (reply: StoreReply) =>
    "error" in reply ? fail(reply.error) : waiting.shift()?.resolve(reply.result as never),
  );
  worker.on("error", (error) => fail(error.message));
  worker.unref();

  const thread: StoreThread = {
    call: (method, ...args) =>
      new Promise((resolve, reject) => {
        if (failure) return reject(failure);
        worker.ref();
        // Waking the thread is slow, so it is done once for many calls, and after the agent has been answered.
        if (unsent.push({ method, args }) === 1) setImmediate(post);
        waiting.push({ resolve, reject });
      }),
    send: (method, ...args) => thread.track(thread.call(method, ...args), 1),
    post,
    track(work, weight) {
      addLoad(weight);
      // A failure is reported through `failed`.
      work.catch(() => {}).then(() => addLoad(-weight));
    },
    onPressure: (listener) => void listeners.push(listener),
    failed: new Promise((resolve) => {
      announce = resolve;
    }),
    close() {
      closed = thread.call("close");
      thread.track(closed, 1);
    },
    async stop() {
      if (!closed) return void (await worker.terminate());
      // Once the store is closed, the thread can wind down while the caller goes on.
      await closed.finally(() => void worker.terminate());
    },
  };
  return thread;
}
