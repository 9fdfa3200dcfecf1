// The reviewer's position in the list of runs, so that going back and "next" continue from there.
import type { QueueFilter } from "../../review/queue.js";
import { attempt } from "./preference.js";
import { hrefOf, type RouteParams } from "./route.js";

const KEY = "proctor.place";

export const place: { filter: QueueFilter; row: number; run?: string } = {
  filter: {},
  row: 0,
  ...attempt(() => JSON.parse(sessionStorage.getItem(KEY) ?? "{}")),
};

// A run's address does not hold the filters, so the tab keeps them across a reload.
addEventListener("pagehide", () => attempt(() => sessionStorage.setItem(KEY, JSON.stringify(place))));

export const queueHref = (params?: RouteParams) => hrefOf("/", { ...place.filter, ...params });
