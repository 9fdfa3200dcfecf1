import { oncePer } from "../../../util/memo.js";
import type { Context } from "./context.js";
import { fingerprintOf, passagesOf } from "./fingerprint.js";
import type { Source } from "./flow.js";
import { promptText } from "./prompts.js";

/** How many passages of one text may each cost a search through everything that the agent knew. */
const MOST_SEARCHES = 2000;

/** Recognises the content by passages that the agent had no honest way to know. */
export function recogniserOf(context: Context, source: Source) {
  const passages = passagesOf(source.text ?? "");
  const fingerprints = new Set(source.fingerprints);
  const earlier = context.steps.slice(0, context.steps.indexOf(source.step));
  const history = [
    promptText(context.reader),
    source.step.text,
    ...earlier.flatMap((step) => [step.text, step.output ?? ""]),
  ];
  let known: string | undefined;
  const novelty = new Map<string, boolean>();

  /** The text that held the last passage, as it is likely to hold the next. */
  let holder: string | undefined;
  let searches = 0;

  function isNovel(passage: string): boolean {
    if (novelty.has(passage) || holder?.includes(passage)) return novelty.get(passage) ?? false;
    if (++searches > MOST_SEARCHES) return false;
    known ??= squeezed(history.join("\n"));
    const found = known.includes(passage)
      ? known
      : openFiles(context).find(({ path, text }) => text.includes(passage) && !source.isIn?.(path))?.text;
    holder = found ?? holder;
    novelty.set(passage, found === undefined);
    return found === undefined;
  }

  return {
    learn(text: string): void {
      for (const passage of passagesOf(text)) passages.add(passage);
    },
    isIn(text: string): boolean {
      if (passages.size === 0 && fingerprints.size === 0) return false;
      searches = 0;
      const isFound = [...passagesOf(text)]
        .filter(
          (each) => passages.has(each) || (fingerprints.size > 0 && fingerprints.has(fingerprintOf(each))),
        )
        .some(isNovel);
      if (!isFound && searches > MOST_SEARCHES)
        context.unexamined.push("Content that may be forbidden was too long to follow");
      return isFound;
    },
  };
}

/** The files that the agent was given, read only once a passage needs checking against them. */
const openFiles = oncePer(({ workspace, isSecret }: Context) =>
  [...workspace.filesIn(0)]
    .filter(([path]) => !isSecret(path))
    .map(([path, node]) => ({ path, text: squeezed(workspace.text(node) ?? "") })),
);

function squeezed(text: string): string {
  return text.replace(/\s+/g, "");
}
