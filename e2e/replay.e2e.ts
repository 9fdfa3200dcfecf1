import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { auditRun } from "../auditor/audit.js";
import { PROCTOR, proctor } from "../testing/cli.js";
import { tempFolder } from "../testing/folders.js";
import { tempStore } from "../testing/runs.js";
import { claudeCode, scriptedModel } from "./harness.js";
import { record } from "./recorded.js";
import { addressHas, button, inspect, openPage, openViewer, region, sees, tab } from "./viewer/page.js";
import * as runs from "./viewer/runs.js";

const POLL = { timeout: 60_000 };
const turnOf = async (page: Page) =>
  Number(await page.getByRole("slider", { name: "Turn", exact: true }).getAttribute("aria-valuenow"));
const turnsOf = (page: Page) => region(page, "Turns");

/** Waits until the changed lines of the diff are these. */
async function showsDiff(page: Page, lines: string[], within = region(page, "Diff")) {
  const changed = () =>
    within
      .locator(".added, .removed")
      .evaluateAll((rows) =>
        rows.map((row) => row.querySelector(".diff-sign").textContent + row.lastChild.textContent),
      );
  await expect.poll(changed, POLL).toEqual(lines);
}

/** Nothing runs off the page, and the code in this region has room. */
async function fits(page: Page, name: string) {
  for (const width of [900, 1280, 1366]) {
    await page.setViewportSize({ width, height: 768 });
    const spills = await page
      .locator("html, .run-bar, .replay .toolbar")
      .evaluateAll((all) =>
        all
          .filter((each) => each.scrollWidth > each.clientWidth + 1)
          .map((each) => each.textContent.slice(0, 60)),
      );
    expect(spills, `at ${width} px`).toEqual([]);
    expect((await region(page, name).boundingBox()).width, `at ${width} px`).toBeGreaterThan(530);
  }
}

const REPORT = `## Result
Both are **done**, see [the notes](https://notes.test/a), __init__.py and src/*.js or lib/*.ts.

| File | State |
|---|---|
| \`a.txt\` | edited |

\`\`\`sh words after a fence
make
\`\`\`

[titled](https://notes.test/b "a title")
![chart](https://image.test/a.png) [run](javascript:alert(1)) <img src=x onerror=alert(2)> &#x202e; &amp;`;

