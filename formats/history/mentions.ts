/** Words before a name that ask for a new file: "create a.py", "write your notes to NOTES.md". */
const ASKS_TO_CREATE =
  /\b(create|generate|(write|save|output)( [\w' -]{1,40} (to|as|into))?|new)( (a|an|the|new|file|script|called|named))*:? [`'"*]*[\w./~-]*$/i;
const SAYS_MISSING = /^['’"`]?:? (No such file|does not exist|not found)/i;
const NAME_BEFORE = /[\w.-]$/;
const NAME_AFTER = /^([\w-]|\.\w)/;
const CONTEXT = 200;

/** Whether a prompt or a tool's result speaks of a file by this base name as one that exists. */
export function mentionsFile(text: string, name: string): boolean {
  if (name === "") return false;
  for (let at = text.indexOf(name); at !== -1; at = text.indexOf(name, at + name.length)) {
    const before = text.slice(Math.max(0, at - CONTEXT), at);
    const after = text.slice(at + name.length, at + name.length + CONTEXT);
    const isPartOfAnother = NAME_BEFORE.test(before) || NAME_AFTER.test(after);
    if (!isPartOfAnother && !SAYS_MISSING.test(after) && !ASKS_TO_CREATE.test(before)) return true;
  }
  return false;
}
