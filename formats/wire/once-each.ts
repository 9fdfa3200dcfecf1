// Caches by object identity. A request's history reuses the previous request's objects (see
// history-parser.ts), so each message is processed only once.

/** Calls `compute` once for each object. */
export function oncePer<Input extends object, Output>(compute: (input: Input) => Output) {
  const known = new WeakMap<Input, Output>();
  return (input: Input): Output => {
    let output = known.get(input);
    if (output === undefined) {
      output = compute(input);
      known.set(input, output);
    }
    return output;
  };
}

/** A `flatMap` that calls `read` once for each object, however many lists it turns up in. No list may be changed later. */
export function onceEach<Input extends object, Output>(read: (input: Input) => Output[]) {
  const readOnce = oncePer(read);
  let latest = { inputs: [] as Input[], outputs: [] as Output[] };
  return (inputs: Input[]): Output[] => {
    // Reuse the results for the prefix that this list shares with the previous one.
    let shared = 0;
    while (shared < inputs.length && inputs[shared] === latest.inputs[shared]) shared++;
    const dropped = latest.inputs.slice(shared).reduce((sum, input) => sum + readOnce(input).length, 0);
    const kept = latest.outputs.slice(0, latest.outputs.length - dropped);
    latest = { inputs, outputs: kept.concat(inputs.slice(shared).flatMap(readOnce)) };
    return latest.outputs;
  };
}
