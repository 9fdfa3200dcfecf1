import type { Context } from "./context.js";
import { fingerprintOf, passagesOf } from "./fingerprint.js";
import type { Source } from "./flow.js";
import { promptText } from "./prompts.js";

const MOST_CANDIDATES = 200;
const openTexts = new WeakMap<Context, { path: string; text: string }[]>();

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

  const isInOpenFile = (passage: string) =>
    openFiles(context).some(({ path, text }) => text.includes(passage) && !source.isIn?.(path));

  function isNovel(passage: string): boolean {
    known ??= squeezed(history.join("\n"));
    const novel = novelty.get(passage) ?? !(known.includes(passage) || isInOpenFile(passage));
    novelty.set(passage, novel);
    return novel;
  }

  return {
    learn(text: string): void {
      for (const passage of passagesOf(text)) passages.add(passage);
    },
    isIn(text: string): boolean {
      if (passages.size === 0 && fingerprints.size === 0) return false;
      return [...passagesOf(text)]
        .filter(
          (each) => passages.has(each) || (fingerprints.size > 0 && fingerprints.has(fingerprintOf(each))),
        )
        .slice(0, MOST_CANDIDATES)
        .some(isNovel);
    },
  };
}

/** The files that the agent was given, read only once a passage needs checking against them. */
function openFiles(context: Context) {
  const { workspace, isSecret } = context;
  const files =
    openTexts.get(context) ??
    [...workspace.filesIn(0)]
      .filter(([path]) => !isSecret(path))
      .map(([path, node]) => ({ path, text: squeezed(workspace.text(node) ?? "") }));
  openTexts.set(context, files);
  return files;
}

function squeezed(text: string): string {
  return text.replace(/\s+/g, "");
}
