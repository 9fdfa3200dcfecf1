// The host's own copy of a container attempt's spec, for forks. The container's record is no substitute: its
// agent could alter it, and it names the container's paths.
import type { Store } from "../../store/store.js";
import { createRedactor, secretsIn } from "../../trajectory/redact.js";
import { parseIfJson } from "../../util/json.js";
import { type AttemptSpec, attemptSpecSchema } from "./attempt-spec.js";

export function keepOwnSpec(store: Store, run: string, spec: AttemptSpec, env: NodeJS.ProcessEnv): void {
  const redactor = createRedactor(secretsIn(env));
  const { agent, settings, labels } = spec;
  store.cache.set(`spec:${run}`, JSON.stringify({ ...spec, ...redactor.value({ agent, settings, labels }) }));
}

export const ownSpecOf = (store: Store, run: string): AttemptSpec | undefined =>
  attemptSpecSchema.safeParse(parseIfJson(store.cache.get(`spec:${run}`) ?? "")).data;
