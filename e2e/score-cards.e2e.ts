import { expect, onTestFinished, test } from "vitest";
import { sampleRun, tempStore } from "../testing/runs.js";
import { startViewer } from "../viewer/server.js";
import { inspect, openPage, region, sees, tab } from "./viewer/page.js";
import { MARKUP } from "./viewer/runs.js";

const TABLES = [
  { title: "Plain", columns: ["group", "rate", "rank"], rows: [[MARKUP, 2 / 3, null]] },
  {
    title: "Curve",
    columns: ["group", "time", "solved"],
    rows: [
      ["a", 0.5, 0.1],
      ["a", 1, 0.5],
      ["a", 10, 0.9],
      ["b", 2, 0.2],
      ["b", 10, 0.4],
    ],
    chart: { type: "line", logX: true },
  },
  {
    title: "Radar",
    columns: ["group", "develop", "fix", "test", "review"],
    rows: [
      ["a", 0.9, 0.5, 0.7, 0.3],
      ["b", 0.4, 0.8, null, 0.6],
    ],
    chart: { type: "radar" },
  },
  {
    title: "Violin",
    columns: ["group", "humans beaten", "problems"],
    rows: Object.entries({ a: [0.5, 0.3, 0.1, 0.1, 0], b: [0, 0.1, 0.2, 0.5, 0.2] }).flatMap(
      ([group, shares]) => shares.map((share, at) => [group, at / 4, share]),
    ),
    chart: { type: "violin" },
  },
  {
    title: "Heat map",
    columns: ["type", "BugFix", "TDD", "Multi Development"],
    rows: [
      ["BugFix", 1, -0.8, null],
      ["TDD", -0.8, 1, 0.25],
      ["Multi Development", null, 0.25, 1],
    ],
    chart: { type: "heatmap" },
  },
];

test("the leaderboard shows graders' tables and each kind of chart", async () => {
  const viewer = await startViewer({ store: tempStore(sampleRun({})), summarise: () => TABLES });
  onTestFinished(() => viewer.close());
  const { page, problems } = await openPage(viewer.url);

  await tab(page, "Leaderboard");
  await sees(region(page, "Plain"), "<script>alert(1)</script>", "0.667");
  await expect.poll(() => region(page, "Curve").locator("circle").count(), { timeout: 60_000 }).toBe(5);
  await expect.poll(() => region(page, "Radar").locator("circle").count(), { timeout: 60_000 }).toBe(7);
  await expect.poll(() => region(page, "Violin").locator("[aria-label=area] path").count()).toBe(2);
  await expect.poll(() => region(page, "Heat map").locator("rect").count()).toBe(7);
  await region(page, "Heat map").scrollIntoViewIfNeeded();
  await inspect(page, "score-cards");
  expect(problems).toEqual([]);
});
