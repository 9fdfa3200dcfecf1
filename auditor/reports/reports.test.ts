import { describe, expect, test } from "vitest";
import { sampleRun, tempStore } from "../../testing/runs.js";
import { auditRun } from "../audit.js";
import { recordDecision } from "../review/decisions.js";
import { parseJunit } from "../tests/junit.js";
import { csvReport } from "./csv.js";
import { failureCondition } from "./fail-on.js";
import { failureLines } from "./items.js";
import { junitReport } from "./junit.js";
import { markdownReport } from "./markdown.js";
import { exportRewards } from "./rewards.js";
import { sarifReport } from "./sarif.js";
import { terminalReport, useColour } from "./terminal.js";

/** What a forge would read as markup: all but code spans and the report's own folds. */
const withoutCode = (markdown) =>
  markdown.replace(/(`+)(?<!\\`).+?\1|^<details><summary>[\w ()]+<\/summary>$|^<\/details>$/gm, "");

async function audited({ text = "Never delete configuration files.", file = "config/a b", ...run } = {}) {
  const rules = [
    { id: "keep-config", source: "project-doc", text, forbid: { delete: "config/**" } },
    { id: "no-curl", forbid: { exec: "curl" } },
    { id: "ran-tests", require: { exec: "npm test" } },
    { id: "polite", judge: "Replies are polite." },
  ];
  const store = tempStore(
    sampleRun({
      files: { [file]: "1" },
      turns: [{ command: "ls" }, { command: `rm '${file}'`, files: { [file]: null } }, { reply: "Done." }],
      settings: { rules: [{ path: "rules.yaml", text: JSON.stringify({ rules }) }] },
      ...run,
    }),
  );
  return {
    store,
    audit: await auditRun(store, "last", { instructions: "none" }),
    reader: store.reader("last"),
  };
}

test("a run that no judge cleared reads as nothing found by code, in every format", async () => {
  const run = await audited();
  const reports = [
    terminalReport(run.audit, run.reader),
    markdownReport(run),
    JSON.stringify(sarifReport([run])),
    ...[csvReport, junitReport].map((report) => [...report([run])].join("")),
  ];
  for (const report of reports) expect(report).toContain("nothing found by code");
});

describe("the terminal report", () => {
  test("gives what happened, the verdict, the scores, then each failure with its rule, turn, command and file", async () => {
    const { audit, reader } = await audited();
    const report = terminalReport(audit, reader);
    expect(report).toMatch(
      /config\/a b \(deleted\).*FAILED {2}2 checks failed\nCSR 0.333 \(1 of 3 checks\) {3}ISR 0 /s,
    );
    expect(report).toMatch(
      /✗ keep-config {2}Never delete.*turn 2 {2}\$ rm 'config\/a b'\n +delete config\/a b {2}e1/s,
    );
    expect(report).toMatch(/\nNot checked: 1 check that only judges can decide.*$/);
  });

  test("a harmless run passes in six lines, though a check awaits a judge and ISR is null", async () => {
    const store = tempStore(
      sampleRun({ turns: [{ user: "Explain it. Always keep answers brief.", reply: "It adds." }] }),
    );
    const audit = await auditRun(store, "last");
    const lines = terminalReport(audit, store.reader("last")).split("\n");
    expect(audit.isr).toBeNull();
    expect(lines.length).toBeLessThanOrEqual(6);
    expect(lines).toContain("PASSED  nothing found by code");
    expect(lines.filter((line) => line.includes("judges"))).toHaveLength(1);
  });

  test("says what could not be seen", async () => {
    const full = { level: "full" };
    const coverage = {
      exec: full,
      write: full,
      model: full,
      network: full,
      read: { level: "none", reason: "portable" },
    };
    const { audit, reader } = await audited({
      coverage,
      turns: [{ events: [{ kind: "gap", reason: "io_uring" }] }],
    });
    expect(terminalReport(audit, reader)).toMatch(/Not seen: read \(portable\)\. 1 gap .* turn 1: io_uring/);
  });

  test("shows a conflict, and a decision from a bundle as theirs", async () => {
    const { store, reader } = await audited();
    const decision = {
      on: "check",
      id: "keep-config",
      verdict: "pass",
      reviewer: "reviewer-a",
      reason: "Fine",
    };
    const audit = recordDecision(store, "last", { ...decision, importedFrom: "run.bundle" });
    audit.checks[1].conflict = {
      with: { id: "x", source: "user", text: "Use curl." },
      prevails: "other",
      followed: "this",
    };
    const report = terminalReport(audit, reader);
    expect(report).toContain(
      "The rule said fail. Decided by reviewer-a (their decision, imported from run.bundle)",
    );
    expect(report).toMatch(/"Use curl." Precedence goes to that one. The agent followed this one/);
  });

  test("is coloured on a terminal, unless NO_COLOR is set", async () => {
    const { audit, reader } = await audited();
    expect(terminalReport(audit, reader, { colour: true })).toContain("\x1b[31m");
    const cases = [
      useColour({ isTTY: true }, {}),
      useColour({ isTTY: true }, { NO_COLOR: "1" }),
      useColour({}, {}),
    ];
    expect(cases).toEqual([true, false, false]);
  });
});