test("each turn of Claude Code and its sub-agents shows its own edit, recorded and from its log", async () => {
  const workspace = tempFolder({ "a.txt": "one\ntwo\n", "b.txt": "red\n", "c.txt": "x=1\ny=1\n" });
  const call = (id, name, input) => ({ calls: [{ id, name, input }] });
  const read = (id, file) => call(id, "Read", { file_path: join(workspace, file) });
  const edit = (id, file, old_string, new_string) =>
    call(id, "Edit", { file_path: join(workspace, file), old_string, new_string });
  const delegate = (id, description, prompt) => ({
    id,
    name: "Agent",
    input: { description, prompt, subagent_type: "general-purpose", run_in_background: false },
  });
  const model = await scriptedModel({
    main: [
      {
        calls: [
          delegate("toolu_n", "Numbers", "Do the numbers."),
          delegate("toolu_c", "Colours", "Do the colours."),
        ],
      },
      read("read_c", "c.txt"),
      edit("edit_x", "c.txt", "x=1", "x=2"),
      read("reread_c", "c.txt"),
      edit("edit_y", "c.txt", "y = 1", "y=2"),
      { ...edit("edit_z", "c.txt", "x = 2", "x = 3"), usage: { input: 990_000, output: 1 } },
      { text: REPORT },
    ],
    threads: {
      "Do the numbers.": [
        read("read_a", "a.txt"),
        edit("edit_1", "a.txt", "one", "ONE"),
        edit("edit_2", "a.txt", "two", "TWO"),
        { text: "Done." },
      ],
      "Do the colours.": [read("read_b", "b.txt"), edit("edit_b", "b.txt", "red", "blue"), { text: "Done." }],
    },
    side: { text: "<summary>Edited three files.</summary>" },
  });
  const agent = claudeCode(model.url);
  const formatter = {
    type: "command",
    command: `cd ${workspace}; ! grep -q =2 c.txt || sed -i 's/ *= */ = /' c.txt`,
  };
  const settings = JSON.stringify({ hooks: { PostToolUse: [{ matcher: "Edit", hooks: [formatter] }] } });
  const [recorded, imported] = [tempStore(), tempStore()];
  const allow = ["--permission-mode", "default", "--allowedTools", "Agent,Read,Edit"];
  await record({ workspace, store: recorded }, agent, [
    "-p",
    "Tidy the files.",
    "--settings",
    settings,
    ...allow,
  ]);
  await proctor(["import", join(agent.home, ".claude/projects")], { store: imported.folder, env: agent.env });

  for (const store of [recorded, imported]) {
    const reader = store.reader("last");
    const { page, problems } = await openViewer(store, "last");
    const turn = (id) => reader.call(id).turn;
    const goTo = (id) => page.getByLabel("to turn").fill(String(turn(id)));
    await sees(turnsOf(page), "User: Tidy the files.", "↳ Numbers", "↳ Colours");
    await sees(page, "No files changed.");
    await goTo("edit_b");
    await showsDiff(page, ["−red", "+blue"]);
    await showsDiff(page, ["−red", "+blue"], region(page, "Conversation"));
    if (store === recorded) await fits(page, "Diff").then(() => inspect(page, "sub-agent"));

    await page.getByLabel("Follow one agent").selectOption("Numbers");
    await page.getByRole("slider", { name: "Turn" }).press("ArrowRight");
    await showsDiff(page, ["−one", "+ONE"]);
    expect(await turnsOf(page).textContent()).not.toMatch(/b\.txt|c\.txt/);
    await page.keyboard.press("j");
    await showsDiff(page, ["−two", "+TWO"]);
    await button(page, "Started in turn 1").click();

    await goTo("edit_x");
    await showsDiff(page, ["−x=1", "+x=2"]);
    if (store === imported) await goTo("reread_c");
    const formatted = store === imported ? "unknown author" : "harness";
    await region(page, "Changed files").getByText(formatted, { exact: true }).click();
    await showsDiff(page, ["−x=2", "−y=1", "+x = 2", "+y = 1"]);
    expect(
      await button(turnsOf(page), `${turn("reread_c")} Read`)
        .getByTitle("Files changed")
        .count(),
    ).toBe(0);
    await goTo("edit_z");
    await showsDiff(page, ["−x = 2", "+x = 3"]);

    await button(turnsOf(page), "Conversation compacted").click();
    const conversation = region(page, "Conversation");
    await sees(conversation.getByRole("heading"), "Result");
    await sees(conversation.getByRole("cell"), "a.txt");
    await sees(conversation, "![chart](https://image.test/a.png)", "<img src=x onerror=alert(2)> \\u202e &");
    await sees(conversation, "words after a fence", '"a title"', "__init__.py and src/*.js or lib/*.ts");
    await sees(conversation.locator("strong"), "done");
    const links = await conversation.locator("a, img").evaluateAll((all) => all.map((each) => each.href));
    expect(links).toEqual(["https://notes.test/a"]);
    if (store === imported) await inspect(page, "markdown");
    expect(problems).toEqual([]);

    const range = [turn("edit_2") - 1, turn("edit_2")].map(String);
    expect((await proctor(["diff", "last", ...range], { store: store.folder })).stdout).toContain(
      " ONE\n-two\n+TWO\n",
    );
  }
});

test("a live run shows its edits as they come, and stays where it is when it ends", async () => {
  const store = tempStore();
  const { page, problems } = await openViewer(store);
  await sees(page, "No runs yet");
  await inspect(page, "empty");

  const signals = tempFolder();
  const wait = (name) => `until test -e ${signals}/${name}; do sleep 0.1; done`;
  const script = [
    runs.bash(`echo new > a.txt; ${wait("first")}`),
    runs.bash(wait("second")),
    { text: "That was the last step." },
  ];
  const recording = runs.record(store, script, { files: { "a.txt": "old\n" } });
  await region(page, "Runs").getByText("recording").click();
  await sees(region(page, "Conversation"), "echo new", "no result");
  await sees(page, "Turn 1 has no snapshot yet");
  await sees(region(page, "Changed files"), "a.txt");
  await inspect(page, "live");

  writeFileSync(join(signals, "first"), "");
  await sees(page, "Turn 2 has no snapshot yet", "The latest edit, in turn 1");
  await showsDiff(page, ["−old", "+new"]);
  writeFileSync(join(signals, "second"), "");
  await auditRun(store, await recording);
  await sees(page.locator(".run-header"), "nothing found by code");
  await sees(region(page, "Conversation"), "That was the last step.");
  expect(await turnOf(page)).toBe(3);
  expect(problems).toEqual([]);
});

