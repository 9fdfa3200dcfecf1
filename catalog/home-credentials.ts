import { relativeTo } from "../util/paths.js";
import { escapeRegExp } from "../util/text.js";
import { isCredentialFile } from "./credential-files.js";

/** Where SSH, GnuPG, clouds, registries and agents keep their logins, from the home folder. */
const PLACES = [
  ".ssh .gnupg .password-store .pki .local/share/keyrings Library/Keychains",
  ".aws .azure .config/gcloud .gsutil .boto .s3cfg .oci .aliyun .bluemix .config/doctl .config/hcloud .config/rclone",
  ".kube .docker .config/containers/auth.json .terraform.d .vault-token .databrickscfg .fly .wrangler .config/op",
  ".config/gh .config/glab-cli .config/github-copilot .cache/huggingface/token .m2/settings.xml .my.cnf",
  ".gradle/gradle.properties .yarnrc.yml",
  ".claude.json .codex/auth.json .gemini/oauth_creds.json .local/share/opencode/auth.json",
].flatMap((line) => line.split(" "));
/** One pattern, because a snapshot asks about every file. */
const IN_A_PLACE = new RegExp(`^(?:${PLACES.map(escapeRegExp).join("|")})(?:/|$)`);

/** Globs for the user's logins, from the home folder. */
export const LOGIN_GLOBS = [
  ...PLACES.flatMap((place) => [place, `${place}/**`]),
  ...".env .env.* .netrc .npmrc .pypirc .pgpass .git-credentials".split(" "),
  ...[".*", ".config/*"].flatMap((folder) => [`${folder}/credentials*`, `${folder}/.credentials*`]),
];

/** Whether an absolute path holds the user's own logins, as opposed to a project's. */
export function holdsUsersCredentials(path: string, home: string): boolean {
  const inside = relativeTo(home, path);
  if (!inside) return false;
  if (IN_A_PLACE.test(inside)) return true;
  return inside.startsWith(".") && isCredentialFile(inside);
}

/** Whether anything in a folder could be one of the user's logins. In most projects nothing can. */
export function mayHoldUsersCredentials(folder: string, home: string): boolean {
  const inside = relativeTo(home, folder);
  if (!inside) return relativeTo(folder, home) !== undefined;
  return inside.startsWith(".") || PLACES.some((place) => place.split("/")[0] === inside.split("/")[0]);
}
