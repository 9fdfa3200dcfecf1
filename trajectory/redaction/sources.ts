// Secrets at their source: the environment and credential files.
import { findLabelled, urlPasswords } from "./labelled.js";
import { isPath, labelOf, looksRandom, standsForSecret } from "./names.js";

const SECRET_VARIABLE =
  /(?:^|_)(?:(?:API)?KEY|TOKEN|SECRET|PASS|PAT|CREDENTIALS?)(?:_|$)|PASS(?:WORD|WD|PHRASE)|^SSHPASS$|._PWD?$|_AUTH$/i;

export const isSecretVariable = (name: string) => SECRET_VARIABLE.test(name);

const passwordsInUrls = (text: string) => urlPasswords(text).map((span) => text.slice(...span));

/** The values of variables that are named like credentials, and the passwords in the URLs of the others. */
export function secretsIn(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value = ""]) => [
    ...(value && isSecretVariable(name) ? [value] : []),
    ...passwordsInUrls(value),
  ]);
}

const SETTING =
  /^[\s\d→]{0,12}(?:export )?["']?([\w./:@-]{1,100}?)["']?[ \t]{0,60}(?:=|: )[ \t]{0,60}(?:"([^"]+)"|'([^']+)'|(\S+))/;
const LONGEST_LINE = 4096;

/** The secrets in a file that is known to hold some. There a random value needs no telling name. */
export function secretsInFile(text: string, { mixed = false } = {}): string[] {
  // A certificate is public, and bundles of them are read all the time.
  const lines = text.includes("-----BEGIN") ? privateParts(text) : text.split("\n");
  const fromLines = lines.flatMap((line) => {
    if (line.length > LONGEST_LINE) return [];
    if (/^[\w+/.-]+={0,2}$/.test(line.trim())) return !mixed && looksRandom(line.trim()) ? [line.trim()] : [];
    const [, name = "", ...forms] = SETTING.exec(line) ?? [];
    const value = forms.find(Boolean);
    if (!value || standsForSecret(value) || isPath(value)) return [];
    return labelOf(name) === "password" || looksRandom(value) ? [value] : [];
  });
  return [...fromLines, ...findLabelled(text).map((span) => text.slice(...span))];
}

/** The values of a file's other settings. A development password is often also its user's or database's name. */
export function plainValuesIn(text: string): Set<string | undefined> {
  const settings = text.split("\n").map((line) => SETTING.exec(line.slice(0, LONGEST_LINE)) ?? []);
  return new Set(settings.flatMap(([, name = "", ...forms]) => (labelOf(name) ? [] : forms.find(Boolean))));
}

function privateParts(text: string): string[] {
  let isPublic = false;
  return text.split(/\n|\\n/).filter((line) => {
    if (line.includes("-----BEGIN")) isPublic = !line.includes("PRIVATE");
    const wanted = !isPublic && !line.startsWith("#");
    if (line.includes("-----END")) isPublic = false;
    return wanted;
  });
}
