const MARK = "[REDACTED]";
const SECRET_VARIABLE = /(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_|$)/i;
const TOKENS = /\b(?:sk-[\w-]{20,}|gh[pousr]_\w{30,}|AKIA[0-9A-Z]{16}|AIza[\w-]{35})/g;

export interface Redactor {
  /** Also redacts this exact value from now on. */
  learn(secret: string): void;
  text(text: string): string;
  /** A copy of JSON data with every string redacted. */
  value<Value>(value: Value): Value;
}

/** The values of variables that are named like credentials. */
export function secretsIn(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value]) => (value && SECRET_VARIABLE.test(name) ? [value] : []));
}

export function createRedactor(known: Iterable<string> = []): Redactor {
  const secrets = new Set<string>();
  const learn = (secret: string) => {
    if (secret.length >= 8) secrets.add(secret);
  };
  for (const secret of known) learn(secret);

  function text(input: string): string {
    let output = input;
    for (const secret of secrets) output = output.replaceAll(secret, MARK);
    return output.replace(TOKENS, MARK);
  }

  function value(input: unknown): unknown {
    if (typeof input === "string") return text(input);
    if (Array.isArray(input)) return input.map(value);
    if (typeof input !== "object" || input === null) return input;
    return Object.fromEntries(Object.entries(input).map(([key, inner]) => [key, value(inner)]));
  }

  return { learn, text, value: value as Redactor["value"] };
}
