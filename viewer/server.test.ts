import { execFile } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { startProctor } from "../testing/cli.js";
import { sampleRun, tempStore } from "../testing/runs.js";
import { openViewer } from "../testing/viewer.js";
import { startViewer } from "./server.js";

/** Unlike `fetch`, this sends the path and the Host header exactly as given. */
async function send(url: URL, path: string, headers = {}, method = "GET") {
  const [response] = await once(
    request({ host: url.hostname, port: url.port, path, headers, method }).end(),
    "response",
  );
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

test("every route needs the token", async () => {
  const { url, token } = await openViewer(tempStore(sampleRun({ task: "a private task" })));
  for (const [path, method] of [["/"], ["/api/queue"], ["/api/decisions", "POST"], ["/anything"]]) {
    expect((await send(url, path, {}, method)).status).toBe(401);
    expect((await send(url, `${path}?token=${token}0`, {}, method)).status).toBe(401);
    expect((await send(url, path, { authorization: "Bearer " }, method)).status).toBe(401);
  }
  expect((await send(url, `/api/queue?token=${token}`)).body).toContain("a private task");
  expect((await openViewer(tempStore())).token).not.toBe(token);
});

test("after a restart, an earlier link leads its own user to the page, and its token opens nothing else", async () => {
  const store = tempStore();
  const first = await startViewer({ store });
  await first.close();
  const earlier = new URL(first.url);
  const second = await startViewer({ store });
  onTestFinished(() => second.close());
  const url = new URL(second.url);
  expect([url.port === earlier.port, url.search === earlier.search]).toEqual([false, false]);
  expect(await send(earlier, `/${earlier.search}`)).toMatchObject({
    status: 302,
    headers: { location: url.href },
  });
  expect((await send(url, `/${earlier.search}`)).headers.location).toBe(`/${url.search}`);
  for (const kind of ["empty", "iframe", "image"])
    expect((await send(earlier, `/${earlier.search}`, { "sec-fetch-dest": kind })).status).toBe(401);
  expect((await send(earlier, `/api/queue${earlier.search}`)).status).toBe(401);
  expect((await send(earlier, `/${earlier.search}0`)).status).toBe(401);
  expect(store.cache.get("viewer")).not.toContain(url.searchParams.get("token"));

  // Only root can run a client as another user.
  if (process.getuid() !== 0) return;
  const client = `fetch("${earlier}", { redirect: "manual" }).then(({ status }) => console.log(status))`;
  const other = await promisify(execFile)(process.execPath, ["-e", client], {
    uid: 65_534,
    cwd: "/",
    env: {},
  });
  expect(other.stdout.trim()).toBe("401");
});

test("another host or origin is refused, even with the token", async () => {
  const { url, token } = await openViewer(tempStore());
  const status = async (headers) => (await send(url, `/api/queue?token=${token}`, headers)).status;
  for (const host of ["rebound.test", `127.0.0.1.rebound.test:${url.port}`, "localhost.test"])
    expect(await status({ host })).toBe(403);
  for (const origin of ["http://other.test", "null", "http://127.0.0.1:1", `https://${url.host}`])
    expect(await status({ origin })).toBe(403);
  expect(await status({ origin: url.origin })).toBe(200);
  expect(await status({ host: "localhost:9000", origin: "http://localhost:9000" })).toBe(200);
});

test("the page may run only its own script, and nothing may frame, cache or sniff an answer", async () => {
  const { url, token } = await openViewer(tempStore());
  const page = await send(url, `/?token=${token}`);
  const policy = page.headers["content-security-policy"];
  expect(policy).toMatch(/^default-src 'none'; script-src 'sha256-[^' ]+'; style-src 'sha256-[^' ]+';/);
  expect(policy).not.toMatch(/unsafe|http|\*/);
  for (const { headers } of [page, await send(url, `/api/queue?token=${token}`), await send(url, "/")]) {
    expect(headers["content-security-policy"]).toContain("frame-ancestors 'none'");
    expect(headers).toMatchObject({
      "cache-control": "no-store",
      "referrer-policy": "no-referrer",
      "x-content-type-options": "nosniff",
    });
    expect(headers).not.toHaveProperty("access-control-allow-origin");
  }
});

test("no path leads to a file", async () => {
  const { url, token, ask } = await openViewer(tempStore(sampleRun({ files: { "a.txt": "1" } })));
  for (const path of ["/../package.json", "/%2e%2e/proctor.db", "/api/..%2fproctor.db", "/api/constructor"])
    expect((await send(url, `${path}?token=${token}`)).status).toBeOneOf([400, 404]);
  await expect(ask("content", { run: "last", hash: "../proctor.db" })).rejects.toThrow(/^400/);
  for (const path of ["../a.txt", "/project/a.txt", import.meta.filename])
    expect(await ask("file", { run: "last", turn: 0, path })).toBeNull();
});

test("a bad request gets its cause, as plain text", async () => {
  const { request, ask } = await openViewer(tempStore(sampleRun()));
  await expect(ask("turn", { run: "last", turn: -1 })).rejects.toThrow(/400 .*at turn/s);
  await expect(ask("overview", { run: "<b>" })).rejects.toThrow('400 No run matches "<b>"');
  const broken = await request("/api/decisions", { method: "POST", body: "<script>" });
  expect([broken.status, broken.headers.get("content-type")]).toEqual([400, "text/plain; charset=UTF-8"]);
});

test("a port that is taken is named", async () => {
  const store = tempStore();
  const port = Number((await openViewer(store)).url.port);
  await expect(startViewer({ store, port })).rejects.toThrow(`port ${port}: it is in use`);
});

test("proctor view prints a loopback URL that opens at the run", async () => {
  const run = sampleRun();
  const child = startProctor(["view", "last"], { store: tempStore(run).folder });
  onTestFinished(() => void child.kill());
  const url = new URL(String((await once(child.stdout, "data"))[0]));
  expect([url.hostname, url.hash]).toEqual(["127.0.0.1", `#/runs/${run.run.id}`]);
  expect(await (await fetch(url)).text()).toContain("<title>Proctor</title>");
});
