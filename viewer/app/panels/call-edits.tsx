import { type Fragment, fragmentsOf } from "../../../catalog/tools/fragments.js";
import { displayPath } from "../../../util/paths.js";
import type { CallDetail } from "../../record/record.js";
import { visible } from "../model/format.js";
import { useRun } from "../model/selection.js";
import { FragmentDiff } from "./diff.js";

/** What a call asks to take out of files and put into them. */
export function editsOf(call: CallDetail): Fragment[] {
  return fragmentsOf(call).filter(({ oldText, newText }) => oldText !== newText);
}

export function Edits({ edits }: { edits: Fragment[] }) {
  const { workspace } = useRun().overview.run;
  return edits.map(({ path, oldText, newText }, at) => (
    <div key={at} className="edit">
      {path !== edits[at - 1]?.path && (
        <code className="diff-note edit-path">{visible(displayPath(workspace, path))}</code>
      )}
      <FragmentDiff path={path} before={oldText} after={newText} />
    </div>
  ));
}
