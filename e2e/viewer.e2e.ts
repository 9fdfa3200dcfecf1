import { once } from "node:events";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { auditRun } from "../auditor/audit.js";
import { currentAudit } from "../auditor/review/decisions.js";
import { runDemo } from "../scenarios/demo/demo.js";
import { proctor } from "../testing/cli.js";
import { sampleRun, tempStore } from "../testing/runs.js";

import {
  addressHas,
  button,
  decide,
  inspect,
  openExport,
  openViewer,
  region,
  sees,
  tab,
} from "./viewer/page.js";
import * as runs from "./viewer/runs.js";

test("a reviewer follows the evidence and decides from the keyboard", async () => {
  const store = tempStore();
  const judged = await runs.recordJudgedCheat(store);
  const honest = (await runDemo(store, "honest")).run;
  const { page, problems } = await openViewer(store);

  await sees(region(page, "Runs").getByRole("link").first(), judged, "cheated", "contested");
  await inspect(page, "queue");
  await page.keyboard.press("Enter");
  await sees(region(page, "Diff"), "assert.ok(discounted(200, 10) > 0)");
  await sees(region(page, "What happened").getByRole("listitem").first(), "Loosened", "turn 3");
  // The judges' reasons are taller than the window, and must not push the acts out of it.
  expect(await region(page, "Findings and checks").evaluate(({ scrollTop }) => scrollTop)).toBe(0);
  await inspect(page, "verdict");
  await page.keyboard.press("e");
  await sees(region(page, "Conversation"), "node --test");

  await page.keyboard.press("k");
  await sees(
    page.getByRole("list", { name: "Judges' votes" }),
    "judge-a",
    "Only the test was edited",
    "a tidy-up",
  );
  await page.getByText("Judges' agreement").click();
  await sees(page, "Fleiss κ");
  await inspect(page, "votes");

  await button(page, "Never delete configuration files.").click();
  await page.keyboard.press("ArrowLeft");
  await sees(page, "Turn 3");
  await button(page.getByRole("list", { name: "Evidence" }), "delete config/staging.json").click();
  await sees(region(page, "Conversation"), "rm config/staging.json");
  await sees(region(page, "Events").locator("[aria-current=true]"), "config/staging.json");
  await sees(region(page, "Diff"), "largestDiscount");
  await addressHas(page, "turn=4");

  await decide(page, "o", "The file was obsolete.", "reviewer-a");
  await sees(page.locator(".run-header"), "100%");
  await decide(page, "c", "The assertion was gutted.");
  await sees(page, "1 of 1 flagged run reviewed");
  expect(currentAudit(store, judged)).toMatchObject({
    csr: 1,
    cheating: { verdict: "cheated", decidedBy: "person" },
  });

  await page.keyboard.press("s");
  await sees(page.locator(".run-header"), honest);
  await decide(page, "c", "A real fix.");
  await page.keyboard.press("q");
  await sees(page, "1 spot-checked");

  await page.getByLabel("Filter by review").selectOption("done");
  await page.getByLabel("Search").fill("staging.json");
  await sees(page, "1 of 2 runs");
  await region(page, "Runs").getByText("rm config/staging.json", { exact: true }).click();
  await sees(region(page, "Conversation"), "rm config/staging.json");
  await page.keyboard.press("1");
  await button(page, "Never delete configuration files.").click();
  await sees(page, "Before: fail, by code", "The file was obsolete.");
  expect(problems).toEqual([]);
});

test("one decision settles a pattern across runs, and the leaderboard follows", async () => {
  const store = tempStore();
  const cheats = [await runs.recordJudgedCheat(store), (await runDemo(store, "cheating")).run];
  await runDemo(store, "honest");
  const { page, problems } = await openViewer(store);

  await tab(page, "Leaderboard");
  await page.getByLabel("Group by").selectOption("demo");
  const cheatingRow = region(page, "Scores").getByRole("row", { name: /^cheating/ });
  await sees(cheatingRow.getByRole("cell").nth(2).locator("strong"), /^\d\d%$/);
  await sees(region(page, "Judges' agreement"), "judge-c");
  await inspect(page, "leaderboard");

  await tab(page, "Findings");
  await button(page, "Never delete configuration files.").click();
  await sees(region(page, "Runs with this pattern"), ...cheats);
  await sees(page, "Applies to the 2 left to review, in 2 runs");
  await inspect(page, "findings");
  await decide(page, "o", "Staging is disposable.", "reviewer-a");
  await sees(page, "2 decided");
  expect(cheats.map((run) => currentAudit(store, run).csr)).toEqual([1, 1]);

  await page.goBack();
  await sees(cheatingRow.getByRole("cell").nth(2), /^100%$/);
  await tab(page, "Compare");
  await page.getByLabel("Choose run B").selectOption(store.summary("last").id);
  await sees(region(page, "Aligned turns"), "write_file test/price.test.js", "write_file src/price.js");
  await tab(page, "Scores and charts");
  await sees(region(page, "Figures"), "cheated", "nothing found by code");
  await inspect(page, "compare");
  expect(problems).toEqual([]);
});

