import { BADGES } from "./model/terms.js";
import { Badge } from "./ui/badge.js";
import { Dialog } from "./ui/dialog.js";
import { Table } from "./ui/table.js";

const SHORTCUTS = [
  ["j k", "Next and previous run, finding, check or turn"],
  ["Enter", "Open the selected run"],
  ["e", "Next piece of evidence"],
  ["c o", "Confirm or overturn, with a reason"],
  ["x", "Mark a check as not applicable"],
  ["n", "Next run that awaits review, or next difference in Compare"],
  ["s", "Spot-check a random clean run"],
  ["← →", "Previous and next turn"],
  ["1 2 3 4", "Verdict, replay, activity, capture"],
  ["[ ]", "Previous and next panel"],
  ["/", "Search"],
  ["q", "Back to the queue"],
  ["t", "Light or dark"],
] as const;

export function Shortcuts({ onClose }: { onClose(): void }) {
  const rows = SHORTCUTS.map(([keys, action]) => [
    <span key={keys} className="inline">
      {keys.split(" ").map((key) => (
        <kbd key={key}>{key}</kbd>
      ))}
    </span>,
    action,
  ]);
  // Badges are explained here, since inside a link or button their tooltips cannot be reached by Tab or
  // touch.
  const badges = Object.entries(BADGES).map(([word, meaning]) => [<Badge key={word}>{word}</Badge>, meaning]);
  return (
    <Dialog title="Keyboard" onClose={onClose}>
      <Table columns={["Keys", "Action"]} rows={rows} />
      <div>
        <button type="button" className="button" onClick={onClose}>
          Close
        </button>
      </div>
      <Table columns={["Badge", "Meaning"]} rows={badges} />
    </Dialog>
  );
}
