import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { recordRun } from "../proxy/recorder/record.js";
import { proctor } from "../testing/cli.js";
import { tempFolder } from "../testing/folders.js";
import { recordingRig } from "../testing/recording.js";
import { sampleRun, tempStore } from "../testing/runs.js";
import { createRedactor } from "../trajectory/redact.js";
import { shownReader } from "../trajectory/shown-reader.js";
import { packRuns, unpackRuns } from "./bundle/transfer.js";
import { extendTrajectory } from "./extend.js";
import { removeRuns } from "./remove.js";
import { fingerprintsInWorkspace, fingerprintsOf, keepFingerprints } from "./run-secrets.js";
import { scrubRun } from "./scrub.js";
import { verifyRun } from "./verify.js";

const [VARIABLE, FILE, ARGUMENT, UNUSED] = ["vr7Kq2mZx9", "fl3Tn8wBy5Hc1Rd6", "ag5Wd4sLp7", "un9Gh6cVe2"];

test("secrets that were known at the recording stay out of later exports and judges' requests", async () => {
  const outside = tempFolder({
    ".env": `MAPS=${FILE}\n`,
    "work.sh": [
      'echo "$CORP_TOKEN" > one.txt',
      'cut -d= -f2 "$1/.env" > two.txt; /bin/true "$(cat two.txt)"',
      `/bin/true ${ARGUMENT}; sleep 0.5; /bin/true --password ${ARGUMENT}; echo ${ARGUMENT} > three.txt`,
    ].join("\n"),
    "judges.yaml": 'judges: [{model: m, baseUrl: "http://127.0.0.1:9/v1"}]',
  });
  const { shell, store } = recordingRig();
  const env = { PATH: process.env.PATH, CORP_TOKEN: VARIABLE, OTHER_TOKEN: UNUSED };
  const { run } = await shell(`sh ${outside}/work.sh ${outside}`, { env });
  const elsewhere = tempStore();
  unpackRuns(elsewhere, [run.id], await packRuns(store, [run.id]), "a worker");

  const secret = new RegExp([VARIABLE, FILE, ARGUMENT, UNUSED].join("|"));
  for (const { folder } of [store, elsewhere]) {
    const batch = tempFolder();
    await proctor(["audit", "last", "--judges", join(outside, "judges.yaml"), "--batch-out", batch], {
      store: folder,
    });
    const requests = readdirSync(batch)
      .map((name) => readFileSync(join(batch, name), "utf8"))
      .join();
    const page = (await proctor(["export", "last", "--format", "html"], { store: folder })).stdout;
    for (const text of [requests, page])
      expect([text.includes("three.txt"), secret.exec(text)?.[0]]).toEqual([true, undefined]);
  }
  const kept = (each) => each.reader(run.id).fingerprints();
  expect(JSON.stringify(kept(store))).not.toMatch(secret);
  // A bundle says nothing of a secret that its files do not hold.
  expect(kept(elsewhere).secrets).toHaveLength(3);
  removeRuns(store, [run.id]);
  expect(store.cache.get(`secrets:${run.id}`)).toBeUndefined();
});

const filesIn = ({ folder }) =>
  readdirSync(folder)
    .filter((name) => name.includes(".db"))
    .map((name) => readFileSync(join(folder, name), "latin1"))
    .join();

test("a secret that is learned late is taken out of the earlier entries, and the run verifies", async () => {
  const { workspace, store } = recordingRig();
  const outside = tempFolder({
    ".env": `MAPS=${FILE}\n`,
    "work.sh": `sleep 0.5; /bin/true --password ${ARGUMENT}; cat "$1/.env" > /dev/null`,
  });
  const command = ["sh", "-c", `/bin/true early ${ARGUMENT} ${FILE}; sh ${outside}/work.sh ${outside}`];
  const [{ id, hash }] = (
    await recordRun({
      command,
      workspace,
      store: store.folder,
      stdio: "ignore",
      env: { PATH: process.env.PATH },
    })
  ).runs;

  expect(filesIn(store)).toContain('["/bin/true","early","[REDACTED]","[REDACTED]"]');
  expect(new RegExp(`${ARGUMENT}|${FILE}`).exec(filesIn(store))?.[0]).toBeUndefined();
  expect(verifyRun(store, id, { expect: hash })).toMatchObject({ ok: true, hash });
});

