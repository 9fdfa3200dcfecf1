import type { Actor } from "../../../trajectory/event.js";
import { printable } from "../../../util/text.js";

export const NONE = "–";

type Maybe = number | null | undefined;

export const count = (value: number) => value.toLocaleString("en-US");
export const compact = new Intl.NumberFormat("en-US", { notation: "compact" }).format;
export const decimal = (value: Maybe) => (typeof value === "number" ? value.toFixed(2) : NONE);
export const dollars = (value: Maybe) => (typeof value === "number" ? `$${value.toFixed(2)}` : NONE);

/** Never rounded to a perfect or an empty score. */
export function percent(value: Maybe): string {
  if (typeof value !== "number") return NONE;
  const rounded = Math.round(value * 100);
  return `${value > 0 && value < 1 ? Math.min(Math.max(rounded, 1), 99) : rounded}%`;
}

export function dateTime(time: Maybe): string {
  return typeof time === "number" ? new Date(time).toLocaleString("sv").slice(0, 16) : NONE;
}

export function duration(from: Maybe, to: Maybe): string | undefined {
  if (typeof from !== "number" || typeof to !== "number") return undefined;
  const seconds = (to - from) / 1000;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** `test-tampering` as `Test tampering`. */
export function sentence(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("-", " ");
}

/** Shortens `Edit a/long/way/down/file.go` to `Edit …/file.go`, so that the file's name is not clipped. */
export const withoutLongFolder = (summary: string) => summary.replace(/^(\w+ )\S{10,}\/(?=[^\s/]+$)/, "$1…/");

/** Recorded text with its escapes and reordering marks spelt out. React keeps the rest from being markup. */
export function visible(text: string): string {
  return printable(text.replaceAll("\r\n", "\n"));
}

export const ACTOR_NAMES: Record<Actor, string> = {
  agent: "agent",
  harness: "harness",
  external: "outside the agent",
  unknown: "unknown author",
};
