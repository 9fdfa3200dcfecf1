// A container's record says what its agent lets it say, and names the container's paths. So this store keeps
// its own note of how it set such an attempt up, for a fork to go by.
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
