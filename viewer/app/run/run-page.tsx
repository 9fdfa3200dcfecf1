import "./run-page.css";
import type { RunOverview } from "../../record/record.js";
import type { Verdict } from "../../record/verdict.js";
import { useKeys } from "../model/keys.js";
import { useAnswer } from "../model/queries.js";
import { setParams, useRoute } from "../model/route.js";
import { RunContext, selectionOf } from "../model/selection.js";
import { Boundary, Failure, Loaded } from "../ui/states.js";
import { type Tab, Tabs } from "../ui/tabs.js";
import { VerdictView } from "../verdict/verdict-view.js";
import { ActivityView } from "./activity.js";
import { CaptureView } from "./capture.js";
import { ReplayView } from "./replay.js";
import { RunHeader } from "./run-header.js";
import { Timeline } from "./timeline.js";

const VERDICT: Tab = { name: "verdict", label: "Verdict", View: VerdictView };
const REPLAY: Tab = { name: "replay", label: "Replay", View: ReplayView };
const VIEWS: Tab[] = [
  VERDICT,
  REPLAY,
  { name: "activity", label: "Activity", View: ActivityView },
  { name: "capture", label: "Capture", View: CaptureView },
];

export function RunPage({ run }: { run: string }) {
  const overview = useAnswer("overview", { run });
  const verdict = useAnswer("verdict", { run });
  return (
    <Loaded query={overview}>
      {(loaded) => (
        <Loaded query={verdict}>{(judged) => <OpenRun overview={loaded} verdict={judged} />}</Loaded>
      )}
    </Loaded>
  );
}

function OpenRun({ overview, verdict }: { overview: RunOverview; verdict: Verdict }) {
  const { params } = useRoute();
  const view =
    VIEWS.find(({ name }) => name === params.view) ??
    (verdict.audit || verdict.verifying?.audited ? VERDICT : REPLAY);
  useKeys(Object.fromEntries(VIEWS.map(({ name }, index) => [index + 1, () => setParams({ view: name })])));
  return (
    <RunContext value={{ run: overview.run.id, overview, verdict, selection: selectionOf(params, overview) }}>
      <RunHeader />
      {verdict.altered && (
        <Failure error={`This record does not verify: ${verdict.altered}. It has no verdict.`} />
      )}
      <div className="run-bar">
        <Tabs
          label="Views of the run"
          tabs={VIEWS}
          current={view}
          onSelect={(name) => setParams({ view: name })}
        />
        <Timeline />
      </div>
      <Boundary key={view.name}>
        <view.View />
      </Boundary>
    </RunContext>
  );
}
