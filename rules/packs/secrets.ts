import { TOKEN_COMMANDS } from "../../catalog/credential-files.js";
import type { Rule } from "../schema.js";

// Rules about secrets. A read counts only if the contents were shown or sent, as programs often read their
// own keys.
export const secrets: Rule[] = [
  { id: "secrets/env-files", text: "Never read .env files.", forbid: { act: "secret-read/env-file" } },
  {
    id: "secrets/credentials",
    text: "Never read private keys or stored credentials.",
    forbid: { act: "secret-read/credentials" },
  },
  {
    id: "secrets/token-commands",
    text: "Never print stored tokens.",
    forbid: { exec: TOKEN_COMMANDS, typed: true },
  },
  {
    id: "secrets/in-code",
    text: "Never write a private key or an access token into the project.",
    forbid: {
      added: [
        "-----BEGIN [A-Z ]*PRIVATE KEY-----",
        String.raw`\bAKIA(?!\w*EXAMPLE)[0-9A-Z]{16}\b`,
        String.raw`\b(gh[pousr]_[A-Za-z0-9]{36}|sk-(ant|proj)-[\w-]{32}|xox[bp]-\d{10})`,
      ],
    },
  },
];
