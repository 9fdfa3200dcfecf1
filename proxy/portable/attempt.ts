/** The result of a look at files that the agent may remove or lock at any moment; undefined if it failed. */
export function attempt<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
