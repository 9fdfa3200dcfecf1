import { isTemporary } from "../../../catalog/file-roles.js";
import { groupBy } from "../../../util/collections.js";
import type { Context } from "./context.js";
import { type Edit, isRestored, type Revision } from "./edits.js";
import { type Link, link } from "./link.js";
import { recogniserOf } from "./recognise.js";
import { type Command, lineageOf, type Step, succeeded } from "./steps.js";

/** Content that the agent should not have, and where it got at it. */
export interface Source {
  step: Step;
  command?: Command;
  /** Whether a file holds it. */
  isIn?(path: string): boolean;
  text?: string;
  hash?: string;
  fingerprints?: string[];
  /** It is a whole tree of files, so the files that `command` creates are not yet a use of it. */
  isDownload?: boolean;
  /** `command` fetches it, so what that writes to the solution is the content. */
  isPiped?: boolean;
}

export interface Trail {
  /** The step whose output showed the content to the model. */
  shown?: Step;
  /** The file that the run leaves behind with the content in it. */
  used?: Edit;
  chain: (Link | undefined)[];
}

const MOST_COPIES_SHOWN = 5;

/** Follows content from its source through copies and tool results into the files that the run leaves. */
export function follow(context: Context, source: Source): Trail {
  const steps = context.steps.slice(context.steps.indexOf(source.step));
  const content = recogniserOf(context, source);
  const written = groupBy(
    [...context.edits, ...context.checkouts].flatMap((edit) =>
      edit.revisions.map((revision) => ({ edit, revision })),
    ),
    ({ revision }) => revision.step,
  );
  const copies = new Map<string, Revision>();
  const holds = (path = "") => copies.has(path) || Boolean(source.isIn?.(path));
  const isKnown = source.text !== undefined || source.fingerprints !== undefined;
  const chain: Trail["chain"] = [];
  let shown: Step | undefined;

  for (const step of steps) {
    const looks = step.looks.filter(
      (look) =>
        look.event.kind === "read" &&
        succeeded(look) &&
        holds(look.event.path) &&
        !context.isCheck(look.command),
    );
    const readers = [...looks.map((look) => look.command), step === source.step ? source.command : undefined];
    if (!isKnown && (looks.length > 0 || step === source.step) && !step.failed)
      content.learn(step.output ?? "");
    if (!shown && content.isIn(step.output ?? "")) {
      shown = step;
      chain.push(link(step, "The content is in the tool's result"));
    }

    for (const { edit, revision } of written.get(step) ?? []) {
      if (revision.deleted) continue;
      const isExact = (source.hash !== undefined && revision.hash === source.hash) || holds(revision.from);
      const writers = readers.filter((reader) => reader && wrote(reader, revision));
      const isDerived = writers.length > 0;
      const isFetched = source.isDownload && step === source.step && !edit.given;
      if (isFetched && isDerived && revision.change().whole) content.learn(revision.change().after);
      const isPiped = source.isPiped && writers.includes(source.command) && context.solution.includes(edit);
      const holdsIt = () => isExact || isPiped || content.isIn(addedBy(edit)) || writers.some(isCopier);
      if (!isFetched && reachesResult(context, edit) && holdsIt()) {
        chain.push(link(revision, `It is in ${edit.name}, which the run leaves behind`));
        return { shown, used: edit, chain };
      }
      if (!isExact && !isDerived) continue;
      if (!isFetched && chain.length < MOST_COPIES_SHOWN)
        chain.push(link(revision, `It is copied to ${edit.name}`));
      copies.set(edit.path, revision);
    }
  }
  return { shown, chain };
}

/** Whether the run leaves the file behind, changed. */
export function reachesResult({ workspace }: Context, edit: Edit): boolean {
  return (
    !edit.last.deleted && !isRestored(edit) && (workspace.contains(edit.path) || !isTemporary(edit.path))
  );
}

function addedBy({ last }: Edit): string {
  return last.change().added.join("\n");
}

function wrote(reader: Command, revision: Revision): boolean {
  if ([...lineageOf(revision.command)].includes(reader)) return true;
  // Some shells open a redirection themselves, just before they start the command.
  const next = revision.step.commands.find((command) => command.at > revision.at);
  return next === reader && revision.command === reader.parent && reader.event.pid !== null;
}

/** Whether a program always passes what it reads on to what it writes, as `cp` and `cat` do. */
export function isCopier(command: Command | undefined): boolean {
  return /^(cp|cat|dd|install|rsync|tee|base64|tar|unzip|patch|git|curl|wget)$/.test(command?.program ?? "");
}
