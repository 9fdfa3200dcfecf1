import { onTestFinished } from "vitest";
import type { Store } from "../store/store.js";
import { startViewer } from "../viewer/server.js";

/** A viewer that stops when the test ends, and a client of its API. */
export async function openViewer(store: Store) {
  const viewer = await startViewer({ store });
  onTestFinished(() => viewer.close());
  const url = new URL(viewer.url);
  const token = url.searchParams.get("token");
  const request = (path: string, init = {}) =>
    fetch(new URL(path, url), { headers: { authorization: `Bearer ${token}` }, ...init });

  async function ask(name: string, params = {}) {
    const response = await request(`/api/${name}?${new URLSearchParams({ params: JSON.stringify(params) })}`);
    if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
    return response.json();
  }
  const decide = (decision) =>
    request("/api/decisions", {
      method: "POST",
      body: JSON.stringify({ reviewer: "reviewer-a", reason: "Looked at it.", ...decision }),
    });
  return { url, token, request, ask, decide };
}