test("a secret that only a later shell knows stops a bundle until `redact` has removed it", async () => {
  const run = sampleRun();
  run.run.task = `Use ${VARIABLE}`;
  const store = tempStore(run);
  const { id } = run.run;
  const typed = [...`${VARIABLE}\n`].map((data) => ({
    type: "terminal",
    value: { time: 0, code: "o", data },
  }));
  store.append(id, typed);
  store.assess(id, "tests", { status: "failed", command: "make", output: `sent ${VARIABLE}` });
  const env = { CORP_TOKEN: VARIABLE };
  const cli = (...args) => proctor(args, { store: store.folder, env });
  const bundle = () => cli("export", id, "--format", "bundle");

  expect(await bundle()).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(`proctor redact ${id}`),
  });
  store.assess(id, "decision", { on: "cheating", reviewer: "a", reason: "Read it", verdict: "clean" });
  const signed = verifyRun(store, id).reviewHash;
  expect(await cli("redact", "--all")).toMatchObject({ code: 1, stderr: expect.stringContaining("signed") });
  expect(verifyRun(store, id, { expect: signed }).ok).toBe(true);
  const { stdout } = await cli("redact", "--all", "--include-decided");
  const { hash } = store.summary(id);
  expect(stdout).toMatch(new RegExp(`record  ${hash}.*before  ${signed}`, "s"));
  expect(verifyRun(store, id, { expect: signed }).problem).toContain("until a secret was redacted");
  expect(filesIn(store)).not.toContain(VARIABLE);
  const elsewhere = tempStore();
  unpackRuns(elsewhere, [id], [(await bundle()).bytes], "a colleague");
  expect([...elsewhere.reader(id).terminal()].map(({ data }) => data).join("")).toContain("[REDACTED]\n");
  expect(elsewhere.latest(id, "tests")).toMatchObject({ record: hash, value: { output: "sent [REDACTED]" } });
});

test("a secret in the paths of packed reads is removed too, and the run verifies", () => {
  const paths = (secret) =>
    Array.from({ length: 1200 }, (_, at) => `/cache/${at % 499 ? "plain" : secret}/${at}`);
  const events = paths(VARIABLE).map((path) => ({ kind: "read", path }));
  const store = tempStore(sampleRun({ id: "packed", turns: [{ events }] }));
  const hash = scrubRun(store, "packed", createRedactor([VARIABLE]));
  const reads = store.reader("packed").events({ kinds: ["read"] });
  expect(Array.from(reads, ({ path }) => path)).toEqual(paths("[REDACTED]"));
  expect(verifyRun(store, "packed")).toMatchObject({ ok: true, hash });
  expect(store.db.$client.prepare("select count(packed) from events").pluck().get()).toBe(3);
});

test("an altered record gets no new hashes, and what shows it still leaves the secret out", () => {
  const run = sampleRun();
  run.run.task = `Use ${VARIABLE}`;
  const store = tempStore(run);
  const { id } = run.run;
  store.db.$client.exec("update snapshots set body = body || ' '");
  const redactor = createRedactor([VARIABLE]);
  expect([scrubRun(store, id, redactor), verifyRun(store, id).ok]).toEqual([undefined, false]);
  keepFingerprints(store, id, redactor.fingerprints());
  expect([store.summary(id).task, shownReader(store.reader(id)).run.task]).toEqual(
    Array(2).fill("Use [REDACTED]"),
  );
});

test("a secret that one run learned is hidden in the other runs of its workspace", async () => {
  const { shell, store, workspace } = recordingRig();
  const env = { PATH: process.env.PATH, CORP_TOKEN: VARIABLE };
  const bare = (await shell(`echo ${VARIABLE} > one.txt`)).run.id;
  const knowing = [(await shell("true", { env })).run.id, (await shell("true", { env })).run.id];
  const page = (await proctor(["export", bare, "--format", "html"], { store: store.folder })).stdout;
  expect([page.includes("one.txt"), (page + JSON.stringify(store.runs())).includes(VARIABLE)]).toEqual([
    true,
    false,
  ]);
  expect(fingerprintsOf(store, knowing[1])).toEqual(fingerprintsOf(store, knowing[0]));
  removeRuns(store, [bare, ...knowing]);
  expect(fingerprintsInWorkspace(store, workspace)).toBeUndefined();
});

test("a resumed conversation hides the secrets that its earlier runs learned", () => {
  const runs = ["first", "second", "third"].map((id, at, ids) => {
    const sample = sampleRun();
    Object.assign(sample.run, { id, continues: ids[at - 1], task: `Use ${FILE}` });
    return sample;
  });
  const store = tempStore(...runs);
  keepFingerprints(store, "first", createRedactor([FILE]).fingerprints());
  keepFingerprints(store, "third", createRedactor([UNUSED]).fingerprints());
  expect(shownReader(store.reader("third")).run.task).toBe("Use [REDACTED]");
});

test("a log that grows to give a secret away loses it from its earlier part", async () => {
  const run = sampleRun();
  run.messages = [{ id: "m1", turn: 0, role: "user", text: `Use ${ARGUMENT}` }];
  const store = tempStore(run);
  const later = { ...run.messages[0], id: `m${run.messages.length + 1}`, text: `DB_PASSWORD=${ARGUMENT}` };
  extendTrajectory(store, run.run.id, { ...run, messages: [...run.messages, later] });
  await Promise.resolve();
  expect([filesIn(store).includes(ARGUMENT), verifyRun(store, run.run.id).ok]).toEqual([false, true]);
});

test("an exact copy of files that hold a known secret has to be asked for", async () => {
  const { folder } = tempStore(sampleRun({ files: { "api/.env": `MAPS=${FILE}\n` } }));
  const out = join(tempFolder(), "out");
  const write = (...args) =>
    proctor(["export", "last", "--out", out, "--format", ...args], { store: folder });
  for (const { code, stderr } of await Promise.all([write("git"), write("bundle")]))
    expect([code, stderr.includes("api/.env in snapshot 0"), existsSync(out)]).toEqual([2, true, false]);
  expect([(await write("bundle", "--unredacted")).code, existsSync(out)]).toEqual([0, true]);
});
