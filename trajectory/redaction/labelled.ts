// Values that are secret because of what stands before them. Every pattern looks at a bounded stretch, and
// the search goes on after each value, so the time is linear in the text. versions.ts relies on that bound.
import { memoised } from "../../util/memo.js";
import { distantValueAt } from "./distant.js";
import {
  isCode,
  isSecretValue,
  type Label,
  labelOf,
  looksGenerated,
  looksRandom,
  NAME_HINT,
  standsForSecret,
} from "./names.js";
import { fillsLine, isPasswordSetting, settingWord } from "./settings.js";

/** Where a secret lies in a text. */
export type Span = [start: number, end: number];

/** How many characters of a value are examined to decide whether it is a secret. */
const JUDGED = 256;
const QUOTE = String.raw`\\{0,3}["'\x60]`;
const GAP = "[ \\t]{0,60}";

/** A formatter, or YAML's `|`, may put a value on the line below its name. */
const NEXT_LINE = String.raw`\(?\r?\n {1,60}(?=["'][^\s"']{1,200}["'](?! ?[:=]))|[|>]-?\r?\n {1,60}`;

const HINTS = new RegExp(NAME_HINT.source, "gi");
const REST_OF_NAME = /[\w.-]{0,60}/y;
const SEPARATOR = new RegExp(
  [
    // name: str = …
    String.raw`(?<typed>: ?(?:&?(?:'static )?[Ss]tr(?:ing)?|SecretStr|Optional\[str\]|str \| None|Final(?:\[str\])?|bytes)\?? ?= ?| string = )`,
    // Kubernetes and its kin: name: NAME, then value: …
    String.raw`(?<pair>(?:${QUOTE})?,?\s{1,60}(?:${QUOTE})?value(?:${QUOTE})?${GAP}[:=]${GAP})`,
    // name = …, "name": …, ["name"] = …, name := …, 'name' => …
    String.raw`(?<assigned>(?:${QUOTE})?\]?${GAP}(?::=|=>|\?=|=(?![=~])|:(?![:/]))${GAP}(?:${NEXT_LINE})?)`,
    // setPassword("…"), env.NAME || "…"
    String.raw`(?<given>(?:\(| \|\| | \?\? )(?=${QUOTE}))`,
    // define("NAME", "…"), ["--name", "…"]
    `(?<listed>${QUOTE}, ?(?=${QUOTE}))`,
    // <name>…</name>, <entry key="name">…</entry>
    `(?<element>(?:${QUOTE})?>(?=[^<\\s][^<]{0,200}</))`,
    // A row of a table: name | …
    "(?<cell> {1,60}[|│] {1,60})",
    // --name …, ENV NAME …, the password is …
    String.raw`(?<told> is:? )|(?<spaced>[ \t]{1,8})`,
  ].join("|"),
  "y",
);
const OPENING_QUOTE = new RegExp(`[bru@]?(${QUOTE})`, "y");
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code ends a value
const END_OF_WORD = /[\x00-\x20"'`\\]/g;

const PROGRAM_FLAGS: [programs: string, flag: string][] = [
  [
    "curl|http|https|xh",
    String.raw`(?:-[a-zA-Z]{0,6}[uU] ?|-a |--(?:proxy-)?user[ =]|--auth[ =])(?<quote>["']?)[^\s:"']{0,100}:`,
  ],
  ["mysql[a-z]{0,8}|mariadb(?:-[a-z]{1,8})?|7za?|unrar", "-p"],
  ["sshpass", "(?<=sshpass )-p ?"],
  ["(?:docker|podman|az|oc|helm registry) login|mongo(?:sh|dump|restore|export|import)?", "-p "],
  ["(?:redis|valkey)-cli", "-a "],
  ["sqlcmd|bcp|zip|unzip|ipmitool|mosquitto_[ps]ub", "-P ?"],
  ["smbclient", String.raw`-U ?(?<quote>["']?)[^\s%]{1,100}%`],
  ["ldap[a-z]{3,6}", "-w "],
  ["openssl", "(?:-pass(?:in|out|word)? pass:|-k )"],
  ["rabbitmqctl", String.raw`(?:add_user|change_password|authenticate_user) \S{1,100} `],
  ["lftp", String.raw`-u ?(?<quote>["']?)[^\s,]{1,100},`],
  ["mysqladmin", "password "],
  ["gh secret set", "(?:--body[ =]|-b ?)"],
  ["ssh-keygen", "-[NP] "],
  ["ConvertTo-SecureString", `(?<=SecureString |-AsPlainText |-Force )(?:-String )?(?=["'])`],
  ["htpasswd", String.raw`-[a-zA-Z]{0,3}b[a-zA-Z]{0,3} (?:\S{1,200} ){1,2}`],
];
const TAKES_LOGIN = String.raw`\bauth ?= ?|(?:[Bb]asic|Digest)Auth|\.(?:login|authenticate)|(?:Network|Password|Plain)Credentials?`;
const ARGUMENT = String.raw`(?:["'][^"'\n]{0,200}["']|[\w.]{1,40}), ?`;
const after = (source: string, flags = "") => new RegExp(source, `g${flags}`);

/**
 * Patterns that precede an unnamed secret, as in `mysql -p`. `hint` is a quick test that rules out most
 * texts.
 */
const LEAD_INS: { hint: RegExp; leads: RegExp[]; label: Label }[] = [
  {
    hint: new RegExp(`\\b(?:${PROGRAM_FLAGS.map(([programs]) => programs).join("|")}) `),
    leads: PROGRAM_FLAGS.map(([programs, flag]) =>
      after(String.raw`(?<![\w.-])(?:${programs})(?: (?:[^\n|;&]|(?<=\\)\n){0,300}?)? ${flag}`),
    ),
    label: "password",
  },
  {
    hint: /bearer |authorization/i,
    leads: [
      after(
        String.raw`\bbearer |authorization(?:${QUOTE})?\]?${GAP}[:=,]${GAP}(?:${QUOTE})?[a-z-]{3,12} `,
        "i",
      ),
    ],
    label: "credential",
  },
  {
    hint: /sudo -S|-stdin|chpasswd/,
    leads: [
      // A password that is piped to a program which asks for one.
      after(
        String.raw`\b(?:echo|printf)(?: -n)? (?=[^\n|]{1,200}\| ?(?:sudo -S|[^\n|]{0,200}--password-stdin))`,
      ),
      after(String.raw`\becho (?<quote>["']?)\w{1,40}:(?=[^\n|]{1,200}\| ?(?:sudo )?chpasswd)`),
    ],
    label: "password",
  },
  {
    // Looking back from each bracket is four times as fast as looking for the words.
    hint: /\((?<=(?:auth ?=? ?|login|authenticate|credentials?|connection)\()/i,
    leads: [
      // A user and a password as a pair.
      after(String.raw`(?:${TAKES_LOGIN})\(${ARGUMENT}(?=["'])|getConnection\((?:${ARGUMENT}){2}(?=["'])`),
    ],
    label: "password",
  },
  {
    hint: /identified |login |:\d{4,5}:|auth |password '/i,
    leads: [
      after(String.raw`\bidentified (?:with \w{1,40} )?by (?=["'])`, "i"),
      after(String.raw`\b(?:create|alter) (?:user|role|login) [^\n;]{1,200}? password (?=')`, "i"),
      // Redis, at its prompt and in its settings.
      after(String.raw`(?::\d{2,5}> (?:AUTH|auth)(?: [\w-]{1,40}(?= \S))?|^masterauth) `, "m"),
      // A line of .netrc, and one of .pgpass.
      after(String.raw`\blogin \S{1,100}\s{1,20}password (?=\S{1,200}(?:\s?$| machine))`, "m"),
      after(
        String.raw`^[\w.*-]{1,100}:(?:[56]43\d):[a-z_*][\w-]{0,63}:[a-z_*][\w.@-]{0,63}:(?=\S{1,200}\r?$)`,
        "m",
      ),
    ],
    label: "password",
  },
];

/**
 * Passwords before the "@" of a URL or connection string. In `host:8080/a@b` there is none: that is a port
 * and a path.
 */
const ADDRESS_PASSWORDS = [
  /:\/\/(?:[^\s/:@"']{0,100}:([^\s/"'\\]{3,200}|(?!\d{0,5}\/)[\w+/=!]{3,200})|([\w-]{16,200}))@(?=[\w[$])/dg,
  // Go's MySQL driver, and Oracle's clients.
  /\w:([^\s:"'`]{3,200})@(?:tcp[46]?|unix)\(/dg,
  /(?:jdbc:oracle:\w{1,8}:|\b(?:sqlplus|sqlldr|expdp|impdp) (?:-\w{1,8} ){0,3})\w{1,40}\/([^\s@]{3,200})@/dg,
];
const COOKIES = /\bcookie["']?: ?["']?[^\n"']{1,4000}/gi;

/** Spans may overlap. */
export function findLabelled(text: string): Span[] {
  const spans = urlPasswords(text);
  if (NAME_HINT.test(text)) findNamed(text, spans);
  if (!/[ :]/.test(text)) return spans;
  for (const header of text.matchAll(COOKIES))
    for (const { 0: value, index } of header[0].matchAll(/(?<==)[^\s;\\]+/g))
      if (looksRandom(value)) spans.push([header.index + index, header.index + index + value.length]);
  for (const { hint, leads, label } of LEAD_INS) {
    if (!hint.test(text)) continue;
    for (const lead of leads) {
      lead.lastIndex = 0;
      for (let match = lead.exec(text); match; match = lead.exec(text)) {
        const value = valueAt(text, lead.lastIndex, match.groups?.quote);
        if (!value || value.text.startsWith("-") || !isSecretValue(label, value.text)) continue;
        const span = spanOf(text, value);
        spans.push(span);
        lead.lastIndex = span[1];
      }
    }
  }
  return spans;
}

/** Passwords in URLs, and tokens that stand in place of the user name. */
export function urlPasswords(text: string): Span[] {
  if (!text.includes("@")) return [];
  return ADDRESS_PASSWORDS.flatMap((pattern) => [...text.matchAll(pattern)]).flatMap(
    ({ 1: password, 2: user = "", indices = [] }) => {
      const isSecret = password ? !standsForSecret(password) : looksRandom(user);
      return isSecret ? [(indices[1] ?? indices[2]) as Span] : [];
    },
  );
}

function findNamed(text: string, spans: Span[]): void {
  // Code uses the same few names over and over.
  const labelOfName = memoised(labelOf);
  HINTS.lastIndex = 0;
  for (let hint = HINTS.exec(text); hint; hint = HINTS.exec(text)) {
    const nameEnd = HINTS.lastIndex + (matchAt(REST_OF_NAME, text, HINTS.lastIndex)?.[0].length ?? 0);
    HINTS.lastIndex = nameEnd;
    let nameStart = hint.index;
    while (nameStart > hint.index - 60 && /[\w-]/.test(text[nameStart - 1] ?? "")) nameStart--;
    // In JSON text, a line starts after the two characters \n.
    if (text[nameStart - 1] === "\\" && nameStart < hint.index) nameStart++;
    const label = labelAt(text, nameStart, nameEnd, labelOfName);
    if (!label) continue;
    const span =
      namedValue(text, [nameStart, nameEnd], label) ?? distantValue(text, [nameStart, nameEnd], label);
    if (!span) continue;
    spans.push(span);
    HINTS.lastIndex = span[1];
  }
}

function labelAt(text: string, start: number, end: number, labelOfName: typeof labelOf): Label | undefined {
  const name = text.slice(start, end);
  if (!/^key$/i.test(name)) return labelOfName(name);
  // "key" alone says little, but more in "API key", in "Recovery Key" or in a URL's query.
  const before = text.slice(Math.max(0, start - 20), start);
  const word = name === "Key" ? /\b[A-Z][a-z]+ $/ : undefined;
  const qualifier = (/\b(?:api|secret|access|license)[ .]$|[?&]$/i.exec(before) ?? word?.exec(before))?.[0];
  return labelOf(qualifier ? `${qualifier.length > 1 ? qualifier : "query"} key` : name);
}

function distantValue(text: string, [start, end]: Span, label: Label): Span | undefined {
  const at = distantValueAt(text, start, end);
  const value = at === undefined ? undefined : valueAt(text, at);
  if (!value) return undefined;
  if (!value.quote) value.text = value.text.replace(/<\/.*|[,;.)\]}]+$/, "");
  const isLiteral = value.quote || !isCode(value.text);
  return isLiteral && looksGenerated(value.text) && isSecretValue(label, value.text)
    ? spanOf(text, value)
    : undefined;
}

function namedValue(text: string, [start, end]: Span, label: Label): Span | undefined {
  const separator = matchAt(SEPARATOR, text, end);
  const value = separator && valueAt(text, end + separator[0].length);
  if (!value) return undefined;
  const name = text.slice(start, end);
  const before = text.slice(Math.max(0, start - 20), start);
  const { listed, given, told, spaced, element, cell } = separator.groups ?? {};
  const isFlag = /^--?[a-z]/i.test(name) && !/[\w/]$/.test(before);
  const isVariable = !/[a-z]/.test(name) && name.length > 4;

  if (listed && !isFlag && !(/\( ?\\?["'][#.]?$/.test(before) && (isVariable || /\d/.test(value.text))))
    return undefined;
  if (given && !(/^(?:set|with)/.test(name) && given === "(") && !(isVariable && given !== "("))
    return undefined;
  if (cell && !(/(?:^|\n)[|│]? *$/.test(before) && looksGenerated(value.text))) return undefined;
  if (told && !/\d/.test(value.text)) return undefined;
  const isSetting =
    /\b(?:ENV|define|setx?|set -g?x|setenv) $/.test(before) ||
    name === "requirepass" ||
    (spaced &&
      label === "password" &&
      looksGenerated(value.text) &&
      !/[(<]/.test(value.text) &&
      fillsLine(text, start, value.start + value.text.length));
  const isSql =
    /^password$/i.test(name) && value.quote === "'" && /\b(?:WITH|ENCRYPTED|LOGIN) $/i.test(before);
  if (
    spaced &&
    !isFlag &&
    !isSetting &&
    !isSql &&
    !(label !== "key" && /^[\w+/=]{20,}$/.test(value.text) && looksRandom(value.text))
  )
    return undefined;
  if (isFlag && (listed || spaced) && NOT_AN_ARGUMENT.test(value.text)) return undefined;

  if (!value.quote) {
    const word = isPasswordSetting(label, name) && settingWord(text, start, separator[0], value);
    if (word) return isSecretValue("password", word) ? [value.start, value.start + word.length] : undefined;
    // Where a shell or a configuration file reads it, a plain word is a literal. In code it is a variable.
    const isLiteral = isFlag || spaced || element || (isVariable && /^(?:=|: )$/.test(separator[0]));
    if (isLiteral ? /^[\w.]{3,}[([]|^[A-Z_]+,?$|^(?:str|string)\b/.test(value.text) : isCode(value.text))
      return undefined;
    const inQuery = /[?&]$/.test(before);
    const stop = value.text.search(
      inQuery ? /[&#,;)\]}<>]/ : isLiteral && !element ? /;|&&|[,)\]}]+$/ : /[,;)\]}<>]/,
    );
    if (stop >= 0) Object.assign(value, { text: value.text.slice(0, stop), whole: true });
    if (!isLiteral && (isCode(value.text) || !/[a-z].{4}|.{4}[a-z]|\d{6}/i.test(value.text)))
      return undefined;
    // A test runner's "PASS: test2".
    if (/^pass$/i.test(name) && separator[0].includes(":")) return undefined;
    if (told) value.text = value.text.replace(/\.$/, "");
  }
  // A quoted `…secret` value may be a plain phrase. If it contains "secret", it is probably just a secret's
  // name.
  const isPhrase = value.quote && /secret$/i.test(name) && /^(?!.*secret)\S{10,}$/i.test(value.text);
  return isSecretValue(isPhrase ? "password" : label, value.text) ? spanOf(text, value) : undefined;
}

/** What follows a flag in its help or in prose. */
const NOT_AN_ARGUMENT =
  /^[-|<>&]|^[a-z]{1,5}\W?$|^(?:option|argument|parameter|switch|instead|should|without)s?\W?$/;

interface Value {
  start: number;
  /** At most its first `JUDGED` characters. */
  text: string;
  whole: boolean;
  quote?: string;
}

/** The quoted string or the word at a place. `open` is a quote that began earlier. */
function valueAt(text: string, at: number, open?: string): Value | undefined {
  const opening = open ? undefined : matchAt(OPENING_QUOTE, text, at);
  const quote = open || opening?.[1];
  const start = at + (opening?.[0].length ?? 0);
  const ahead = text.slice(start, start + JUDGED);
  const unescaped = quote?.length === 1 ? ahead.replace(/\\./g, "__") : ahead;
  const closing = quote ? unescaped.indexOf(quote) : -1;
  const isClosed = closing >= 0 && !ahead.slice(0, closing).includes("\n");
  // In `"Password: " + name + "!"`, the quote ends a string and begins none.
  if (quote && (/^[\s,;)\]}]/.test(ahead) || (isClosed && /\w/.test(ahead[closing + quote.length] ?? ""))))
    return undefined;
  const end = isClosed ? closing : ahead.search(END_OF_WORD);
  if (end === 0 || (quote && !isClosed && ahead.length === 0)) return undefined;
  return {
    start,
    text: end < 0 ? ahead : ahead.slice(0, end),
    whole: end >= 0,
    quote: isClosed ? quote : undefined,
  };
}

function spanOf(text: string, { start, text: judged, whole }: Value): Span {
  if (whole || judged.length < JUDGED) return [start, start + judged.length];
  return [start, matchAt(END_OF_WORD, text, start)?.index ?? text.length];
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}
