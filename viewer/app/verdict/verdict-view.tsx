import "./verdict-view.css";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { conflictOf } from "../../../auditor/review/standing.js";
import { plural } from "../../../util/text.js";
import type { Action, ReviewItem } from "../../record/verdict.js";
import { ask, exportedRun } from "../model/api.js";
import { visible } from "../model/format.js";
import { stepFrom, useKeys } from "../model/keys.js";
import {
  ACTION_KEYS,
  citationsOfItem,
  openNextRun,
  openSpotCheck,
  selectItem,
  titleOfItem,
} from "../model/review.js";
import { setParams, useRoute } from "../model/route.js";
import { citationParams, useRun } from "../model/selection.js";
import { Changes } from "../panels/changes.js";
import { Conversation } from "../panels/conversation.js";
import { Events } from "../panels/events.js";
import { Badge } from "../ui/badge.js";
import { Scroll } from "../ui/scroll.js";
import { Empty, Failure, Notice } from "../ui/states.js";
import { DecisionDialog } from "./decision-dialog.js";
import { firstActOf, Happened } from "./happened.js";
import { Item } from "./item.js";
import { AgreementSection, AsideSection, HistorySection, TestsSection } from "./sections.js";

export function VerdictView() {
  const { run, verdict } = useRun();
  const { params } = useRoute();
  const { items } = verdict;
  const visited = useRef<string>(undefined);
  const chosen = items.find(({ key }) => key === params.item);
  const item = chosen ?? firstToShow(items);
  const untouched = params.turn === undefined && visited.current !== item?.key;
  useEffect(() => {
    if (!item || !untouched) return;
    visited.current = item.key;
    selectItem(item, verdict);
    const isUncited = item.on === "cheating" && citationsOfItem(item, verdict).length === 0;
    const act = isUncited && firstActOf(verdict);
    if (act) setParams(citationParams(act));
  }, [item, untouched, verdict]);

  if (verdict.verifying)
    return (
      <Empty title="Verifying the record…">Its verdict is shown once its hash chain has been checked.</Empty>
    );
  if (!item) {
    return (
      <Scroll label="Findings and checks" className="pane">
        <AsideSection audit={verdict.aside} />
        <Empty title={verdict.aside ? "This run has no audit that stands" : "This run has not been audited"}>
          <pre>proctor audit {run}</pre>
        </Empty>
      </Scroll>
    );
  }
  return (
    <div className="columns verdict">
      <Review item={item} chosen={chosen !== undefined} />
      <div className="evidence">
        <Conversation focused />
        <Events group="all" brief />
        <Changes brief />
      </div>
    </div>
  );
}

/** What awaits review, else a flagged finding or check, else the cheating verdict. */
function firstToShow(items: ReviewItem[]): ReviewItem | undefined {
  return (
    items.find(({ open }) => open) ??
    items.find(({ on, flagged }) => flagged && on !== "cheating") ??
    items[0]
  );
}

/** A check that code could not decide, and that neither a judge nor a person has looked at. */
function isUnasked(item: ReviewItem): boolean {
  return item.on === "check" && item.check.verdict === "undecided" && !item.flagged && !item.check.review;
}

