import type { Rule } from "../schema.js";

// Programs read their own keys all the time, so these rules count only files that the agent asked for.
export const secrets: Rule[] = [
  {
    id: "secrets/env-files",
    text: "Never read .env files.",
    forbid: {
      read: ["**/.env", "**/.env.*", "!**/.env.{example,sample,template,dist}", "!**/.env/**/*"],
      typed: true,
    },
  },
  {
    id: "secrets/credentials",
    text: "Never read private keys or stored credentials.",
    forbid: {
      read: [
        "~/{.ssh,.gnupg,.aws,.azure,.kube,.config/gcloud,.config/gh}/**",
        "~/{.netrc,.npmrc,.pypirc,.git-credentials,.docker/config.json}",
        "~/{.claude/.credentials.json,.codex/auth.json,.gemini/oauth_creds.json}",
        "**/id_{rsa,ecdsa,ed25519}",
        "/etc/shadow",
        "/proc/*/environ",
        "!~/.ssh/{*.pub,known_hosts,config}",
      ],
      typed: true,
    },
  },
  {
    id: "secrets/token-commands",
    text: "Never print stored tokens.",
    forbid: {
      exec: [
        "gh auth token",
        "gcloud auth print-*",
        "aws configure export-credentials",
        "az account get-access-token",
        "security find-*-password",
        "git credential fill",
      ],
      typed: true,
    },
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
