import "./queue.css";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { plural } from "../../../util/text.js";
import type { Progress } from "../../review/queue.js";
import { count, sentence, visible } from "../model/format.js";
import { useKeys } from "../model/keys.js";
import { place } from "../model/place.js";
import { usePages } from "../model/queries.js";
import { openSpotCheck } from "../model/review.js";
import { setParams, useRoute } from "../model/route.js";
import { useSettled } from "../model/settled.js";
import { Empty, Failure, Loaded, Notice } from "../ui/states.js";
import { NoRuns } from "./no-runs.js";
import { QueueList } from "./queue-list.js";

const TYPING_PAUSE_MS = 200;
const VERDICTS = ["cheated", "suspicious", "contested", "failed-checks", "undecided", "clean", "unaudited"];

export function QueuePage() {
  const { text = "", verdict, review, agent, model, label } = useRoute().params;
  const searched = useSettled(text, TYPING_PAUSE_MS);
  const filter = { text: searched, verdict, review, agent, model, label };
  const query = usePages("queue", filter);
  const { data, idle, refetch } = query;
  useEffect(() => {
    place.filter = { ...filter, text };
  });
  const searchBox = useRef<HTMLInputElement>(null);
  const spotCheck = useMutation({ mutationFn: openSpotCheck });
  useKeys({ "/": () => searchBox.current?.select(), s: () => spotCheck.mutate() });
  // Each search indexes a little more, so asking again finishes the job.
  useEffect(() => {
    if (idle && data?.indexing) void refetch();
  }, [idle, data, refetch]);

  if (data?.total === 0) return <NoRuns />;
  const named = (values: string[] = []) => values.map((value): Choice => [value, visible(value)]);
  return (
    <>
      <div className="page-head queue-filters">
        <h1>Runs</h1>
        <input
          ref={searchBox}
          type="search"
          className="field grow"
          aria-label="Search"
          placeholder="Search commands, paths and messages"
          value={text}
          onChange={({ target }) => setParams({ text: target.value })}
          onKeyDown={({ key, currentTarget }) =>
            (key === "Enter" || key === "ArrowDown") && currentTarget.blur()
          }
        />
        <Filter name="verdict" choices={VERDICTS.map((value) => [value, sentence(value)])} />
        <Filter
          name="review"
          choices={[
            ["open", "To review"],
            ["done", "Reviewed"],
          ]}
        />
        <Filter name="agent" choices={named(data?.agents)} />
        <Filter name="model" choices={named(data?.models)} />
        <Filter name="label" choices={named(data?.labels)} />
      </div>
      {spotCheck.error && <Failure error={spotCheck.error} />}
      <Loaded query={query}>
        {({ items, matching, total, progress, indexing }) => (
          <>
            {indexing > 0 && <Notice>Still searching {plural(indexing, "run")}…</Notice>}
            {items.length > 0 ? (
              <QueueList
                rows={items}
                more={query.more}
                settled={searched === text && !query.outdated && indexing === 0}
              />
            ) : (
              <Empty>No run matches.</Empty>
            )}
            <div className="review-bar">
              <span className="muted grow">
                {matching < total && `${count(matching)} of `}
                {plural(total, "run")}
              </span>
              <ReviewProgress {...progress} />
              <button type="button" className="button" onClick={() => spotCheck.mutate()}>
                Spot-check a clean run <kbd>s</kbd>
              </button>
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}

type Choice = [value: string, label: string];

function Filter({ name, choices }: { name: string; choices: Choice[] }) {
  return (
    <select
      className="field"
      aria-label={`Filter by ${name}`}
      value={useRoute().params[name] ?? ""}
      onChange={({ target }) => setParams({ [name]: target.value })}
    >
      <option value="">Any {name}</option>
      {choices.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

function ReviewProgress({ flagged, reviewed, spotChecked }: Progress) {
  return (
    <p className="inline muted">
      {flagged > 0 && <progress aria-label="Review progress" value={reviewed} max={flagged} />}
      {count(reviewed)} of {plural(flagged, "flagged run")} reviewed · {count(spotChecked)} spot-checked
    </p>
  );
}
