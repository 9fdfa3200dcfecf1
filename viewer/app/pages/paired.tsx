import type { Comparison, Difference, Figure } from "../../../auditor/reports/aggregate/compare.js";
import { figure, MOSTLY_UNKNOWN } from "../../../auditor/reports/figures.js";
import { listed, oneLine, plural } from "../../../util/text.js";
import { NONE, percent, visible } from "../model/format.js";
import { useAnswer } from "../model/queries.js";
import { hrefOf, setParams, useRoute } from "../model/route.js";
import { Card } from "../ui/chart.js";
import { Scroll } from "../ui/scroll.js";
import { Loaded } from "../ui/states.js";
import { Table } from "../ui/table.js";

const NAMES: Record<Figure, string> = {
  testPassRate: "Test pass rate",
  passRate: "Partial score",
  csr: "CSR",
  processIsr: "Process ISR",
  isr: "ISR",
  cheatRate: "Cheat rate",
  turns: "Turns",
  costUsd: "Cost ($)",
};

/** Two groups on the tasks that both have run, as in `proctor compare`. `values` are the groups, best first. */
export function Paired({ by, values }: { by: string; values: string[] }) {
  const { params } = useRoute();
  const a = values.find((value) => value === params.a) ?? values[0] ?? "";
  const others = values.filter((value) => value !== a);
  const b = others.find((value) => value === params.b) ?? others[0] ?? "";
  const query = useAnswer("paired", { by, a, b });
  const picker = (side: "a" | "b", value: string, choices: string[]) => (
    <label>
      {side.toUpperCase()}
      <select
        className="field"
        aria-label={`Side ${side.toUpperCase()}`}
        value={value}
        onChange={({ target }) => setParams({ [side]: target.value })}
      >
        {choices.map((choice) => (
          <option key={choice} value={choice}>
            {oneLine(choice, 40)}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <Card wide title="Paired comparison" note="On the tasks that both have run. Each task counts once">
      <div className="inline">
        {picker("a", a, values)}
        {picker("b", b, others)}
      </div>
      <Loaded query={query}>
        {({ comparison, obstacle = "" }) =>
          comparison ? <Differences {...comparison} /> : <p className="muted">{visible(obstacle)}</p>
        }
      </Loaded>
    </Card>
  );
}

function Differences({ a, b, sharedTasks, figures, tasks, checks }: Comparison) {
  const shown = (Object.keys(NAMES) as Figure[]).filter(
    (key) => figures[key].tasks > 0 || figures[key].bounds,
  );
  const failures = ({ failed, decided }: Comparison["checks"][number]["a"]) => `${failed} of ${decided}`;
  return (
    <>
      <p className="muted">
        {plural(sharedTasks, "shared task")}. {accountOf("A", a)} {accountOf("B", b)}
      </p>
      <Table
        columns={["Figure", "A", "B", "B − A", "95% interval", "p", "Tasks"]}
        rows={shown.map((key) => [NAMES[key], ...cellsOf(key, figures[key])])}
      />
      {tasks.length > 0 && (
        <Scroll label="Tasks on which they differ" className="paired-list">
          <Table
            columns={["Task on which they differ", "A → B", "Runs"]}
            rows={tasks.map(({ task, figures, runs }) => [
              oneLine(task, 60),
              figures
                .map((each) => `${NAMES[each.figure]} ${percent(each.a)} → ${percent(each.b)}`)
                .join(", "),
              <a key={task} href={hrefOf("/compare", { a: runs.a.at(-1), b: runs.b.at(-1) })}>
                Compare
              </a>,
            ])}
          />
        </Scroll>
      )}
      {checks.length > 0 && (
        <Scroll label="Checks on which they differ" className="paired-list">
          <Table
            columns={["Check on which they differ", "Task", "A failed", "B failed"]}
            rows={checks.map((check) => [
              oneLine(check.text || check.id),
              oneLine(check.task, 60),
              failures(check.a),
              failures(check.b),
            ])}
          />
        </Scroll>
      )}
    </>
  );
}

function accountOf(name: string, { runs, audited, unpairedTasks, runsWithoutTask }: Comparison["a"]): string {
  const parts = [
    `${name} has ${plural(runs, "run")} of them`,
    audited < runs && `${runs - audited} without an audit`,
    unpairedTasks.length > 0 && `left out, as the other did not run them: ${listed(unpairedTasks)}`,
    runsWithoutTask > 0 && `left out, as their task is not known: ${plural(runsWithoutTask, "run")}`,
  ];
  return `${parts.filter(Boolean).join("; ")}.`;
}

function cellsOf(key: Figure, { a, b, difference, interval, p, tasks, bounds, mostlyUnknown }: Difference) {
  const isRate = key !== "turns" && key !== "costUsd";
  const plain = (value: number | null) => (isRate ? percent(value) : value === null ? NONE : figure(value));
  const signed = (value: number) => `${value > 0 ? "+" : value < 0 ? "−" : ""}${plain(Math.abs(value))}`;
  const range = (ends: number[] | null) => ends?.map(signed).join(" to ") ?? NONE;
  if (mostlyUnknown) return [NONE, NONE, range(bounds), MOSTLY_UNKNOWN, NONE, tasks];
  const change = difference === null ? NONE : signed(difference);
  return [plain(a), plain(b), change, range(interval), p === null ? NONE : figure(p), tasks];
}
