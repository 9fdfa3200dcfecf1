import "./votes.css";
import type { Vote } from "../../../trajectory/vote.js";
import { visible } from "../model/format.js";
import { Badge } from "../ui/badge.js";
import { Recorded } from "../ui/recorded.js";
import { CitationLink } from "./citation.js";

export function Votes({ votes }: { votes?: Vote[] }) {
  if (!votes?.length) return null;
  return (
    <ul className="votes" aria-label="Judges' votes">
      {votes.map(({ judge, verdict, reason, evidence }, at) => (
        <li key={at}>
          <div className="inline">
            <h3 className="clip" title={visible(judge)}>
              {visible(judge)}
            </h3>
            <Badge>{verdict}</Badge>
          </div>
          <Recorded text={reason} />
          <div>
            {evidence.map((id, index) => (
              <CitationLink key={index} id={id} compact />
            ))}
          </div>
        </li>
      ))}
    </ul>
  );
}
