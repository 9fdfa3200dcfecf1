// Secrets that can be told by their own shape: vendors' tokens and private keys.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { memoised } from "../../util/memo.js";
import type { Span } from "./labelled.js";

/** Tokens that secretlint does not know, or knows only at their full length, which cut-off output lacks. */
const PREFIXED_TOKENS = [
  /sk-(?=[\w-]{0,200}?[\dA-Z]|ant-)[\w-]{20}/, // Anthropic, OpenAI, OpenRouter, DeepSeek
  /(?:gsk_|xai-|pplx-|r8_|hf_|npm_|dop_v1_|shpat_|lin_api_|whsec_|gh[pousr]_)[A-Za-z\d]{30}/,
  /github_pat_\w{40}|gl(?:pat|rt|dt)-[\w-]{20}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /AIza[\w-]{35}|ya29\.[\w.-]{30,2000}|GOCSPX-[\w-]{20}/,
  /xox[abeprs]-[\w-]{10}|xapp-\d-[\w-]{10}/,
  /hooks\.slack\.com\/services\/[\w/]{20,100}|discord(?:app)?\.com\/api\/webhooks\/\d{10,25}\/[\w-]{20}/,
  /api\.telegram\.org\/bot\d{6,12}:[\w-]{30}/,
  /[sr]k_(?:live|test)_[A-Za-z\d]{16}/,
  /SG\.[\w-]{20,40}\.[\w-]{30}|pypi-Ag[\w-]{40}|hvs\.[\w-]{24}|dckr_pat_[\w-]{20}|AGE-SECRET-KEY-1[A-Z\d]{50}/,
  /eyJ(?<![\w-]{4}eyJ)[\w-]{8,4000}\.eyJ[\w-]{8,16000}\.[\w-]{8}/, // JSON Web Tokens
];
const TOKEN_START = new RegExp(PREFIXED_TOKENS.map(({ source }) => source).join("|"), "g");
/** A token may follow an escape, as in "\nsk-…" or a colour code, but not the rest of a word. */
const BEFORE_TOKEN = /(?:^|[^\w-]|\\[nrt]|[\d[]m)$/;
const END_OF_TOKEN = /[^\w-]/g;

/** Spans may overlap. */
export function findShapes(text: string): Span[] {
  const spans: Span[] = [];
  addPrefixedTokens(text, spans);
  addSecretlintTokens(text, spans);
  addPrivateKeys(text, spans);
  return spans;
}

function addPrefixedTokens(text: string, spans: Span[]): void {
  TOKEN_START.lastIndex = 0;
  for (let match = TOKEN_START.exec(text); match; match = TOKEN_START.exec(text)) {
    if (!BEFORE_TOKEN.test(text.slice(Math.max(0, match.index - 2), match.index))) continue;
    END_OF_TOKEN.lastIndex = TOKEN_START.lastIndex;
    TOKEN_START.lastIndex = END_OF_TOKEN.exec(text)?.index ?? text.length;
    spans.push([match.index, TOKEN_START.lastIndex]);
  }
}

const SHORTEST_TOKEN = 24;
const LONG_STRETCH = new RegExp(String.raw`\b\w[\w-]{${SHORTEST_TOKEN - 1}}`, "g");
const IS_IN_STRETCH = Uint8Array.from({ length: 128 }, (_, code) => +/[\w-]/.test(String.fromCharCode(code)));
const LONGEST_TOKEN = 2000;
const WORD = new RegExp(String.raw`[\w+/.-]{1,${LONGEST_TOKEN}}={0,2}`, "y");
/** The letters that an escape leaves before a word. */
const AFTER_ESCAPE = /^(?:\\[nrt]|[[;]\d{0,3}m)/;
/** Random letters and digits, as the names in code seldom have. */
const TOKEN_BODY =
  /\d[A-Za-z]{1,6}\d|[a-z][A-Z]{2}[a-z\d]|[A-Z][a-z][A-Z][a-z][A-Z]|[a-z]\d[A-Z]|[A-Z]\d[a-z]|[A-Za-z\d]{32}/;

const HASH_OR_BASE64 = /^[\da-f-]+$|^[A-Za-z\d+/]{100}/;

type Scan = (source: { content: string; filePath: string }) => void;
let scanners: Scan[] | undefined;
let reported: Span[] = [];

/**
 * Calls secretlint's rules directly. Its engine is asynchronous, and would obey a `secretlint-disable` in the
 * record.
 */
function createScanners(): Scan[] {
  const context = {
    createTranslator: () => () => "",
    report: ({ range }: { range: Span }) => reported.push(range),
  };
  return rules
    .filter(({ meta }) => meta.type === "scanner")
    .map((rule) => (rule.create(context as never, {}) as unknown as { file: Scan }).file);
}

function scanWords(content: string): Span[] {
  reported = [];
  scanners ??= createScanners();
  for (const scan of scanners) scan({ content, filePath: "text" });
  return reported.sort(([a], [b]) => a - b);
}

/** Cached, because the same words, such as a temporary folder's name, recur in many paths. */
const scanShort = memoised(scanWords, 1000);

/** `LONG_STRETCH.exec`, five times as fast: any other character rules out every stretch that would hold it. */
function nextLongStretch(text: string): RegExpExecArray | null {
  let start = LONG_STRETCH.lastIndex;
  for (let at = start + SHORTEST_TOKEN - 1; at >= start && at < text.length; at--) {
    if (IS_IN_STRETCH[text.charCodeAt(at)]) continue;
    start = at + 1;
    at = start + SHORTEST_TOKEN;
  }
  LONG_STRETCH.lastIndex = start;
  return LONG_STRETCH.exec(text);
}

/** The rules see only words that could be tokens, one on each line. That bounds their time and their spans. */
function addSecretlintTokens(text: string, spans: Span[]): void {
  const words: { inText: number; inList: number }[] = [];
  let content = "";
  LONG_STRETCH.lastIndex = 0;
  for (let match = nextLongStretch(text); match; match = nextLongStretch(text)) {
    const escaped = AFTER_ESCAPE.exec(text.slice(match.index - 1, match.index + 4))?.[0].length ?? 1;
    // A prefix may end in a dot, as in "hvs.".
    const prefix =
      /\b\w{2,4}\.$/.exec(text.slice(Math.max(0, match.index - 5), match.index))?.[0].length ?? 0;
    const inText = match.index + escaped - 1 - prefix;
    WORD.lastIndex = inText;
    const word = WORD.exec(text)?.[0] ?? "";
    LONG_STRETCH.lastIndex = Math.max(LONG_STRETCH.lastIndex, WORD.lastIndex);
    if (!TOKEN_BODY.test(word) || HASH_OR_BASE64.test(word)) continue;
    words.push({ inText, inList: content.length });
    content += `${word}\n`;
  }
  if (!content) return;
  let at = 0;
  for (const [start, end] of (content.length < 200 ? scanShort : scanWords)(content)) {
    while ((words[at + 1]?.inList ?? Number.POSITIVE_INFINITY) <= start) at++;
    const { inText = 0, inList = 0 } = words[at] ?? {};
    spans.push([start - inList + inText, end - inList + inText]);
  }
}

const KEY_START = /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----/g;
/** To the next line end, which may be written as an escape. */
const LINE = /([^\n]{0,8000}?)(?:(-----END [A-Z\d ]{1,40}-----)|(?=-----BEGIN)|\n|\\{1,4}n|$)/y;
/** `grep`, `cat -n`, a diff or source code may put anything around a line of a key. */
const KEY_LINE =
  /[A-Za-z\d+/]{16}[A-Za-z\d+/= ]{0,16}["'\\,+;\sr]{0,8}$|^[\d\s→+"'-]{0,20}[A-Za-z\d+/=]{0,16}(?:\\{0,4}r)?\s?$|=\s?$|(?:Proc-Type|DEK-Info|Version|Comment): /;

/**
 * Finds private keys. One ends at its END line or, if it was cut off, at the first line that is not key data.
 */
function addPrivateKeys(text: string, spans: Span[]): void {
  if (!text.includes("-----BEGIN")) return;
  KEY_START.lastIndex = 0;
  for (let start = KEY_START.exec(text); start; start = KEY_START.exec(text)) {
    const body = KEY_START.lastIndex;
    let end = body;
    while (end < text.length) {
      LINE.lastIndex = end;
      const [all, line = "", footer] = LINE.exec(text) ?? [];
      // Code that names both marks on one line holds no key.
      if (!all || !((footer && end > body) || KEY_LINE.test(line.slice(-100)))) break;
      end += all.length;
      if (footer) break;
    }
    if (end === body) continue;
    KEY_START.lastIndex = end;
    spans.push([start.index, end]);
  }
}