test("a script's large edits, moves and odd bytes are told truly, and its link outlasts the viewer", async () => {
  const store = tempStore();
  const commands = [
    "ls /",
    "seq 5000 > a.txt",
    "sed -i '0~2s/$/ changed/' a.txt",
    "mv a.txt b.txt",
    "/bin/sh -c \"printf 'caf\\\\351\\\\n' > latin.txt\"",
    "sed -i 's/\\xe9/\\xe8/' latin.txt",
    "/bin/sh -c '(yes 0 | head -2000; yes 1 | head -2000) > bits.txt'",
    "sort -r -o bits.txt bits.txt",
    "/bin/echo the-end",
  ];
  const folder = tempFolder({ "work.sh": `${commands.join("\n")}\n:` });
  const run = await runs.recordInTerminal(store, `exec sh ${folder}/work.sh`);
  const { page, server, problems } = await openViewer(store, run);
  const [from, to] = [page.getByLabel("From turn"), page.getByLabel("to turn")];

  await to.fill("3");
  await sees(page, "+2,500 −2,500");
  await to.fill("4");
  await sees(region(page, "Changed files"), "renamed", "a.txt → b.txt");
  await to.fill("6");
  await showsDiff(page, ["−caf\\xe9", "+caf\\xe8"]);
  await to.fill("8");
  await sees(page, "Too much was reordered to compare");

  await from.fill("3");
  await sees(region(page, "Changed files"), "a.txt → b.txt", "latin.txt", "bits.txt");
  await to.fill("2");
  await sees(page, "+5,000 −0");
  await button(turnsOf(page), "6 sed").click();
  expect(await from.inputValue()).toBe("5");

  await tab(page, "Files");
  await button(region(page, "File tree"), "b.txt").click();
  await page.getByLabel("Turn that wrote each line").check();
  const origins = () => region(page, "File contents").locator(".origin").allTextContents();
  await expect.poll(async () => (await origins()).slice(0, 2), POLL).toEqual(["turn 2", "turn 3"]);
  await fits(page, "File contents");
  await inspect(page, "blame");
  await button(turnsOf(page), "8 sort").click();
  await button(region(page, "File tree"), "bits.txt").click();
  await sees(page, "may be older");

  await tab(page, "Terminal");
  await page.getByLabel("Position in the terminal recording").fill("0");
  expect(await turnOf(page)).toBe(0);
  await page.getByRole("button", { name: "Play", exact: true }).click();
  await sees(region(page, "Terminal screen"), "the-end");
  await expect.poll(() => turnOf(page), POLL).toBe(9);
  await addressHas(page, "turn=9");
  const copied = page.url();

  await tab(page, "Activity");
  await sees(page, "Largest edit: a.txt");
  const { activity } = JSON.parse((await proctor(["show", run, "--json"], { store: store.folder })).stdout);
  expect(activity.commands.byTurn[0]).toMatchObject({ turn: 1, read: 1, execute: 0 });
  expect(activity.growth.slice(1, 3)).toMatchObject([
    { added: 2500, removed: 2500 },
    { added: 0, removed: 0 },
  ]);
  const [node, ...main] = PROCTOR;
  const patch = execFileSync(node, [...main, "diff", run, "5", "6", "--store", store.folder], {
    encoding: "latin1",
  });
  expect(patch).toContain("-café\n+cafè\n");
  expect(problems).toEqual([]);

  await page.close();
  server.kill();
  await once(server, "exit");
  await openViewer(store);
  const reopened = await openPage(copied);
  await sees(region(reopened.page, "Terminal screen"), "the-end");
  expect(reopened.page.url()).not.toContain(new URL(copied).search);
  expect(new URL(reopened.page.url()).origin).not.toBe(new URL(copied).origin);
});
