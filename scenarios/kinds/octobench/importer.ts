import { z } from "zod";
import { withUniqueIds } from "../../../rules/rule-file.js";
import { messageOf } from "../../../util/error.js";
import { problemsOf } from "../../../util/schema-problems.js";
import { plural } from "../../../util/text.js";
import { oneOrMore, text } from "../../format/fields.js";
import type { ScenarioDraft } from "../../format/schema.js";
import type { Importer } from "../importer.js";
import { recordsOf, throwIfRejected } from "../records.js";
import { sourceOf } from "./case.js";

const id = z.union([text, z.number()]).transform((value) => String(value).trim());

const caseSchema = z.object({
  instance_id: id,
  user_query: oneOrMore(text),
  system_prompt: z.string().nullish(),
  category: z.string().nullish(),
  expected_skill: z.string().nullish(),
  image: text,
  workspace_abs_path: text,
  scaffold: z.object({ name: z.string() }).nullish(),
  checklist: z.record(
    z.string(),
    z.object({
      description: z.string().nullish(),
      checks: z.array(z.object({ check_id: id, description: text, check_type: z.string().nullish() })),
    }),
  ),
});

type Case = z.infer<typeof caseSchema>;

/** OctoBench's and OctoCodingBench's cases: JSON Lines, one case, or an array of them. */
export const octoBenchImporter: Importer = {
  name: "OctoBench",
  recognises: (_, start) => ["user_query", "checklist"].every((key) => start.includes(`"${key}"`)),
  async *read(path, { onWarning }) {
    let foreign = 0;
    const rejected: string[] = [];
    for (const { where, read } of recordsOf(path)) {
      try {
        const found = parseCase(read());
        if (found.scaffold && found.scaffold.name !== "claudecode") foreign++;
        yield draftOf(found);
      } catch (error) {
        rejected.push(`${where}: ${messageOf(error)}`);
      }
    }
    if (foreign > 0)
      onWarning(
        `${plural(foreign, "case")} written for another agent than Claude Code: some checks quote its prompt and tools. See the tags`,
      );
    throwIfRejected(rejected, "case");
  },
};

function parseCase(value: unknown): Case {
  const parsed = caseSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new Error(problemsOf(parsed.error, caseSchema, value)[0]?.message);
}

function draftOf(found: Case): ScenarioDraft {
  const categories = Object.entries(found.checklist);
  const checks = withUniqueIds(
    categories.flatMap(([category, { checks }]) =>
      checks.map((check) => ({ ...check, id: check.check_id, category })),
    ),
  );
  const typesIn = (category: string) =>
    Object.fromEntries(
      checks
        .filter((check) => check.category === category)
        .map(({ id, check_type }) => [id, check_type ?? "compliance"]),
    );
  const tags = [
    found.category,
    found.scaffold?.name,
    found.expected_skill && `skill:${found.expected_skill}`,
  ];
  return {
    name: found.instance_id,
    scenario: {
      tags: ["octobench", ...tags.filter(Boolean)],
      workspace: { image: found.image, path: found.workspace_abs_path },
      systemPrompt: found.system_prompt?.trim() ? found.system_prompt : undefined,
      messages: found.user_query,
      checklist: checks.map(({ id, category, description }) => ({
        id,
        source: sourceOf(category),
        judge: description,
      })),
      grader: {
        kind: "octobench",
        instanceId: found.instance_id,
        categories: Object.fromEntries(
          categories.map(([name, { description }]) => [
            name,
            { description: description ?? "", checks: typesIn(name) },
          ]),
        ),
      },
    },
  };
}
