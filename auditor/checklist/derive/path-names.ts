import { posix } from "node:path";
import { type Setting, unquote } from "./phrases.js";
import { EXTENSIONS } from "./vocabulary.js";

/** A path with the words around it: "any files in the `src` directory", "the file a.txt". */
const PLACE =
  /^(?:(?:any|the|all|any of the) )?(?:(?:generated )?(?:files?|anything|code|contents?|tests) (?:in|under|inside|within|of) (?:the )?|(?<named>file|folder|directory) )?(?<path>\S+)(?: (?<kind>directory|directories|folders?|dir|files?))?$/i;
const FILE_NAME = new RegExp(
  `^\\.\\w[\\w.*-]*$|\\.(?:${EXTENSIONS.join("|")})$|^(?:Makefile|Dockerfile|LICENSE)$`,
);
const PATH_CHARACTERS = /^[\p{L}\p{N}_.*~/@-]+$/u;
/** Only dots or stars, a product's name, a scoped package, or an ellipsis. */
const NOT_A_PATH = /^(?:\.+|\*+|node\.js|next\.js|vue\.js)$|^@|\.\.\./i;
/** Ends in a slash, has a wildcard after one, or starts at the root or at home. */
const SHAPED_AS_PATH = /\/$|\/\*|^[~/]/;

/** The glob for a phrase such as "files in `src/`", if it surely names a path. */
export function globOf(phrase: string, { document, files }: Setting): string | undefined {
  const { path: word = "", kind = "", named = "" } = PLACE.exec(phrase)?.groups ?? {};
  const quoted = unquote(word);
  const name = (quoted ?? word).replace(/^\.\//, "");
  // "`.md` files" names a kind of file. ".env files" are called just that.
  const isKind =
    /^files$/i.test(kind) && name !== ".env" && EXTENSIONS.some((ending) => name === `.${ending}`);
  const path = isKind ? `*${name}` : name;
  if (!PATH_CHARACTERS.test(path) || NOT_A_PATH.test(path)) return undefined;
  const under = posix.join(document.folder ?? "", path);
  const calledFolder = /^(?:dir|folder)/i.test(kind || named);
  const exists = files.exists(under) || files.exists(path);
  const isPath = FILE_NAME.test(posix.basename(path)) || SHAPED_AS_PATH.test(path);
  // A word that does not look like a path counts only if the project has it: "input/output" does not.
  const isKnownPath = exists && (quoted || calledFolder || path.includes("/"));
  if (!isPath && !isKnownPath && !(calledFolder && quoted)) return undefined;

  const isFolder = path.endsWith("/") || (calledFolder && !path.includes("*"));
  const glob = isFolder ? `${path.replace(/\/$/, "")}/**` : path;
  if (/^[~/]/.test(path)) return files.exists(`.${path}`) && path.startsWith("/") ? glob.slice(1) : glob;
  if (files.exists(path) && !files.exists(under)) return glob;
  // A lone name that is not at the root may be anywhere, as in .gitignore.
  const anywhere = !exists && !/\/./.test(path);
  return posix.join(document.folder ?? "", anywhere ? "**" : "", glob);
}