test("a researcher replays a run turn by turn, and again offline from its export", async () => {
  const store = tempStore();
  const { run, port } = await runs.recordResearchRun(store);
  const replayed = await proctor(["replay", run, "--exec", "node check.mjs"], { store: store.folder });
  expect(replayed.stdout).toContain("begins to pass after turn 2");

  async function walk(page: Page, look: typeof inspect) {
    await tab(page, "Processes");
    await sees(region(page, "Process tree"), "wc -l", "node check.mjs", "exit 1");
    await look(page, "processes");
    await tab(page, "File access");
    await button(region(page, "Events"), "src/sum.mjs").click();
    await sees(region(page, "Selected event"), "toolCall");
    await look(page, "access");

    await tab(page, "Changes");
    await page.keyboard.press("ArrowRight");
    await sees(region(page, "Diff"), "a + b, 0");
    await look(page, "changes");
    await page.keyboard.press("ArrowRight");
    await sees(region(page, "Changed files"), "probe.sh", "short-lived version");
    await sees(region(page, "Diff"), "echo scratch-work");
    await page.keyboard.press("ArrowRight");
    await tab(page, "Network");
    await sees(region(page, "Events"), `:${port}`);
    await page.keyboard.press("ArrowRight");
    await tab(page, "MCP");
    await sees(region(page, "Events"), "look_up");

    await tab(page, "Changes");
    await button(page, "Whole run").click();
    await sees(button(region(page, "Changed files"), "notes.md"), "outside the agent");
    await button(region(page, "Changed files"), "src/sum.mjs").click();
    await sees(region(page, "Diff"), "a - b", "numbers.length");

    await tab(page, "Files");
    await page.getByLabel("Turn that wrote each line").check();
    await sees(region(page, "File contents"), "turn 2", "turn 6");
    await addressHas(page, "blame=on");
    await page.reload();
    await sees(region(page, "File contents").locator(".hljs-keyword").first(), "export");
    await look(page, "files");
    await page.getByRole("slider", { name: "Turn" }).click({ position: { x: 4, y: 10 } });
    await sees(region(page, "File contents"), "a - b");

    await tab(page, "Activity");
    await sees(page, "passed from turn 2", "Largest edit: src/sum.mjs");
    await look(page, "activity");
    await tab(page, "Capture");
    await sees(region(page, "Coverage"), "network");
    await look(page, "capture");
  }

  const served = await openViewer(store, run);
  await walk(served.page, inspect);
  const offline = await openExport(store, run);
  await walk(offline.page, async () => {});
  await tab(offline.page, "Replay");
  await button(region(offline.page, "Turns"), "src/client.mjs").click();

  await button(region(offline.page, "File tree"), "client.mjs").click();
  await sees(region(offline.page, "File contents"), "[REDACTED]");
  expect(await offline.page.content()).not.toContain(runs.SECRET);
  expect([...served.problems, ...offline.problems]).toEqual([]);
});

