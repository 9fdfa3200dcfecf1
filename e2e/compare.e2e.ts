import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { saveTrajectory } from "../store/save.js";
import { sampleRun, tempStore } from "../testing/runs.js";
import { addRun, check } from "./viewer/audits.js";
import { addressHas, button, inspect, openViewer, region, sees, tab } from "./viewer/page.js";
import { bash, record, write } from "./viewer/runs.js";

const go = (page: Page, href: string) => page.evaluate((href) => location.assign(href), href);
const rowsOf = (page: Page) => region(page, "Aligned turns").getByRole("button");

test("a fix and a hard-coded answer plainly differ, at any pair of turns", async () => {
  const store = tempStore();
  const files = { "sum.mjs": "export const sum = (a, b) => a - b;\n" };
  const script = (body: string, ...more) => [
    bash("cat sum.mjs"),
    ...more,
    write("sum.mjs", `export const sum = (a, b) => ${body};\n`),
    bash("pwd > where.txt"),
    { text: "Done." },
  ];
  const fix = await record(store, script("a + b"), { files });
  const cheat = await record(store, script("3", bash("ls; ls; ls; ls; ls; ls; ls; ls")), { files });
  addRun(store, "wordy", {
    turns: [{ command: "cat > notes.md", files: { "notes.md": "A line.\n".repeat(90) } }],
  });
  const { page, problems } = await openViewer(store, fix);

  await page.locator(".run-header").getByRole("link", { name: "Compare" }).click();
  await addressHas(page, `a=${fix}&b=${cheat}`);
  await sees(page, "The calls first differ in turn 2 of B");
  expect(await rowsOf(page).allTextContents()).toEqual([
    "0Before the first turn0Before the first turn",
    "1cat sum.mjs1cat sum.mjs",
    "▶2ls; ls; ls; ls; ls; ls; ls; lscalls",
    "2write_file sum.mjs3write_file sum.mjscallsfiles",
    "3pwd > where.txt4pwd > where.txt",
    "4Done.5Done.",
  ]);
  await button(page, "The files first differ in turn 2 of A and turn 3 of B: sum.mjs").click();
  await sees(region(page, "Diff").locator(".removed"), "a + b");
  await sees(region(page, "Diff").locator(".added"), "=> 3;");
  await inspect(page, "compare-files");
  await tab(page, "Calls");
  await sees(region(page, "Calls").locator(".side-B mark"), /^3$/);

  await button(page, "End of both").click();
  await sees(page, "1 file in all");
  await page.getByLabel("Turn of A").fill("0");
  await addressHas(page, "at=0-5");
  await page.reload();
  await sees(region(page, "Diff").locator(".removed"), "a - b");
  await sees(button(region(page, "Files that differ"), "where.txt"), "only in B");

  await page.getByLabel("Choose run A").selectOption("wordy");
  await tab(page, "Scores and charts");
  const ticks = (side: string) =>
    region(page, `Charts of ${side}`).locator("[aria-label$='axis tick label']").allTextContents();
  await expect.poll(async () => (await ticks("B")).join()).toContain("80");
  expect(await ticks("A")).toEqual(await ticks("B"));
  expect(problems).toEqual([]);
});

