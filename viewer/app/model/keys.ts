import { useEffect, useEffectEvent } from "react";

const TYPING = "textarea, select, input:not([type=range], [type=checkbox]), dialog *";

/** Page-wide shortcuts by `KeyboardEvent.key`. They rest while a person types or a dialog is open. */
export function useKeys(handlers: Record<string, (() => unknown) | undefined>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    const target = event.target instanceof Element ? event.target : undefined;
    if (target?.matches(TYPING) || (event.key === "Enter" && target?.matches("a, button, summary"))) return;
    const handler = handlers[event.key];
    if (!handler) return;
    event.preventDefault();
    handler();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}

/** The neighbour of `current` in a list, stopping at the ends. */
export function stepFrom<Item>(
  items: readonly Item[],
  current: Item | undefined,
  step: number,
): Item | undefined {
  const index = current === undefined ? -1 : items.indexOf(current);
  return items[Math.min(Math.max(index + step, 0), items.length - 1)];
}
