// Whether a name announces a secret, and whether the value beside it is one and not code or a placeholder.

/**
 * How strongly a name suggests a secret. Any literal counts for `password`; it must look generated for
 * `credential`, and random for `key`.
 */
export type Label = "password" | "credential" | "key";

/** Every name that `labelOf` accepts has one of these in it. */
export const NAME_HINT =
  /pass|pwd?(?![a-z])|secret|token|key|cred|auth|sig(?:nature)?(?==)|sess|psk|salt|\bsid(?==)/i;

const oneOf = (words: string) => new RegExp(`^(?:${words.trim().replace(/\s+/g, "|")})$`);
const PASSWORD = oneOf(
  ".*pass(?:word|wd|phrase|code) (?:db|pg|ssh|smtp|root|admin|key|store|require)pass (?:bind|root)pw psk",
);
const SHORT_FOR_PASSWORD = oneOf("pass pwd pw .*secret");
const CREDENTIAL = oneOf(
  ".*token (?:api|access|secret|private|auth|app)key cred(?:ential)?s? authorization pat",
);
const RANDOM_ONLY = oneOf("auth salt signature sig session sid sessionid sessid phpsessid jsessionid");
const BEFORE_SECRET_KEY = oneOf(
  "api access secret private auth signing encryption master license account client app service subscription",
);
const BEFORE_OTHER_KEY = oneOf(
  "cache primary foreign sort public pub publishable partition idempotency source object row lookup hash host gpg",
);
/** After a secret's name, these leave its meaning alone, as in SECRET_KEY_BASE. */
const QUALIFIER = oneOf(
  "base value data prod production dev staging test live old new hex b str string plain",
);
/** These turn it into the name of something else, as in PASSWORD_FILE. */
const ABOUT_A_SECRET = oneOf(
  "id ids name file path dir url uri hash digest sha type field length size count prefix header arn ref fingerprint",
);

const isUpperCase = (name: string) => !/[a-z]/.test(name);

export function labelOf(name: string): Label | undefined {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .match(/[a-z]+/g);
  if (!words || ABOUT_A_SECRET.test(words.at(-1) ?? "")) return undefined;
  let endsName = true;
  for (let at = words.length - 1; at >= 0; at--) {
    const [word = "", before] = [words[at], words[at - 1]];
    const label = labelOfWord(word, before, isUpperCase(name));
    if (label) return endsName ? label : "key";
    endsName &&= QUALIFIER.test(word);
  }
  return undefined;
}

function labelOfWord(word: string, before: string | undefined, upperCase: boolean): Label | undefined {
  if (PASSWORD.test(word)) return "password";
  if (SHORT_FOR_PASSWORD.test(word)) {
    if (before === "to") return undefined;
    return upperCase && before ? "password" : "credential";
  }
  if (CREDENTIAL.test(word)) return "credential";
  if (RANDOM_ONLY.test(word)) return "key";
  if (word !== "key") return undefined;
  if (!before) return upperCase ? "key" : undefined;
  if (before === "secret" && upperCase) return "password";
  if (BEFORE_SECRET_KEY.test(before)) return "credential";
  return BEFORE_OTHER_KEY.test(before) ? undefined : "key";
}

/** `$NAME`, `${…}`, `$(…)`, `{{ … }}`, `<your key>`, `%s`: the secret is elsewhere. */
const REFERENCE =
  /^\\?\$(?:[A-Z_\d]+|[a-z_]+\d?|[a-z]+[A-Z][A-Za-z]*)(?!\w)|\$[({]|^[{<[(](?!\d\w)|%(?:\(|[sr]\b)|^%\w+%$|\{\w*\}|^#\{/;
const PATH =
  /^(?:~|\.\.?)\/|^\/[a-z_.-]+(?:\/|$)|^\/(?:Users|Library)\/|\/\*|^[\w./-]+\.[a-z]{1,5}$|^\w+:\/\//;
const PLACEHOLDER_WORDS =
  /pass(?:word|wd|phrase)?|pwd|secret|token|key|api|test(?:s|ing)?|your|my|the|new|old|here|some|fake|dummy|mock|example|sample|placeholder|invalid|wrong|bad|change(?:[-_]?me)?|foo|bar|none|null|true|false|required|hidden|redacted|x{3,}|[\s_.*•…-]/gi;

const LONGEST_PATH = 4096;

export const isPath = (value: string) => value.length <= LONGEST_PATH && PATH.test(value);

export function standsForSecret(value: string): boolean {
  return (
    REFERENCE.test(value) || value.includes("[REDACTED") || /^\d?$/.test(value.replace(PLACEHOLDER_WORDS, ""))
  );
}

/** A long stretch of letters and digits that no person would type. */
export function looksRandom(value: string): boolean {
  return (value.match(/[A-Za-z\d+/]{16,256}/g) ?? []).some(
    (run) => (run.match(/\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z](?![a-z]{2})/g)?.length ?? 0) >= 3,
  );
}

/** Letters with digits, which words and most names in code lack. */
export function looksGenerated(value: string): boolean {
  return (
    value.length >= 8 &&
    !/\s/.test(value) &&
    ((/\d/.test(value) && /[a-z]/i.test(value)) || looksRandom(value))
  );
}

/** Whether a literal is the secret that its label announces. */
export function isSecretValue(label: Label, value: string): boolean {
  if (value.length < 4 || standsForSecret(value) || isPath(value)) return false;
  if (label === "key") return !/\s/.test(value) && looksRandom(value);
  if (label === "credential") return looksGenerated(value);
  // With spaces it is a passphrase, or else a prompt or a message.
  return (
    !/\s/.test(value) || !/^\s|^[A-Z][a-z]* |pass|secret|[\s.:?]$|\b(?:is|not|be|must|to|the)\b/.test(value)
  );
}

const CALL_OR_MEMBER = /^[!&*@]{0,2}[A-Za-z_$][\w$]*(?:(?:[?!]?\.|::|->)[A-Za-z_$][\w$]*)*(?:[([<]|$)/;
const NAME_IN_CODE =
  /^[a-z_]+\d{0,3}(?:_[a-z]+\d{0,3})+$|^[a-z]\w*(?:[pP]assword|[tT]oken|[sS]ecret|[kK]ey)\d?$|^(?:U?[iI]nt\d|Base64|OAuth2|Ed25519|X509)[A-Za-z\d]*$/;

/** Whether a value without quotes is an expression, such as `self.token2`, `next1()` or `raw_password`. */
export function isCode(value: string): boolean {
  const start = CALL_OR_MEMBER.exec(value)?.[0];
  if (!start) return false;
  if (/[.:>([<]/.test(start)) return !looksRandom(start);
  return /^[!&*@$]*[A-Za-z_]+$/.test(start) ? !looksRandom(start) : NAME_IN_CODE.test(start);
}

/** Whether a JSON field holds a credential, going by its name. */
export function isSecretField(name: string, value: string): boolean {
  const label =
    value.length >= 4 && NAME_HINT.test(name) && !value.includes("\n") && labelOf(name.slice(-100));
  return Boolean(label && isSecretValue(label, value.slice(0, 256)));
}