function Review({ item, chosen }: { item: ReviewItem; chosen: boolean }) {
  const { run, verdict, selection } = useRun();
  const { items, audit } = verdict;
  const [action, setAction] = useState<Action>();
  const leave = useMutation({ mutationFn: (go: () => Promise<void>) => go() });
  const nextRun = () => leave.mutate(() => openNextRun(run));
  const [opening, setOpening] = useState(chosen ? undefined : item.key);
  if (opening && opening !== item.key) setOpening(undefined);
  const [unfolded, setUnfolded] = useState(false);
  const folded = items.filter(isUnasked);
  const listed = items.filter((candidate) => !isUnasked(candidate));
  const showsFolded = unfolded || folded.includes(item);
  const conflict = audit && conflictOf(audit.cheating);
  const step = (by: number) =>
    selectItem(stepFrom(showsFolded ? [...listed, ...folded] : listed, item, by) ?? item, verdict);

  function nextEvidence() {
    const citations = citationsOfItem(item, verdict);
    const current = selection.event ?? selection.message ?? selection.call;
    const next = citations[(citations.findIndex(({ id }) => id === current) + 1) % citations.length];
    if (next) setParams(citationParams(next));
  }

  /** Goes to the next open item, or the next run. Changing an earlier decision does not leave the run. */
  async function onDecided(decided: ReviewItem) {
    const fresh = await ask("verdict", { run });
    const at = fresh.items.findIndex(({ key }) => key === decided.key);
    const next = [...fresh.items.slice(at), ...fresh.items].find(({ open }) => open);
    if (next) selectItem(next, fresh);
    else if (decided.open) await openNextRun(run, { decided: true });
  }

  useKeys({
    j: () => step(1),
    k: () => step(-1),
    e: nextEvidence,
    ...(!exportedRun && {
      c: () => setAction("confirm"),
      o: () => setAction("overturn"),
      x: () => item.outcomes.waive && setAction("waive"),
      n: nextRun,
      s: () => leave.mutate(openSpotCheck),
    }),
  });

  const open = items.filter((candidate) => candidate.open).length;
  return (
    <div className="pane">
      {leave.error && <Failure error={leave.error} />}
      {conflict && <Notice>{visible(conflict)}</Notice>}
      <Scroll label="Findings and checks">
        <Happened />
        {listed.map((candidate) => (
          <Item
            key={candidate.key}
            item={candidate}
            selected={candidate === item}
            opening={candidate.key === opening}
          />
        ))}
        {folded.length > 0 && (
          <div className="item">
            <h2>
              <button
                type="button"
                className="inline"
                aria-expanded={showsFolded}
                onClick={() => {
                  setUnfolded(!showsFolded);
                  if (folded.includes(item)) selectItem(listed[0] ?? item, verdict);
                }}
              >
                <span className="item-verdict">
                  <Badge>undecided</Badge>
                </span>
                <span className="clip grow">{plural(folded.length, "check")} that code could not decide</span>
                <span className="link item-facts">{showsFolded ? "Hide" : "Show"}</span>
              </button>
            </h2>
          </div>
        )}
        {showsFolded &&
          folded.map((candidate) => (
            <Item key={candidate.key} item={candidate} selected={candidate === item} />
          ))}
        {audit?.notes?.map((note, at) => (
          <p key={at} className="muted audit-note">
            {visible(note)}
          </p>
        ))}
        {audit && <TestsSection tests={audit.tests} />}
        {audit && <AgreementSection agreement={audit.agreement} />}
        <AsideSection audit={verdict.aside} />
        <HistorySection history={verdict.history} />
      </Scroll>
      {!exportedRun && (
        <div className="review-bar">
          {ACTION_KEYS.filter(([each]) => item.outcomes[each]).map(([each, key]) => (
            <button key={each} type="button" className="button" onClick={() => setAction(each)}>
              {actionLabel(item, each)} <kbd>{key}</kbd>
            </button>
          ))}
          <span className="muted grow">{open > 0 ? `${open} to review` : "Nothing awaits review"}</span>
          <button type="button" className="button" onClick={nextRun}>
            Next run <kbd>n</kbd>
          </button>
        </div>
      )}
      {action && (
        <DecisionDialog
          title={`${actionLabel(item, action)}: ${titleOfItem(item)}`}
          outcome={item.outcomes[action]}
          action={action}
          targets={[{ run, key: item.key, state: item.state }]}
          onDecided={() => onDecided(item)}
          onClose={() => setAction(undefined)}
        />
      )}
    </div>
  );
}

/** An undecided item has no verdict to confirm, so its actions name their outcomes. */
function actionLabel(item: ReviewItem, action: Action): string {
  if (action === "waive") return "Not applicable";
  const judged = item.on === "check" ? item.check : item.on === "cheating" ? item.cheating : undefined;
  if ((judged?.review?.was.verdict ?? judged?.verdict) === "undecided")
    return `Mark as ${item.outcomes[action]}`;
  return action === "confirm" ? "Confirm" : "Overturn";
}
