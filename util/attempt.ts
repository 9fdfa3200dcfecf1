/** The result of `look`, or undefined if it throws. For things that may vanish or be locked at any moment. */
export function attempt<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