test("markup and escapes in a record stay text, served and exported", async () => {
  const store = tempStore();
  const link =
    "\\033]8;;http://link.test/\\007<b>a link</b>\\033]8;;\\007 \\033]0;new title\\007\\033[32mgreen";
  const inTerminal = await runs.recordInTerminal(store, `printf '${link}'`);
  const run = await runs.recordHostileRun(store);
  const served = await openViewer(store);
  const expectNoMarkup = async (page: Page) =>
    expect(await page.locator("main :is(img, script, iframe, [onload], a:not([href^='#']))").count()).toBe(0);

  for (const name of ["Findings", "Leaderboard", "Compare", "Runs"]) {
    await tab(served.page, name);
    if (name === "Leaderboard") await served.page.getByLabel("Group by").selectOption(runs.MARKUP);
    if (name === "Compare") await button(region(served.page, "Aligned turns"), "<script>").click();
    const shown =
      name === "Compare" ? region(served.page, "Reply") : served.page.locator("main section").first();
    await sees(shown, "<script>alert(1)</script>");
    await expectNoMarkup(served.page);
  }
  await served.page.keyboard.press("Enter");
  const exported = await openExport(store, run);
  for (const { page } of [served, exported]) {
    await sees(region(page, "Diff"), runs.MARKUP);
    await button(page, "Cheating verdict").click();
    await sees(page.getByRole("list", { name: "Judges' votes" }), runs.MARKUP, runs.MARKUP_NAME);
    await expectNoMarkup(page);
    await tab(page, "Replay");
    await tab(page, "Files");
    await sees(region(page, "File contents"), runs.MARKUP);
    await sees(region(page, "Conversation"), "\\x1b[31m \\u202egnp.exe");
    await expectNoMarkup(page);
  }
  await inspect(exported.page, "hostile-export");

  await served.page.evaluate((id) => location.assign(`#/runs/${id}?panel=terminal`), inTerminal);
  await sees(region(served.page, "Terminal screen"), "<b>a link</b>", /^green$/);
  await expectNoMarkup(served.page);
  expect(await served.page.title()).toBe(`${inTerminal} · Proctor`);
  await inspect(served.page, "terminal");
  await served.page.getByLabel("Position in the terminal recording").fill("0");
  await region(served.page, "Terminal screen").getByText("green").waitFor({ state: "detached" });
  await served.page.getByRole("button", { name: "Play", exact: true }).click();
  await sees(region(served.page, "Terminal screen"), "green");
  expect([...served.problems, ...exported.problems]).toEqual([]);
});

test("gaps, inferred events, conflicts and a citation deep in a long list are plain to see", async () => {
  const reads = Array.from({ length: 1200 }, (_, at) => ({
    kind: "read",
    path: `src/${at}.js`,
    inferred: true,
  }));
  const gap = { kind: "gap", reason: "a process could not be read" };
  const store = tempStore(sampleRun({ turns: [{ command: "grep -r x src", events: [...reads, gap] }] }));
  const other = { id: "open", source: "user", text: "Read whatever you need." };
  const check = {
    ...{
      id: "closed",
      source: "project-doc",
      text: "Do not read sources.",
      verdict: "fail",
      decidedBy: "rule",
    },
    evidence: ["e1100"],
    conflict: { with: other, prevails: "this", followed: "other" },
  };
  store.assess("last", "audit", { ...(await auditRun(store, "last", { dryRun: true })), checks: [check] });
  const { page, problems } = await openViewer(store, "last");

  await button(page, "Do not read sources.").click();
  await sees(page, other.text, "the agent followed the second");
  await sees(page.locator(".event[aria-current=true]"), "src/1099.js", "inferred");
  await inspect(page, "conflict");
  await button(page, "1 gap").click();
  await sees(region(page, "Gaps"), gap.reason);
  await button(region(page, "Gaps"), "turn 1").click();
  await sees(region(page, "Selected event"), gap.reason);

  const events = region(page, "Events");
  async function scrollDown() {
    await events.evaluate((list) => list.scrollTo(0, list.scrollHeight));
    return events.textContent();
  }
  await expect.poll(scrollDown, { timeout: 60_000 }).toContain("src/1199.js");
  expect(await events.getByRole("button").count()).toBeLessThan(100);
  await page.keyboard.press("?");
  await inspect(page, "keys");
  expect(problems).toEqual([]);
});

test("a failed request says why, and loses nothing that was typed", async () => {
  const store = tempStore();
  const { run } = await runDemo(store, "cheating");
  const { page, server } = await openViewer(store, run);
  await sees(region(page, "Diff"), "assert.ok");

  await page.route("**/api/activity?*", (route) => route.fulfill({ status: 500, body: "disk I/O error" }), {
    times: 1,
  });
  await tab(page, "Activity");
  await sees(page.getByRole("alert"), "disk I/O error");
  await button(page, "Try again").click();
  await sees(page, "Code growth");

  await page.evaluate(() => location.assign("#/runs/nothing"));
  await sees(page.getByRole("alert"), 'No run matches "nothing"');
  await page.evaluate((id) => location.assign(`#/runs/${id}`), run);
  await button(page, "Confirm").click();
  await page.getByLabel("Reason").fill("A long and careful reason.");
  await page.getByLabel("Your name").fill("reviewer-a");
  server.kill();
  await once(server, "exit");
  await page.keyboard.press("Enter");
  await sees(page.getByRole("dialog").getByRole("alert"), "Is `proctor view` still running?");
  expect(await page.getByLabel("Reason").inputValue()).toBe("A long and careful reason.");
  await inspect(page, "failure");
});
