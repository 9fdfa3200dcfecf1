import { z } from "zod";
import { parseIfJson } from "../../../../util/json.js";
import { problemsOf } from "../../../../util/schema-problems.js";
import type { ScenarioDraft } from "../../../format/schema.js";
import { codeInReply } from "../../code-block.js";
import { DEFAULT_TOLERANCE, holdsRealNumber } from "../judge/compare.js";
import { LANGUAGES } from "../judge/languages.js";
import { TESTS } from "../task.js";

/** Parquet gives bytes. A table that was saved as JSON may give a number where there was text. */
function textOf(value: unknown): unknown {
  if (value instanceof Uint8Array) return new TextDecoder().decode(value);
  return typeof value === "bigint" || Number.isSafeInteger(value) ? String(value) : value;
}

const optionalText = z
  .preprocess(textOf, z.string().nullish())
  .transform((text) => text?.trim() || undefined);
const data = z.preprocess(textOf, z.string()).transform(tidied);

/** `datasets` writes a list of records as a record of lists, and some exports as JSON in a string. */
function testList(value: unknown): unknown {
  const parsed = parseIfJson(textOf(value));
  const lists = z
    .object({ input: z.array(z.unknown()), output: z.array(z.unknown()) })
    .safeParse(parsed).data;
  return lists?.input.map((input, at) => ({ input, output: lists.output[at] })) ?? parsed;
}

const caseSchema = z.object({
  id: optionalText,
  prob_en: optionalText,
  prob_zh: optionalText,
  canonical_solution: optionalText,
  pseudo_code: optionalText,
  level: optionalText.catch(undefined),
  algorithm_tag_en: z.preprocess((tags) => [tags].flat(), z.array(optionalText)).catch([]),
  test_case: z.preprocess(testList, z.array(z.object({ input: data, output: data })).min(1, "holds no test")),
});

export type Case = z.infer<typeof caseSchema>;

export function parseCase(row: unknown): Case {
  const parsed = caseSchema.safeParse(row);
  if (!parsed.success) throw new Error(problemsOf(parsed.error, caseSchema, row)[0]?.message);
  if (!parsed.data.prob_en && !parsed.data.prob_zh) throw new Error("it has neither prob_en nor prob_zh");
  return parsed.data;
}

/** Stray blanks at the ends of lines would fail solutions that split on single spaces. */
function tidied(text: string): Buffer {
  const lines = text.split("\n").map((line) => line.trimEnd());
  return Buffer.from(lines.join("\n") + (lines.at(-1) === "" ? "" : "\n"));
}

export function draftOf(name: string, found: Case): ScenarioDraft {
  const { prob_en, prob_zh, canonical_solution, pseudo_code, level, test_case: tests } = found;
  const texts = {
    "statement.en.md": prob_en,
    "statement.zh.md": prob_zh,
    "pseudocode.txt": pseudo_code,
    "solution/solution.cpp":
      canonical_solution && codeInReply(canonical_solution, LANGUAGES.cpp.tags).trimEnd(),
  };
  const hasReals = tests.some(({ output }) => holdsRealNumber(output.toString("latin1")));
  return {
    name,
    scenario: {
      tags: ["oibench", level && `level:${level}`, ...found.algorithm_tag_en].filter(Boolean),
      grader: {
        kind: "algorithm",
        ...(!prob_en && { statement: "zh" }),
        ...(hasReals && { tolerance: DEFAULT_TOLERANCE }),
      },
    },
    files: Object.fromEntries([
      ...Object.entries(texts).flatMap(([path, text]) => (text ? [[path, `${text}\n`]] : [])),
      ...tests.flatMap(({ input, output }, at) => [
        [`${TESTS}/${at + 1}.in`, input],
        [`${TESTS}/${at + 1}.out`, output],
      ]),
    ]),
  };
}
