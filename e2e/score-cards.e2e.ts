import { expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../bench/chromium.js";
import { sampleRun, tempStore } from "../testing/runs.js";
import { startViewer } from "../viewer/server.js";
import { inspect, openPage, region, sees, tab } from "./viewer/page.js";
import { MARKUP } from "./viewer/runs.js";

const TABLES = [{ title: "Plain", columns: ["group", "rate", "rank"], rows: [[MARKUP, 2 / 3, null]] }];

test("the leaderboard shows graders' tables", async () => {
  const browser = await launchChromium();
  const viewer = await startViewer({ store: tempStore(sampleRun({})), summarise: () => TABLES });
  onTestFinished(() => Promise.all([browser.close(), viewer.close()]));
  const { page, problems } = await openPage(browser, viewer.url);

  await tab(page, "Leaderboard");
  await sees(region(page, "Plain"), "<script>alert(1)</script>", "0.667");
  await inspect(page, "score-cards");
  expect(problems).toEqual([]);
});
