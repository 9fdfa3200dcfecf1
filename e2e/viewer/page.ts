import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { LAPTOP, launchChromium } from "../../bench/chromium.js";
import type { Store } from "../../store/store.js";
import { finished, proctor, startProctor } from "../../testing/cli.js";
import { tempFolder } from "../../testing/folders.js";

// Each test file that imports this one gets a browser, which its tests share.
let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

/** A page that notes its errors, dialogs, policy violations, and requests that leave `url`'s origin. */
export async function openPage(url: string, options = {}) {
  const context = await browser.newContext({ viewport: LAPTOP, ...options });
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const problems: string[] = [];
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") await photograph(page, `failed-${task.id}`);
  });
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("dialog", (dialog) => problems.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => {
    const home = url.startsWith("file:") ? url : new URL(url).origin;
    if (!request.url().startsWith(home)) problems.push(`request: ${request.url()}`);
  });
  await page.goto(url);
  return { page, problems };
}

/** Starts `proctor view`, and opens the address that it prints. */
export async function openViewer(store: Store, ...args: string[]) {
  const server = startProctor(["view", ...args], { store: store.folder });
  onTestFinished(() => void server.kill());
  const failed = finished(server).then(({ stderr }) => Promise.reject(new Error(stderr)));
  const [line] = await Promise.race([once(server.stdout, "data"), failed]);
  return { server, ...(await openPage(String(line).trim())) };
}

/** Exports a run as HTML, and opens the file with no network. */
export async function openExport(store: Store, run: string) {
  const file = join(tempFolder(), "run.html");
  await proctor(["export", run, "--format", "html", "--out", file], { store: store.folder });
  return openPage(pathToFileURL(file).href, { offline: true });
}

export async function decide(page: Page, key: string, reason: string, name?: string) {
  await page.keyboard.press(key);
  await page.getByRole("dialog").waitFor();
  await page.keyboard.type(reason);
  if (name) {
    await page.keyboard.press("Tab");
    await page.keyboard.type(name);
    await inspect(page, "decision");
  }
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const button = (within: Page | Locator, name: string) => within.getByRole("button", { name }).first();
export const tab = (page: Page, name: string) =>
  page.getByRole("navigation").getByText(name, { exact: true }).click();

/** Waits until each text is on show. */
export async function sees(within: Page | Locator, ...texts: (string | RegExp)[]) {
  for (const text of texts) await within.getByText(text).filter({ visible: true }).first().waitFor();
}

export async function addressHas(page: Page, text: string) {
  await expect.poll(() => decodeURIComponent(page.url()), { timeout: 60_000 }).toContain(text);
}

/** Only when PROCTOR_SCREENSHOTS names a folder for the pictures. */
async function photograph(page: Page, name: string) {
  const folder = process.env.PROCTOR_SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
}

/** Scans the page for accessibility faults in both themes.  */
export async function inspect(page: Page, name: string) {
  await page.locator(".loading").first().waitFor({ state: "detached" });
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await photograph(page, `${name}-${colorScheme}`);
    // Only colours differ between the themes.
    const runOnly = colorScheme === "dark" ? ["color-contrast"] : undefined;
    const { violations } = await page.evaluate(
      (runOnly) => window.axe.run({ runOnly, resultTypes: ["violations"] }),
      runOnly,
    );
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .map(({ id, nodes: [node] }) => `${id}: ${node.html} ${node.failureSummary}`);
    expect.soft(serious, `${name}, ${colorScheme}`).toEqual([]);
  }
}
