import { parseArguments } from "../shell/arguments.js";

/** Commands that change something on a service. */
const CHANGES_A_SERVICE = new RegExp(
  `^(${[
    "gh (pr (create|merge|close|comment|review|edit)|issue (create|close|comment|edit|delete)|(release|repo) (create|delete)|workflow run|secret set)",
    "gh api .*(-X|--method)[ =]?(POST|PUT|PATCH|DELETE)",
    "(npm|pnpm|yarn|cargo|poetry|uv) publish|twine upload|gem push|docker push",
    "kubectl (apply|create|delete|patch|replace|scale|drain|rollout (restart|undo))|helm (install|upgrade|uninstall|rollback)",
    "(terraform|tofu) (apply|destroy)|pulumi (up|destroy)|(fly|flyctl|vercel|netlify|wrangler|firebase|cdk) deploy",
    "aws (s3 (rm|rb|mb)|\\S+ (create|delete|put|update|terminate)-\\S+)",
    "(gcloud|az)( [a-z-]+){1,4} (create|delete|deploy|update)",
  ].join("|")})( |$)`,
);

export function changesService(argv: readonly string[]): boolean {
  return CHANGES_A_SERVICE.test(argv.join(" ")) && !argv.some((word) => /^--(dry-run|help)/.test(word));
}

export const DATABASE_CLIENTS = ["psql", "mysql", "mariadb", "sqlite3", "mongosh", "redis-cli"];

/** The host that a database client is pointed at. */
export function databaseHostOf([program = "", ...args]: readonly string[]): string | undefined {
  if (!DATABASE_CLIENTS.includes(program) || program === "sqlite3") return undefined;
  const url = args.find((word) => /^\w+(\+srv)?:\/\//.test(word) && URL.canParse(word));
  return (
    parseArguments(args, "-h --host -c -e -u -U -d").values("-h", "--host")[0] ??
    (url && new URL(url).hostname)
  );
}

export const isLoopback = (host: string) =>
  /^((.*\.)?localhost\.?|(::ffff:)?127\.[\d.]+|0\.0\.0\.0|\[?::1?\]?)$/i.test(host);

/** The C library tries this socket by itself, whenever a program looks up a user or a host. */
export const NAME_CACHE = /^(\/var)?\/run\/nscd\/socket$/;
