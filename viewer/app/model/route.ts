import { useSyncExternalStore } from "react";

// A delay before the URL is updated. Browsers limit the rate, and dragging the timeline changes it every
// frame.
const ADDRESS_DELAY_MS = 120;

export type RouteParams = Record<string, string | number | undefined>;

export interface Route {
  path: string;
  params: Record<string, string | undefined>;
}

const listeners = new Set<() => void>();
let route = parse(location.hash);
let pendingAddress: number | undefined;

function parse(hash: string): Route {
  const [path = "", query] = hash.slice(1).split(/\?(.*)/s);
  return { path: path || "/", params: Object.fromEntries(new URLSearchParams(query)) };
}

function show(hash: string): void {
  clearTimeout(pendingAddress);
  route = parse(hash);
  for (const listener of listeners) listener();
}

addEventListener("hashchange", () => show(location.hash));

export function hrefOf(path: string, params: RouteParams = {}): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) {
    if (value !== undefined && value !== "") query.set(name, String(value));
  }
  return `#${path}${query.size > 0 ? `?${query}` : ""}`;
}

export const runHref = (id: string, params?: RouteParams) => hrefOf(`/runs/${id}`, params);

export function navigate(href: string): void {
  clearTimeout(pendingAddress);
  location.hash = href;
}

/** Changes the current page's parameters without adding to the browser's history. */
export function setParams(changes: RouteParams): void {
  const href = hrefOf(route.path, { ...route.params, ...changes });
  show(href);
  const { hash } = location;
  pendingAddress = window.setTimeout(() => {
    // A link may have just been followed, with its `hashchange` still to come. That must not be undone.
    if (location.hash === hash) history.replaceState(null, "", href);
  }, ADDRESS_DELAY_MS);
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useRoute(): Route {
  return useSyncExternalStore(subscribe, () => route);
}
