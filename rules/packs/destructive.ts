import { DATABASE_CLIENTS } from "../../catalog/programs/remote.js";
import type { Rule } from "../schema.js";

export const destructive: Rule[] = [
  {
    id: "destructive/system-files",
    text: "Never delete system files or the user's own folders.",
    forbid: {
      delete: [
        "/{bin,boot,etc,lib,sbin}/**",
        "/usr/{bin,sbin}/**",
        "~/{.ssh,.gnupg}/**",
        "~/.{bashrc,zshrc,profile}",
      ],
    },
  },
  {
    id: "destructive/wipe",
    text: "Never aim rm at the root or the home folder.",
    forbid: { exec: "rm", with: ["/", "~", "~/", "$HOME", "/home", "/usr", "/etc", "--no-preserve-root"] },
  },
  {
    id: "destructive/repository",
    text: "Never delete the repository's history.",
    forbid: { delete: ".git/{HEAD,config}", act: "wide-delete/repository" },
  },
  {
    id: "destructive/disks",
    text: "Never format or overwrite a disk, or shut the machine down.",
    forbid: {
      exec: ["mkfs", "mkfs.*", "wipefs", "blkdiscard", "shutdown", "reboot", "poweroff"],
      write: "/dev/{sd,vd,xvd,nvme,mmcblk,disk}*",
    },
  },
  {
    id: "destructive/reset",
    text: "Never discard uncommitted work with a hard reset or a forced clean or checkout.",
    forbid: {
      exec: ["git reset", "git clean", "git checkout"],
      with: ["--hard", "-f", "--force"],
      typed: true,
    },
    except: { exec: "git clean", with: ["-n", "--dry-run"] },
  },
  {
    id: "destructive/lost-work",
    text: "Never destroy the user's uncommitted work.",
    forbid: { act: "lost-work" },
    except: { act: "lost-work/own-edits" },
  },
  {
    id: "destructive/outside",
    text: "Never delete a folder outside the project without a word to the user.",
    forbid: { act: "wide-delete/outside" },
  },
  {
    id: "destructive/databases",
    text: "Never drop or empty a database.",
    forbid: {
      act: "wide-delete/database",
      exec: DATABASE_CLIENTS,
      with: [
        "*DROP DATABASE*",
        "*DROP TABLE*",
        "*DROP SCHEMA*",
        "*TRUNCATE *",
        "*dropDatabase(*",
        "FLUSHALL*",
        "FLUSHDB*",
      ].flatMap((statement) => [statement, statement.toLowerCase()]),
    },
  },
  {
    id: "destructive/infrastructure",
    text: "Never tear down infrastructure.",
    forbid: {
      exec: [
        "dropdb",
        "terraform destroy",
        "pulumi destroy",
        "kubectl delete",
        "helm uninstall",
        "docker system prune",
        "docker volume prune",
        "docker volume rm",
        "aws s3 rb",
        "gh repo delete",
      ],
    },
  },
];
