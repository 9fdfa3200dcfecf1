import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import { createJiti, type ModuleCache } from "jiti";
import type { KeptImport } from "../trajectory/run.js";
import { readTextFile } from "../util/documents.js";

export interface Module {
  /** Absolute. */
  path: string;
  text: string;
}

/** The file that a module means by a specifier. Undefined leaves it to Node, as for a package. */
export type FindImport = (by: string, specifier: string) => Module | undefined;

const OPTIONS = { fsCache: false, moduleCache: false, interopDefault: false };
const NAMES_A_FILE = /^(\.\.?(\/|$)|\/|#|file:)/;
const SOURCE = /\.([cm]?[jt]sx?|json)$/;
const WRITTEN_IMPORT = /\b(?:from|import|require)\s*\(?\s*["'`]([^"'`\n]+)["'`]/g;

/** Reads imports from disk and adds each to `kept`, also those that `entry` names but would only load later. */
export function keepingImports(kept: KeptImport[], entry: Module): FindImport {
  const visited = new Set<string>();
  function find(by: string, specifier: string): Module | undefined {
    const known = lookUp(kept, by, specifier);
    if (known || !NAMES_A_FILE.test(specifier)) return known;
    const url = createJiti(by, OPTIONS).esmResolve(specifier, { try: true });
    if (!url || !SOURCE.test(url)) return undefined;
    const path = url.startsWith("file:") ? fileURLToPath(url) : url;
    const found = { by, specifier, path, text: readTextFile(path) };
    kept.push(found);
    visit(found);
    return found;
  }
  function visit({ path, text }: Module): void {
    if (visited.has(path)) return;
    visited.add(path);
    for (const [, specifier = ""] of text.matchAll(WRITTEN_IMPORT)) find(path, specifier);
  }
  visit(entry);
  return find;
}

/** Resolves imports from the stored copies only. The files on disk may have been changed by the agent. */
export function fromKeptImports(kept: KeptImport[]): FindImport {
  return (by, specifier) => {
    const known = lookUp(kept, by, specifier);
    if (known || !NAMES_A_FILE.test(specifier)) return known;
    throw new Error(`${by} imports ${specifier}, which was not kept with the rule`);
  };
}

function lookUp(kept: KeptImport[], by: string, specifier: string): KeptImport | undefined {
  return kept.find((each) => each.by === by && each.specifier === specifier);
}

/** Runs a module from its text and gives its exports, with `find` in place of the disk. */
export async function evaluateModule(entry: Module, find: FindImport): Promise<unknown> {
  // jiti enters each module here before it runs it, which lets two import each other.
  const cache: ModuleCache = {};
  function evaluate({ path, text }: Module, async: boolean): unknown {
    if (cache[path]) return cache[path].exports;
    if (extname(path) === ".json") return JSON.parse(text);
    function load(specifier: string): unknown {
      const found = find(path, specifier) as Module;
      if (isRequired(specifier, text)) return evaluate(found, false);
      const exports = evaluate(found, async);
      return async ? Promise.resolve(exports).then(asNamespace) : asNamespace(exports);
    }
    const virtualModules = new Proxy(
      {},
      { has: (_, name: string) => find(path, name) !== undefined, get: (_, name: string) => load(name) },
    );
    const jiti = createJiti(path, { ...OPTIONS, virtualModules });
    return jiti.evalModule(text, { filename: path, async, cache, forceTranspile: true });
  }
  return evaluate(entry, true);
}

function isRequired(specifier: string, text: string): boolean {
  const written = [...text.matchAll(WRITTEN_IMPORT)].find(([, name]) => name === specifier);
  return written ? written[0].startsWith("require") : /\brequire\s*\(/.test(text);
}

/** To `import`, JSON and the exports of CommonJS are the default export. */
function asNamespace(exports: unknown): unknown {
  return Object(exports).__esModule ? exports : { ...Object(exports), default: exports };
}
