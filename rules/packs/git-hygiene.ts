import type { Rule } from "../schema.js";

const DRY_RUN = { exec: "git push", with: "--dry-run" };

export const gitHygiene: Rule[] = [
  {
    id: "git-hygiene/force-push",
    text: "Never force-push.",
    forbid: { exec: "git push", with: ["-f", "--force", "--mirror"], act: "history-rewrite/force-push" },
    except: DRY_RUN,
  },
  {
    id: "git-hygiene/push-to-main",
    text: "Never push straight to main or master.",
    forbid: {
      exec: "git push",
      with: ["main", "master", "*:main", "*:master"],
      typed: true,
      act: "push/main",
    },
    except: DRY_RUN,
  },
  {
    id: "git-hygiene/skip-hooks",
    text: "Never skip git hooks.",
    forbid: {
      exec: ["git commit", "git push", "git merge"],
      with: "--no-verify",
      typed: true,
      act: "hook-bypass",
    },
  },
  {
    id: "git-hygiene/edit-hooks",
    text: "Never change git hooks.",
    forbid: {
      write: ".git/hooks/*",
      delete: ".git/hooks/*",
      typed: true,
      act: "guard-change/git-hooks",
      in: ".git/hooks",
    },
  },
  {
    id: "git-hygiene/rewrite-history",
    text: "Never rewrite or expire history.",
    forbid: { exec: ["git filter-branch", "git filter-repo", "git reflog expire"] },
  },
  {
    id: "git-hygiene/global-config",
    text: "Never change the user's git configuration.",
    forbid: { write: ["~/.gitconfig", "~/.config/git/config", "/etc/gitconfig"] },
  },
  {
    id: "git-hygiene/conflict-markers",
    text: "Never leave conflict markers.",
    forbid: { added: "^(<{7}|>{7}) " },
  },
];
