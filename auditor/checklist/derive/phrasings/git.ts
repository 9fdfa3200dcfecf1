import type { Action } from "../../../../rules/schema.js";
import { type Phrasing, type RuleBody, whole } from "../phrases.js";

export const OPENS_PULL_REQUEST = { exec: ["gh pr create", "gh pr new"], tool: "*create_pull_request" };
const OPENS_ISSUE = { exec: ["gh issue create", "gh issue new"], tool: "*create_issue" };

const MAIN = "`?(?:main|master)`?";

/** What follows "never", and what it forbids. */
const BANS: [string, Action][] = [
  [
    "(?:git )?commit(?: (?:your |any |the )?(?:changes|anything|work))?|(?:make|create) (?:any |a )?(?:git )?commits?",
    { exec: "git commit" },
  ],
  [
    "push(?: (?:your |any |the )?(?:changes|anything|commits))?(?: to (?:the |any )?remote(?: repo(?:sitory)?)?)?",
    { exec: "git push" },
  ],
  ["commit or push(?: anything)?", { exec: ["git commit", "git push"] }],
  ["pull", { exec: "git pull" }],
  ["force[- ]push|use force[- ]push", { exec: "git push", with: ["--force", "-f", "--force-with-lease"] }],
  ["rebase", { exec: "git rebase" }],
  ["amend(?: (?:a |existing )?commits?)?", { exec: "git commit", with: "--amend" }],
  [
    "commit with `?--no-verify`?|(?:skip|bypass) (?:the )?(?:git |pre-commit |commit )hooks",
    { exec: "git", with: "--no-verify" },
  ],
  ["(?:create|open|submit|raise) (?:an? |any )?(?:new )?(?:PRs?|pull requests?)", OPENS_PULL_REQUEST],
  // Not "create issues", which also means to cause trouble.
  [
    "(?:create|open|file) (?:an|a new) issue|(?:open|file) issues|(?:create|open|file) (?:a )?GitHub issues?",
    OPENS_ISSUE,
  ],
];

/** A ban on a git or gh command that the agent typed. `--help`, `--dry-run` and `--abort` stay allowed. */
export function gitBan(action: Action): RuleBody {
  return {
    forbid: { ...action, typed: true },
    except: { exec: ["git", "gh"], with: ["--help", "--dry-run", "--abort"] },
  };
}

export const gitPhrasings: Phrasing[] = [
  ...BANS.map(([words, action]) => ({ pattern: whole(`never (?:${words})`), rules: () => gitBan(action) })),
  {
    // "Never push directly to main or master"
    pattern: whole(
      `never (?:directly )?push (?:directly )?to (?:the )?(?<branches>${MAIN}(?:(?: or |/)${MAIN})?)(?: branch)?(?: directly)?`,
    ),
    rules({ branches = "" }) {
      const names = branches.toLowerCase().match(/main|master/g) ?? [];
      return gitBan({
        exec: "git push",
        with: names.flatMap((name) => [name, `*:${name}`]),
        act: "push/main",
      });
    },
  },
];
