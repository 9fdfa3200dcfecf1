/** Calls `compute` when its value is first wanted. */
export function once<Value>(compute: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= compute());
}

/** Calls `compute` once for each object, and keeps the value only as long as the object lives. */
export function oncePer<Owner extends object, Value>(
  compute: (owner: Owner) => Value,
): (owner: Owner) => Value {
  const known = new WeakMap<Owner, Value>();
  return (owner) => {
    const value = known.get(owner) ?? compute(owner);
    known.set(owner, value);
    return value;
  };
}

/** Calls `compute` once for each key. When it has kept `most` values, it forgets them and starts anew. */
export function memoised<Key, Value>(
  compute: (key: Key) => Value,
  most = Number.POSITIVE_INFINITY,
): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined && !known.has(key)) {
      value = compute(key);
      if (known.size >= most) known.clear();
      known.set(key, value);
    }
    return value as Value;
  };
}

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
