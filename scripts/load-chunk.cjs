// Begins each entry in dist/bundle, and loads the chunks there. Node's own loader would resolve and compile each
// afresh, which is a quarter of a short command's time. The build leaves V8's compiled code beside each instead.
const { readFileSync } = require("node:fs");
const { Script } = require("node:vm");

/** @type {Map<string, { exports: unknown }>} */
const loaded = new Map();
/** The code of each chunk that has been read. One file may hold many. @type {Record<string, Function>} */
const code = {};

/** Code that V8 has cached cannot call import() itself. @param {string} name */
const importModule = (name) => import(name);

/** Like `require`. @param {string} name */
function load(name) {
  if (!name.startsWith("./")) return require(name);
  const known = loaded.get(name);
  if (known) return known.exports;
  const chunk = { exports: {} };
  const filename = `${__dirname}/${name.slice(2)}`;
  if (!code[name]) {
    // V8 ignores a cache that another version of it made.
    const cachedData = readFileSync(`${filename}.cache`);
    const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });
    Object.assign(code, script.runInThisContext());
  }
  loaded.set(name, chunk);
  try {
    /** @type {Function} */ (code[name])(chunk.exports, load, chunk, filename, __dirname, importModule);
  } catch (error) {
    loaded.delete(name);
    throw error;
  }
  return chunk.exports;
}

// The build puts in the name of the entry's own chunk.
load("./ENTRY");
