import { ProctorError } from "../../util/error.js";
import type { CaptureBackend } from "../capture/capture.js";
import { notifyBackend, ptraceBackend } from "../capture/tracer/backends.js";

/** Best first. Only on x86-64 can `notify` keep a signal from making a trapped call fail with EINTR. */
const TRACERS = process.arch === "x64" ? [notifyBackend, ptraceBackend] : [ptraceBackend, notifyBackend];
const loadPortable = async () => (await import("../capture/portable/backend.js")).portableBackend;

export type CaptureChoice = "auto" | CaptureBackend["name"];
export const CAPTURE_CHOICES = ["auto", "notify", "ptrace", "portable"] as const satisfies CaptureChoice[];

export interface ProbedBackend {
  backend: CaptureBackend;
  /** Why it cannot work here. */
  problem?: string;
}

export async function* probeBackends(choice: CaptureChoice = "auto"): AsyncGenerator<ProbedBackend> {
  const probe = async (backend: CaptureBackend) => ({ backend, problem: await backend.probe() });
  for (const tracer of TRACERS) if (choice === "auto" || choice === tracer.name) yield probe(tracer);
  if (choice === "auto" || choice === "portable") yield probe(await loadPortable());
}

/** The first back end that works, with the reasons why better ones do not. */
export async function chooseBackend(
  choice: CaptureChoice,
): Promise<{ backend: CaptureBackend; passedOver: string[] }> {
  const passedOver: string[] = [];
  for await (const { backend, problem } of probeBackends(choice)) {
    if (problem === undefined) return { backend, passedOver };
    passedOver.push(`${backend.name}: ${problem}`);
  }
  throw new ProctorError(
    `Cannot capture here (${passedOver.join("; ")}). \`proctor doctor\` shows what works`,
  );
}
