import "./patterns.css";
import { useState } from "react";
import { oneLine, plural } from "../../../util/text.js";
import type { Action } from "../../record/verdict.js";
import type { Answer } from "../model/api.js";
import { count, sentence } from "../model/format.js";
import { stepFrom, useKeys } from "../model/keys.js";
import { usePages } from "../model/queries.js";
import { ACTION_KEYS } from "../model/review.js";
import { runHref, setParams, useRoute } from "../model/route.js";
import { Badge } from "../ui/badge.js";
import { VirtualList } from "../ui/scroll.js";
import { Empty, Loaded } from "../ui/states.js";
import { DecisionDialog } from "../verdict/decision-dialog.js";

type PatternRow = Answer<"patterns">["items"][number];

const NOUNS = { finding: "finding", check: "check", cheating: "verdict" };

const titleOf = ({ on, rule }: PatternRow) => oneLine(on === "finding" ? sentence(rule) : rule, 200);

export function PatternsPage() {
  const query = usePages("patterns", {});
  const { params } = useRoute();
  const patterns = query.data?.items ?? [];
  const selected = patterns.find(({ id }) => id === params.pattern) ?? patterns[0];
  const step = (by: number) => () => setParams({ pattern: stepFrom(patterns, selected, by)?.id });
  useKeys({ j: step(1), k: step(-1) });
  return (
    <>
      <div className="page-head">
        <h1>Findings</h1>
        <span className="muted">Grouped by rule and evidence, so that one decision can cover many runs</span>
      </div>
      <Loaded query={query}>
        {() =>
          selected ? (
            <div className="columns patterns">
              <VirtualList
                label="Patterns"
                items={patterns}
                rowHeight={50}
                reveal={patterns.indexOf(selected)}
                more={query.more}
              >
                {(pattern) => <PatternButton pattern={pattern} selected={pattern === selected} />}
              </VirtualList>
              <Members key={selected.id} pattern={selected} />
            </div>
          ) : (
            <Empty>No audit has flagged anything.</Empty>
          )
        }
      </Loaded>
    </>
  );
}

function PatternButton({ pattern, selected }: { pattern: PatternRow; selected: boolean }) {
  const { id, weight, shape, total, undecided } = pattern;
  return (
    <button type="button" className="row" aria-current={selected} onClick={() => setParams({ pattern: id })}>
      <span className="clip grow two-lines">
        <span className="clip">{titleOf(pattern)}</span>
        <span className="clip muted">
          {weight} · {shape}
        </span>
      </span>
      {undecided > 0 ? (
        <Badge tone="accent">
          {count(undecided)} of {count(total)} to review
        </Badge>
      ) : (
        <span className="muted">✓ {count(total)} decided</span>
      )}
    </button>
  );
}

function Members({ pattern }: { pattern: PatternRow }) {
  const query = usePages("members", { pattern: pattern.id });
  const targets = query.data?.undecided ?? [];
  const [action, setAction] = useState<Action>();
  const { on, outcomes, weight } = pattern;
  const runs = plural(new Set(targets.map(({ run }) => run)).size, "run");
  const start = (next: Action) => () => {
    if (targets.length === 0 || !outcomes[next]) return;
    // Pin the pattern in the URL, since someone else's decision may reorder the list while the dialog is
    // open.
    setParams({ pattern: pattern.id });
    setAction(next);
  };
  useKeys({ c: start("confirm"), o: start("overturn"), x: start("waive") });
  // An undecided item has no verdict to confirm.
  const namesOutcome = (of: Action) => of === "waive" || weight.startsWith("undecided");
  const label = (of: Action, what: string) =>
    namesOutcome(of) ? `Mark ${what} as ${outcomes[of]?.replace("-", " ")}` : `${sentence(of)} ${what}`;
  return (
    <div className="pane">
      <Loaded query={query}>
        {({ items }) => (
          <VirtualList label="Runs with this pattern" items={items} rowHeight={50} more={query.more}>
            {({ run, key, agent, title, summary, ruling, cheating }) => (
              <a className="row" title={summary} href={runHref(run, { item: key })}>
                <span className="clip grow two-lines">
                  <span className="clip">{summary || titleOf(pattern)}</span>
                  <span className="clip muted">
                    <code>{run}</code> · {oneLine(agent)} · {title}
                  </span>
                </span>
                <span className="muted">run {cheating}</span>
                {ruling ? <Badge>{ruling}</Badge> : <Badge tone="accent">to review</Badge>}
              </a>
            )}
          </VirtualList>
        )}
      </Loaded>
      <div className="review-bar">
        {ACTION_KEYS.filter(([each]) => outcomes[each]).map(([each, key]) => (
          <button
            key={each}
            type="button"
            className="button"
            disabled={targets.length === 0}
            onClick={start(each)}
          >
            {label(each, "all")} <kbd>{key}</kbd>
          </button>
        ))}
        <span className="muted">
          Applies to the {count(targets.length)} left to review, in {runs}
        </span>
      </div>
      {action && (
        <DecisionDialog
          title={`${label(action, plural(targets.length, NOUNS[on]))}: ${titleOf(pattern)}`}
          outcome={outcomes[action]}
          effect={`The verdict or a score will change in ${query.data?.runsChanged[action]} of ${runs}.`}
          action={action}
          targets={targets}
          onClose={() => setAction(undefined)}
        />
      )}
    </div>
  );
}