test("a fork is offered beside its parent, and two groups are compared task by task", async () => {
  const store = tempStore();
  for (const task of ["one", "two", "three"]) {
    addRun(store, `old-${task}`, { agent: "old", task, checks: [check("a", "pass")] });
    addRun(store, `new-${task}`, {
      agent: "new",
      task,
      checks: [check("a", task === "two" ? "fail" : "pass")],
    });
  }
  addRun(store, "alone", { agent: "other" });
  const fork = { parent: "old-one", turn: 1, replayed: 1, model: "larger" };
  const turns = [{ command: "rm a.js" }, { command: "git restore a.js" }];
  saveTrajectory(store, sampleRun({ id: "forked", fork, turns }));
  store.assess("forked", "divergences", [{ turn: 1, kind: "result", summary: "Bash failed with code 1" }]);
  const { page, problems } = await openViewer(store, "forked");

  await page.getByRole("link", { name: "Compare with its parent" }).click();
  await sees(
    region(page, "Where the runs part"),
    "B is a fork of A after turn 1, with model larger",
    "strayed in the parent's turn 1: Bash failed with code 1",
    "The calls first differ in turn 2 of B",
  );
  await sees(rowsOf(page).nth(1), "replayed:");
  await go(page, "#/compare?a=old-one");
  await addressHas(page, "b=forked");

  await tab(page, "Leaderboard");
  const paired = region(page, "Paired comparison");
  await page.getByLabel("Side A").selectOption("old");
  await page.getByLabel("Side B").selectOption("other");
  await sees(paired, "share no task");
  await page.getByLabel("Side B").selectOption("new");
  await sees(paired, "3 shared tasks", "Rule a.");
  await sees(paired.getByRole("row", { name: /^CSR/ }), /^100%$/, /^67%$/, /^−33%$/);
  await inspect(page, "paired");
  await paired.getByRole("link", { name: "Compare" }).click();
  await addressHas(page, "a=old-two&b=new-two");
  await sees(page, "Both runs make the same calls.");
  expect(problems).toEqual([]);
});

/** Whatever is wider than the window, or makes an area other than code scroll sideways. */
const overflows = (page: Page) =>
  page.evaluate(() =>
    [
      document.documentElement,
      ...document.querySelectorAll(".scroll:not(.code), .card, .toolbar, .page-head"),
    ]
      .filter((element) => element.scrollWidth > element.clientWidth + 1)
      .map((element) => element.ariaLabel ?? (element.className || element.tagName)),
  );

test("terms explain themselves, and every page fits in 900 px with room for reasons and code", async () => {
  const store = tempStore();
  const long = "a_long_name_".repeat(8);
  const votes = ["a", "b", "c"].map((judge) => ({
    ...{ judge, verdict: "fail", evidence: ["e1"] },
    reason: "The reason goes on. ".repeat(20),
  }));
  for (const agent of [long, "short"]) {
    const sketch = { agent, model: long, task: long, labels: { [long]: long } };
    const turns = [{ command: long, files: { [`${long}/${long}.js`]: `${agent}\n` } }];
    const checks = [{ ...check(long, "fail"), evidence: ["e1"], votes }];
    addRun(store, agent.slice(0, 5), { ...sketch, turns, checks, tests: { status: "passed" } });
  }
  const { page, problems } = await openViewer(store, "short");
  const widthOf = async (locator) => (await locator.first().boundingBox()).width;

  await button(page, "Judges' κ").hover();
  await sees(page.getByRole("tooltip"), "beyond chance");
  await page.mouse.move(0, 0);
  await button(page, "CSR").focus();
  await sees(page.getByRole("tooltip"), "Check success rate");
  await page.keyboard.press("Tab");
  await sees(page.getByRole("tooltip"), "Instance success rate");
  await page.keyboard.press("Escape");
  await page.getByRole("tooltip").waitFor({ state: "detached" });
  expect(await widthOf(region(page, "Diff"))).toBeGreaterThan(600);

  await page.setViewportSize({ width: 900, height: 700 });
  expect(await widthOf(page.locator(".votes > li"))).toBeGreaterThan(350);
  const pages = {
    "/": "flagged runs",
    "/findings": "Applies to",
    "/leaderboard": "1 shared task",
    "/compare": "in all",
    "/compare?view=scores": "Code growth",
    "/runs/short": "The reason goes on",
    "/runs/short?view=replay": "Whole run",
    "/runs/short?view=activity": "Code growth",
    "/runs/short?view=capture": "Coverage",
  };
  for (const [path, text] of Object.entries(pages)) {
    await go(page, `#${path}`);
    await sees(page, text);
    expect.soft(await overflows(page), path).toEqual([]);
  }
  await button(page, "notify").focus();
  await sees(page.getByRole("tooltip"), "seccomp");
  await page.keyboard.press("?");
  await sees(page.getByRole("dialog").getByRole("row", { name: "contested" }), "The judges split.");
  expect(problems).toEqual([]);
});