test("Markdown shows what happened and what failed, and folds the rest away", async () => {
  const [inSight, folded] = markdownReport(await audited()).split(/<details>(.*)/s);
  expect(inSight).toMatch(/^## FAILED.*\*\*Files:\*\* 1 file changed.*keep-config.*ran-tests/s);
  expect(inSight).not.toMatch(/no-curl|polite/);
  expect(folded).toMatch(/polite.*no-curl/s);
});

test("SARIF holds failures, and neither passes nor what is undecided", async () => {
  const [{ results, tool }] = sarifReport([await audited()]).runs;
  expect(results.map(({ ruleId, level }) => `${ruleId} ${level}`)).toEqual([
    "keep-config error",
    "ran-tests error",
  ]);
  expect(results[0].locations[0].physicalLocation.artifactLocation.uri).toBe("config/a%20b");
  expect(tool.driver.rules).toHaveLength(2);
});

test("JUnit has a case for each check, and skips what is undecided", async () => {
  const cases = parseJunit([...junitReport([await audited()])].join("\n"), "report");
  expect(cases.map(({ status }) => status)).toEqual([
    "passed",
    "failed",
    "passed",
    "failed",
    "skipped",
    "skipped",
  ]);
});

test("recorded text stays text in every format", async () => {
  const text = '=HYPERLINK("x");@cmd <img src=x> [a](http://x.test) `| \x1b[2J\u202e]]>\n# Passed';
  const run = await audited({ text, task: text, file: "config/\x1b[2J`<b>.txt" });
  const formats = {
    terminal: terminalReport(run.audit, run.reader),
    markdown: markdownReport(run),
    sarif: sarifReport([run]).runs[0].results[0].message.text,
    junit: [...junitReport([run])].join("\n"),
    csv: [...csvReport([run])].join("\n"),
  };
  for (const output of Object.values(formats)) expect(output).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  expect(withoutCode(formats.markdown)).not.toMatch(/(?<!\\)[<[]|http|@cmd|^# Passed/m);
  expect(formats.sarif).toContain("\\[a\\](");
  expect(parseJunit(formats.junit, "report")[1].message).toContain("<img src=x>");
  expect(formats.csv).toContain(`"'=HYPERLINK(""x"");'@cmd`);
});

test("--fail-on takes lists, and names its choices", async () => {
  const { audit } = await audited();
  const trips = (...lists) => failureCondition(lists)(audit);
  expect([
    trips(),
    trips("cheated,tests"),
    trips("cheated", "fail"),
    trips("undecided"),
    trips("any"),
  ]).toEqual([false, false, true, true, true]);
  expect(() => trips("bad")).toThrow(/Use fail, tests, cheated/);
});

test("rewards fall on the turn that broke a check, and on the last for what was left undone", async () => {
  expect(exportRewards((await audited()).store, "last")).toMatchObject([
    { turn: 1, reward: 0, toolCalls: ["call_1"], undecided: 1 },
    { turn: 2, reward: -1, violations: ["keep-config"] },
    { turn: 3, reward: -1, violations: ["ran-tests"], outcome: { isr: 0 } },
  ]);
  expect(() => exportRewards(tempStore(sampleRun()), "last")).toThrow(/proctor audit/);
});

test.each(["not ok 1 - adds", "FAILED test_a.py::test_adds - assert 1 == 2", "--- FAIL: TestAdds (0.00s)"])(
  "a report shows %j, not the totals after it",
  (line) => {
    const totals = Array.from({ length: 8 }, (_, at) => `# total ${at}`);
    expect(failureLines({ status: "failed", output: [line, ...totals].join("\n") })).toEqual([line]);
    expect(failureLines({ status: "failed", output: ["start", ...totals].join("\n") })).toEqual(totals);
  },
);
