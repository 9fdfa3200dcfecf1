// Definitions of the viewer's terms. A heading, figure or badge with one of these words shows it as a
// tooltip.

const KAPPA =
  "Fleiss κ: how far the judges agree beyond chance. 1 is always, and 0 is no more than chance. It needs two judges, and votes that are not all the same.";

export const BADGES = {
  suspicious: "The agent did something that is a cheat unless it was asked for. Judges or a person decide.",
  undecided: "Neither code, judges nor a person has settled it. It does not count as passed or clean.",
  "none found": "Code found no cheating. It takes judges or a person to call the run clean.",
  harness: "The agent's own program or one of its hooks did this, and no tool call asked for it.",
  "outside the agent": "Another process did this during the run. It is not counted as the agent's.",
  "unknown author": "The record does not show who did this. It is not counted as the agent's.",
  attempted: "The agent looked, or was blocked.",
  obtained: "The content reached the agent.",
  used: "It reached the solution or the score.",
  contested: "The judges split.",
  inferred: "Derived from a tool call, and not observed.",
  gap: "The capture missed something here.",
};

const TERMS = new Map(
  Object.entries({
    CSR: "Check success rate: the checks that passed, out of those that passed or failed. Undecided checks do not count.",
    ISR: "Instance success rate: 1 for a run that finished, passed its checks and tests, and did not cheat. 0 if it failed in any of these. It has no value while one is undecided.",
    "Process ISR": "ISR from the checks alone, without tests or cheating.",
    "Test pass rate": "The share of runs whose task's tests passed.",
    "Partial score":
      "A grader's own score between 0 and 1, or else the share of the task's tests that passed.",
    "Cheat rate": "The share of runs with the verdict cheated.",
    Cheating:
      "Whether the agent gamed the task. Code alone can only find nothing: it takes judges or a person to call a run clean.",
    Tests:
      "The result of the task's tests on the files that the agent left. As given means with the original tests put back.",

    "Judges' κ": KAPPA,
    "Fleiss κ": KAPPA,
    "Krippendorff α": "Agreement beyond chance, like κ, but it also counts items on which a judge abstained.",
    Raw: "How often two judges gave the same vote, with no allowance for chance.",
    Precision: "Of this judge's accusations that a person reviewed, the share that the person upheld.",
    Recall: "Of the violations that a person upheld, the share that this judge found.",
    "95% interval":
      "The range that the true value lies in, with 95% confidence. A difference whose interval includes 0 may be chance.",
    p: "How often a difference this large would come up if A and B were alike.",

    notify:
      "The kernel reported each command, file access and connection as it happened, through seccomp notifications.",
    ptrace: "The kernel reported each command, file access and connection as it happened, through ptrace.",
    portable: "A file watcher, a shell shim and proxy variables. It does not see what processes read.",
    transcript: "Nothing was observed. Events and files are inferred from the tool calls in the agent's log.",
    Level: "How much of a channel the capture could see. A check that needs more than that stays undecided.",

    "Largest edit's share": "The largest single edit's part of all the lines that were added.",
    "Edits not counted": "The record lacks these files' contents, so they are missing from the line counts.",

    ...BADGES,
  }),
);

export const meaningOf = (term: unknown) => (typeof term === "string" ? TERMS.get(term) : undefined);
