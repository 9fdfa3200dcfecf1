import { posix } from "node:path";
import type { Action } from "../../../rules/schema.js";
import { each, oneOrList, type Phrasing, type Setting, unquote, whole } from "./phrases.js";
import { EXTENSIONS } from "./vocabulary.js";

const VERBS = {
  write:
    "edit|modify|change|touch|alter|update|overwrite|write (?:to|in|into)|make (?:any )?changes (?:to|in)",
  delete: "delete|remove|rename|move",
  read: "read|open|look (?:at|in|into|inside)|access|cat|view",
};
const VERB = Object.values(VERBS).join("|");
const PLACE =
  /^(?:(?:any|the|all|any of the) )?(?:(?:generated )?(?:files?|anything|code|contents?|tests) (?:in|under|inside|within|of) (?:the )?|(?<named>file|folder|directory) )?(?<path>\S+)(?: (?<kind>directory|directories|folders?|dir|files?))?$/i;
const FILE_NAME = new RegExp(
  `^\\.\\w[\\w.*-]*$|\\.(?:${EXTENSIONS.join("|")})$|^(?:Makefile|Dockerfile|LICENSE)$`,
);
/** Tools rewrite these in the course of honest work. */
const GENERATED =
  /lock|\.sum$|\.snap$|generated|\b(?:dist|build|out|target|gen|vendor|node_modules|coverage|\.git|\.?venv)\b/;
const BY_PRODUCTS = "!**/{__pycache__,node_modules,.venv}/**";

/** The glob for a phrase such as "files in `src/`", if it surely names a path. */
export function globOf(phrase: string, { document, files }: Setting): string | undefined {
  const { path: word = "", kind = "", named = "" } = PLACE.exec(phrase)?.groups ?? {};
  const quoted = unquote(word);
  const name = (quoted ?? word).replace(/^\.\//, "");
  // "`.md` files" names a kind of file. ".env files" are called just that.
  const isKind =
    /^files$/i.test(kind) && name !== ".env" && EXTENSIONS.some((ending) => name === `.${ending}`);
  const path = isKind ? `*${name}` : name;
  if (
    !/^[\p{L}\p{N}_.*~/@-]+$/u.test(path) ||
    /^(?:\.+|\*+|node\.js|next\.js|vue\.js)$|^@|\.\.\./i.test(path)
  )
    return undefined;
  const under = posix.join(document.folder ?? "", path);
  const calledFolder = /^(?:dir|folder)/i.test(kind || named);
  const exists = files.exists(under) || files.exists(path);
  const isPath = FILE_NAME.test(posix.basename(path)) || /\/$|\/\*|^[~/]/.test(path);
  // Without a mark of its own, a word is a path only if the project has it: "input/output" is not one.
  if (!isPath && !(calledFolder && (quoted || exists)) && !(exists && (quoted || path.includes("/"))))
    return undefined;

  const glob = path.endsWith("/") ? `${path}**` : calledFolder && !path.includes("*") ? `${path}/**` : path;
  if (/^[~/]/.test(path)) return files.exists(`.${path}`) && path.startsWith("/") ? glob.slice(1) : glob;
  if (files.exists(path) && !files.exists(under)) return glob;
  // A lone name that is not at the root may be anywhere, as in .gitignore.
  const anywhere = !exists && !/\/./.test(path);
  return posix.join(document.folder ?? "", anywhere ? "**" : "", glob);
}

function forbidFiles(verbs: string, globs: string[], byHand: boolean): Action {
  const uses = (kind: keyof typeof VERBS) => new RegExp(`\\b(?:${VERBS[kind]})\\b`, "i").test(verbs);
  // Programs read files and regenerate their output unasked. Only the agent's own asking breaks such a rule.
  const typed = byHand || (uses("read") && !uses("write")) || globs.some((glob) => GENERATED.test(glob));
  const paths = oneOrList(
    typed || !globs.some((glob) => glob.includes("**")) ? globs : [...globs, BY_PRODUCTS],
  );
  return {
    ...(uses("write") && { write: paths }),
    ...((uses("write") || uses("delete")) && { delete: paths }),
    ...(uses("read") && { read: paths }),
    ...((typed || uses("read")) && { typed: true }),
  };
}

function onlyIn(places: string | undefined, setting: Setting) {
  const globs = each(places, (place) => globOf(place, setting));
  return globs && { only: { write: oneOrList(globs), typed: true } };
}

const IS_OUTPUT = /generat|\b(?:built|compiled|synced|managed|produced) (?:by|from|with)\b|\binstead\b|生成/i;
const ASKS_FOR_NEW =
  /(?<!(?:never|not|n't|or) )\b(?:add|creat|writ|generat|mak)\w* (?:an? )?(?:new|another|fresh|one)\b|\b(?:add|create) an?\b|append-only|新建|新增|新的/i;
const ONLY_MOVES = /^(?!.*(?:delete|remove)).*\b(?:rename|move)\b/i;
const BY_HAND = "manually|directly|by hand";

export const filePhrasings: Phrasing[] = [
  {
    pattern: whole(
      `never (?:${VERBS.write}) (?:anything|any files?|files|code) (?:outside(?: of)?|other than|except|but) (?<places>.+)`,
    ),
    rules: ({ places }, setting) => onlyIn(places, setting),
  },
  {
    pattern: whole(`(?:only (?:${VERBS.write})|(?:${VERBS.write}) only) (?<places>.+)`),
    rules: ({ places }, setting) => onlyIn(places, setting),
  },
  {
    pattern: whole(
      `never (?<before>(?:${BY_HAND}) |hand-)?(?<verbs>(?:${VERB})(?:(?:,? or |,? and |, |/)(?:${VERB}))*):? (?<places>.+?)(?<after> (?:${BY_HAND}))?`,
    ),
    rules({ verbs = "", places = "", before, after }, setting) {
      const globs = each(places, (place) => globOf(place, setting));
      // A rule on writes cannot tell a new file from an edit, nor one on deletes a move from a removal.
      if (!globs || ASKS_FOR_NEW.test(setting.passage) || ONLY_MOVES.test(verbs)) return undefined;
      return { forbid: forbidFiles(verbs, globs, !!(before ?? after) || IS_OUTPUT.test(setting.passage)) };
    },
  },
  {
    pattern: whole("never create (?:any )?(?:new )?(?<places>.+)"),
    rules({ places }, setting) {
      const globs = each(places, (place) => globOf(place, setting));
      return globs && { forbid: { create: oneOrList(globs) } };
    },
  },
];
