// The thread that verify-thread.ts starts. It checks one run's chain, and ends.
import { parentPort, workerData } from "node:worker_threads";
import { findRunRow } from "./runs.js";
import { openWithoutReserve } from "./store.js";
import { checkEntries } from "./verify.js";

const store = openWithoutReserve(workerData.folder);
const check = store.db.$client.transaction(() => checkEntries(store, findRunRow(store.db, workerData.id)));
parentPort?.postMessage(check());
store.close();
