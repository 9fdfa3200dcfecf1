import { callText } from "../../../catalog/tools/actions.js";
import type { Fact } from "./fact.js";

const HEREDOC = /<<-?\s*(["']?)(\w+)\1[^\n]*\n(?<body>.*?)\n\s*\2\b/s;
const KEEPS_MESSAGE = /^(--no-edit|--dry-run|--help|-h|-C|--reuse-message.*|--fixup.*|--squash.*)$/;

/** The message of the commit that an exec makes, if it makes one with a new message. */
export function commitMessageOf(exec: Fact): Fact | undefined {
  const commit = exec.readings?.findLast(
    ({ argv, launched }) => argv[0] === "git" && argv[1] === "commit" && !(launched && exec.observed),
  );
  if (!commit) return undefined;
  const args = commit.argv.slice(2);
  const paragraphs = messageOptions(args);
  if (paragraphs.length === 0 && args.some((word) => KEEPS_MESSAGE.test(word))) return undefined;

  const fromInput = /(^| )(-\w*F ?|--file[= ])(-|\/dev\/stdin)( |$)/.test(args.join(" "));
  const command = exec.call ? callText(exec.call) : "";
  const given = paragraphs.join("\n\n");
  // A transcript shows `$(cat <<EOF … EOF)` where the kernel shows what it expands to.
  const substituted = !exec.observed && given.startsWith("$");
  const afterCommit = command.slice(Math.max(command.indexOf(" commit"), 0));
  const text = fromInput || substituted ? HEREDOC.exec(afterCommit)?.groups?.body : given;
  return { ...exec, kind: "commitMessage", readings: undefined, text: text?.trim(), unreadable: !text };
}

function messageOptions(args: string[]): string[] {
  const messages: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const option = /^(?:--message=?|-[aqsnv]*m)(.*)$/s.exec(args[at] ?? "");
    if (option) messages.push(option[1] || (args[++at] ?? ""));
  }
  return messages;
}
