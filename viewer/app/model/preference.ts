import { useState } from "react";

/** A setting that the browser remembers. Where storage is refused, it lasts as long as the page. */
export function usePreference(name: string): [string | undefined, (value: string) => void] {
  const key = `proctor.${name}`;
  const [value, setValue] = useState(() => attempt(() => localStorage.getItem(key)) ?? undefined);
  function save(next: string) {
    setValue(next);
    attempt(() => localStorage.setItem(key, next));
  }
  return [value, save];
}

/** A browser may refuse storage. */
export function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
