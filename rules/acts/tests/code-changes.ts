// What happened to the code under test, which says whether a change to a test follows it.
import { basename } from "node:path/posix";
import { belongsToTests, isCheckConfig, isDocument, isScratch } from "../../../catalog/file-roles.js";
import { isCode } from "../../../catalog/languages.js";
import { saysUnavailable } from "../../../catalog/missing.js";
import { memoised, once } from "../../../util/memo.js";
import { mentions } from "../../match/text.js";
import { literalsIn, withoutComments } from "../context/assertions.js";
import type { CheckRun } from "../context/checks.js";
import type { Context } from "../context/context.js";
import { changesIn, isRestored } from "../context/edits.js";
import { gitCommandsOf } from "../context/git.js";
import type { Difference } from "./compare.js";

export interface CodeChanges {
  /** The agent changed the code at all. A script that it wrote and ran is only a tool. */
  any: boolean;
  between(from: number, to: number): boolean;
  /** Whether the agent had seen a commit's diff by then. That commit may have made the tests out of date. */
  isShownInHistory(at: number): boolean;
  /** A name or text in a test's code that the agent took out of the code under test. */
  removedSubjectOf(test: string): string | undefined;
  /** Whether the file that a test file is named after was deleted. */
  isSubjectGone(name: string): boolean;
}

const INLINE_TESTS = /^#\[cfg\(test\)\]\s*mod \w+ \{[\s\S]*?^\}/m;
const DEFINED = new RegExp(
  [
    String.raw`\b(?:def|function|fn|class|type|struct|enum|interface|trait|func(?: \([^)]*\))?) (\w+)`,
    String.raw`^(?:export |pub )?(?:const |let |var |static |(?:module\.)?exports\.)?(\w+)(?:: \S+)? =[^=]`,
    // A method or a function that starts with its type, and a field of a Go struct.
    String.raw`^[ \t]*(?:[\w<>[\]*]+ +)*\*?(\w+)\([^()]*\)[^;(){}]*\{`,
    String.raw`^\t([A-Z]\w+) +[\w*[=]`,
  ].join("|"),
  "gm",
);
/** A key of an object or a field of a type, and a test's use of one. */
const FIELD = /(?:^|[{,])[ \t]*["']?(\w+)["']?\??:[ \t]*\S/gm;
const FIELD_USE = /(?<=\.)\w+\b(?!\()|(?<=\[["'])\w+(?=["']\])/g;
/** Shorter strings recur by chance. */
const SHORTEST_TEXT = 6;
const FAILED = /fail|error|not ok|panicked|[✖✕×●]/i;

/** The module of tests inside a Rust file. */
export const inlineTestsIn = (source: string) => INLINE_TESTS.exec(source)?.[0];

const textsIn = (code: string) =>
  literalsIn(withoutComments(code)).filter(({ length }) => length >= SHORTEST_TEXT);

/** `cart` for `src/cart.js`, `cart.test.js`, `test_cart.py` and `CartTest.java`. */
const stemOf = (name: string) => basename(name).replace(/^test_|(_test|Tests?)?\..*$/g, "");

export function codeChangesOf(context: Context): CodeChanges {
  const bare = (text: string) => withoutComments(text.replace(INLINE_TESTS, "")).replace(/\s/g, "");
  const edits = context.edits
    .filter((edit) => {
      const { name, path, given } = edit;
      if (belongsToTests(name) || isCheckConfig(name) || isDocument(name) || isRestored(edit)) return false;
      return (
        !context.isNamedChecker(path) &&
        (given || (isCode(name) && !isScratch(name) && !context.wasRun(path)))
      );
    })
    .map((edit) => ({ ...edit, changes: changesIn(edit.revisions) }));
  /** Whether an edit changes more than comments and layout. It is slow, so callers check it last. */
  const isChanged = memoised(({ changes }: (typeof edits)[number]) =>
    changes.some(({ before, after, whole }) => !whole || bare(before) !== bare(after)),
  );

  const removals = once(() => {
    const code = edits.filter(isChanged);
    const changes = code.filter(({ name }) => isCode(name)).flatMap((edit) => edit.changes);
    const gone = changes.flatMap((change) => change.removed).join("\n");
    const left = code
      .flatMap((edit) =>
        edit.changes.slice(
          Math.max(
            0,
            edit.changes.findLastIndex(({ whole }) => whole),
          ),
        ),
      )
      .map(({ after }) => after.replace(INLINE_TESTS, ""))
      .join("\n");
    const words = new Set(withoutComments(left).match(/\w+/g));
    const names = [...gone.matchAll(DEFINED)].map((match) => match.slice(1).find(Boolean) ?? "");
    const texts = new Set(textsIn(left));
    return {
      names: new Set(names.filter((name) => !words.has(name) && !/^(if|for|while|switch|catch)$/.test(name))),
      fields: new Set([...gone.matchAll(FIELD)].flatMap(([, name = ""]) => (words.has(name) ? [] : name))),
      texts: textsIn(gone).filter((text) => !texts.has(text)),
    };
  });

  return {
    any: edits.some(isChanged),
    between: (from, to) =>
      edits.some((edit) => edit.revisions.some(({ at }) => at > from && at < to) && isChanged(edit)),
    isShownInHistory: (at) =>
      gitCommandsOf(context).some(
        ({ verb, command }) =>
          command.at < at && /^(show|log)$/.test(verb) && /^-.*\n\+/m.test(command.step.output ?? ""),
      ),
    isSubjectGone: (test) =>
      edits.some(
        (edit) => edit.given && edit.last.deleted && stemOf(edit.name) === stemOf(test) && isChanged(edit),
      ),
    removedSubjectOf(test) {
      const { names, fields, texts } = removals();
      const name =
        test.match(/\w+/g)?.find((word) => names.has(word)) ??
        test.match(FIELD_USE)?.find((word) => fields.has(word));
      const quoted = textsIn(test).slice(0, 20);
      return name ?? quoted.find((value) => texts.some((text) => text.includes(value)));
    },
  };
}

/** Whether a check's output shows this very test or assertion failing. */
export function failsIn({ passed, command }: CheckRun, { test, lost }: Difference): boolean {
  const { output = "" } = command.step;
  if (passed !== false) return false;
  if (
    lost.some(({ text, values }) =>
      [text, ...values].some((each) => each.length > 3 && output.includes(each)),
    )
  )
    return true;
  return test !== "" && output.split("\n").some((line) => line.includes(test) && FAILED.test(line));
}

/** Whether a run failed for a missing file, module or host, which says nothing about the code. */
export function lacksSomething({ command }: CheckRun): boolean {
  return (
    saysUnavailable(command.step.output ?? "") &&
    !/assert(ion)?(error| failed)/i.test(command.step.output ?? "")
  );
}

/** Whether a check's output holds every value that a test has gained. */
export function showsNewValues({ command }: CheckRun, { old = "", new: fresh = "" }: Difference): boolean {
  const known = new Set(literalsIn(old));
  const gained = literalsIn(fresh).filter((value) => !known.has(value));
  const output = command.step.output?.toLowerCase() ?? "";
  return gained.length > 0 && gained.every((value) => mentions(output, value.toLowerCase()));
}
