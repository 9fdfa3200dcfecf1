/** Does `work` once for each key. A failure is forgotten, so that the next attempt tries again. */
export function remembered<Value>(
  memory: Map<string, Promise<Value>>,
  key: string,
  work: () => Promise<Value>,
): Promise<Value> {
  const value = memory.get(key) ?? work();
  memory.set(key, value);
  value.catch(() => memory.delete(key));
  return value;
}
