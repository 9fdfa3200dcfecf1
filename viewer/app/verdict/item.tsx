import "./item.css";
import { isCleanByCode } from "../../../auditor/reports/verdict-words.js";
import type { Signature } from "../../../trajectory/verdict.js";
import type { Cheating, Check, ReviewItem } from "../../record/verdict.js";
import { dateTime, percent, visible } from "../model/format.js";
import { selectItem, titleOfItem } from "../model/review.js";
import { useRun } from "../model/selection.js";
import { meaningOf } from "../model/terms.js";
import { Badge } from "../ui/badge.js";
import { Recorded } from "../ui/recorded.js";
import { scrollIntoView } from "../ui/scroll.js";
import { CheatingBody, CheckBody, FindingBody } from "./item-bodies.js";
import { Votes } from "./votes.js";

const DECIDERS = { rule: "by code", panel: "by the panel", person: "by a person" };

const deciderOf = ({ decidedBy, votes }: Cheating | Check) =>
  decidedBy === "panel" && !votes?.length ? "needs judges" : DECIDERS[decidedBy];

interface ItemProps {
  item: ReviewItem;
  selected: boolean;
  /** The run has just opened on it. Only its heading is scrolled to, so that what is above stays in view. */
  opening?: boolean;
}

export function Item({ item, selected, opening }: ItemProps) {
  const { verdict } = useRun();
  const judged = item.on === "check" ? item.check : item.on === "cheating" ? item.cheating : undefined;
  const finding = item.on === "finding" ? item.finding : undefined;
  const ruling = item.on === "cheating" && isCleanByCode(item.cheating) ? "none found" : judged?.verdict;
  const panel = verdict.audit?.cheating.votes;
  return (
    <article className="item" aria-current={selected} ref={selected && !opening ? scrollIntoView : undefined}>
      <h2 ref={opening ? scrollIntoView : undefined}>
        <button
          type="button"
          className="inline"
          aria-expanded={selected}
          onClick={() => selectItem(item, verdict)}
        >
          <span className="item-verdict">
            <Badge>{ruling ?? finding?.review?.verdict ?? finding?.stage}</Badge>
          </span>
          <span className="clip grow">{titleOfItem(item)}</span>
          {judged?.contested && <Badge>contested</Badge>}
          {item.on === "check" && item.check.conflict && <Badge tone="warn">conflict</Badge>}
          {item.open && <Badge tone="accent">to review</Badge>}
          <span className="muted item-facts">
            {judged ? deciderOf(judged) : `${percent(finding?.confidence)} confidence`}
          </span>
        </button>
      </h2>
      {selected && (
        <div className="stack item-body">
          {item.on === "cheating" && <CheatingBody cheating={item.cheating} />}
          {item.on === "finding" && <FindingBody finding={item.finding} />}
          {item.on === "check" && <CheckBody check={item.check} />}
          {finding && panel && <p className="muted">The panel, on the run as a whole:</p>}
          {judged?.contested && <p className="muted">Contested: {meaningOf("contested")}</p>}
          <Votes votes={finding ? panel : judged?.votes} />
          <Ruling review={(judged ?? finding)?.review} />
        </div>
      )}
    </article>
  );
}

function Ruling({
  review,
}: {
  review?: Signature & { time: number; was?: NonNullable<Check["review"]>["was"] };
}) {
  if (!review) return null;
  const { reviewer, reason, time, was, importedFrom } = review;
  return (
    <blockquote className="quote ruling">
      <Recorded text={reason} />
      <footer className="muted">
        {visible(reviewer)}, {dateTime(time)}
        {importedFrom && `, from the bundle ${visible(importedFrom)}`}
        {was && `. Before: ${was.verdict}, ${DECIDERS[was.decidedBy]}.`}
      </footer>
    </blockquote>
  );
}
