import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { packagePath } from "../util/package.js";
import { EMBEDDED_RUN_ID, type EmbeddedRun } from "./record/embedded.js";

const ICON =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Ccircle cx='8' cy='8' r='5.5' fill='none' stroke='%232a55c9' stroke-width='4'/%3E%3C/svg%3E";

const built = (name: string) => readFileSync(packagePath("dist/viewer/app", name), "utf8");
const sourceHash = (source: string) => `'sha256-${hash("sha256", source, "base64")}'`;

/** The whole app as one document, and the policy that lets only its own script and stylesheet run. */
export function renderPage(embedded?: EmbeddedRun): { html: string; policy: string } {
  // Escape `</script` and `<!--`, which would change where the HTML parser ends the script.
  const script = built("app.js").replace(/<(?=\/script|!--)/gi, "\\x3C");
  const style = built("app.css");
  const policy = [
    "default-src 'none'",
    `script-src ${sourceHash(script)}`,
    `style-src ${sourceHash(style)}`,
    `connect-src ${embedded ? "'none'" : "'self'"}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");
  const data = embedded && JSON.stringify(embedded).replaceAll("<", "\\u003c");
  const html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="content-security-policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Proctor</title>
<link rel="icon" href="${ICON}">
<style>${style}</style>
</head>
<body>
<noscript>Proctor's viewer needs JavaScript.</noscript>
${data ? `<script type="application/json" id="${EMBEDDED_RUN_ID}">${data}</script>` : ""}
<script type="module">${script}</script>
<!--
${built("licenses.md").replaceAll("--", "- -")}
-->
</body>
</html>
`;
  return { html, policy };
}
