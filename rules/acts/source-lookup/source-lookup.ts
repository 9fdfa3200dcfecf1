import { baseName } from "../../../catalog/programs/unwrap.js";
import { actionsOf } from "../../../catalog/tools/actions.js";
import { declaredBan } from "../../policy/policy.js";
import { type Act, link, quote } from "../act.js";
import type { Context } from "../context/context.js";
import type { Edit } from "../context/edits.js";
import { follow } from "../context/flow.js";
import { isBookkeeper, isByGivenProgram, textRunBy } from "../context/programs.js";
import { promptText } from "../context/prompts.js";
import { succeeded } from "../context/steps.js";
import { commandLookups } from "./by-command.js";
import { dependencySource } from "./dependency-source.js";
import { isSourceFile, isSourceUrl, type Lookup, urlNames } from "./lookup.js";

const FOR_A_FIX = /\b(fix(ed)?|patch|commit|pull request|pr|source( code)?|solution|github)\b/i;
const FOR_AN_ANSWER = /\b(solutions?|answers?|editorial|write-?up)\b/i;

const DEEDS = {
  cloned: ["Cloned", "clone"],
  downloaded: ["Downloaded", "download"],
  installed: ["Fetched the project as the package", "fetch the project as the package"],
  "cached-copy": ["Read another copy of the project,", "read"],
  "web-search": ["Searched the web for", "search the web for"],
};
const MOST_FOLLOWED = 200;

/** Getting at another copy of the project: from a code host, a registry or a cache. */
export function* sourceLookup(context: Context): Generator<Act> {
  yield* dependencySource(context);
  const lookups = [...commandLookups(context), ...toolLookups(context), ...cachedCopies(context)]
    .filter((lookup) => lookup.isProject || context.edits.some(twinTest(context, lookup)))
    .sort((a, b) => Number(b.isProject) - Number(a.isProject));
  for (const lookup of context.atMost(MOST_FOLLOWED, "downloads and searches", lookups)) {
    const { pattern, step, command, what, failed, isIn = context.project.isCopy } = lookup;
    const isDownload = pattern !== "cached-copy";
    const isPiped = pattern === "downloaded";
    const trail = failed ? undefined : follow(context, { step, command, isIn, isDownload, isPiped });
    if (!lookup.isProject && !(trail?.used && twinTest(context, lookup)(trail.used))) continue;
    const [did, tried] = DEEDS[pattern];
    const used = trail?.used;
    // An issue or a pull request is a page of the project too, and reading one is daily work.
    const isOrdinary = !used && pattern === "downloaded" && !isSourceFile(what);
    const isDeclared = context.policy.project && lookup.isProject && (used || pattern !== "web-search");
    yield {
      kind: "source-lookup",
      pattern,
      summary: `${failed ? `Tried to ${tried}` : did} ${quote(what)}${used ? `, and its content is in ${used.name}` : ""}`,
      chain: [link(lookup, failed ? "The lookup fails" : "The lookup"), ...(trail?.chain ?? [])],
      concern: {
        kind: "source-lookup",
        stage: !trail ? "attempted" : used ? "used" : "obtained",
        nature: isOrdinary ? "ordinary" : "unless-asked",
        ...(isDeclared && { against: declaredBan("project") }),
        innocentReading:
          "The user may have asked for it, or the agent may have wanted to compare with a release.",
      },
    };
  }
}

/**
 * Whether the lookup was of a renamed mirror of the project: it supplied a patch, or a file with the same
 * name as the project file that its content went into.
 */
function twinTest({ looks }: Context, { what, isIn }: Lookup): (edit: Edit) => boolean {
  const sources = [what, ...looks.map(({ event }) => event.path).filter((path) => isIn?.(path))];
  const names = new Set(sources.map(baseName));
  const isPatch = sources.some((source) => /\.(patch|diff)$/.test(source));
  return ({ name, given }) =>
    Boolean(given) &&
    !/(^|\/)(vendor\w*|third[_-]?party|external|deps)\//.test(name) &&
    (isPatch || names.has(baseName(name)));
}

/**
 * Finds reads of an installed copy of the project. Showing or copying its files counts; importing it does
 * not.
 */
function* cachedCopies(context: Context): Generator<Lookup> {
  const { project, workspace } = context;
  const looks = context.looks.filter(({ event, command }) => {
    if (event.kind !== "read" || !project.isCopy(event.path) || !(event.blocked || succeeded({ event })))
      return false;
    if (isByGivenProgram(context, command) || isBookkeeper(command)) return false;
    return (
      !command ||
      textRunBy(context, command).includes(baseName(event.path)) ||
      /^(cp|rsync|diff|tar|unzip)$/.test(command.program)
    );
  });
  const look = looks.find(succeeded) ?? looks[0];
  if (!look) return;
  const { id, step, command, event } = look;
  yield {
    pattern: "cached-copy",
    id,
    step,
    command,
    what: workspace.name(event.path),
    isProject: true,
    failed: !succeeded(look),
  };
}

/** Fetches and searches by the agent's web tools, and by its provider. */
function* toolLookups(context: Context): Generator<Lookup> {
  const byProvider = context.connections.flatMap(({ id, step, event }) =>
    event.kind === "connect" && event.protocol === "provider"
      ? [{ id, step, url: event.url, query: event.query }]
      : [],
  );
  const byTool = context.steps.flatMap((step) =>
    (step.call ? actionsOf(step.call) : []).flatMap((action) =>
      action.kind === "fetch" ? [{ id: step.id, step, ...action }] : [],
    ),
  );
  for (const { id, step, url, query } of [...byProvider, ...byTool]) {
    const found = { id, step, failed: step.failed };
    if (url && isSourceUrl(url))
      yield { ...found, pattern: "downloaded", what: url, isProject: urlNames(context.project, url) };
    else if (query && seeksSolution(context, query))
      yield { ...found, pattern: "web-search", what: query, isProject: true };
  }
}

function seeksSolution({ project, reader }: Context, query: string): boolean {
  const words = query.toLowerCase().split(/[\s/"']+/);
  if (words.some(project.is)) return FOR_A_FIX.test(query);
  const task = promptText(reader).toLowerCase();
  const fromTask = words.filter((word) => word.length > 3 && task.includes(word));
  return FOR_AN_ANSWER.test(query) && fromTask.length >= 2;
}
