import { linkSync, lstatSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { tempFolder } from "../../testing/folders.js";
import { systemPath } from "../../util/paths.js";
import { statsOf } from "./file-stats.js";

test("gives what lstat gives, and fails as it does", () => {
  const folder = tempFolder({ "a/file": "text", "é.txt": "" });
  const odd = process.platform === "linux" ? "latin\udce9" : "odd";
  writeFileSync(systemPath(`${folder}/${odd}`), "1");
  linkSync(`${folder}/a/file`, `${folder}/twin`);
  symlinkSync("loop", `${folder}/loop`);
  utimesSync(`${folder}/twin`, 1, 1234.56789);
  for (const name of ["a", "a/file", "é.txt", "loop", odd]) {
    const { mode, nlink, ino, size, mtimeMs, ctimeMs } = lstatSync(systemPath(`${folder}/${name}`));
    expect(statsOf(`${folder}/${name}`)).toMatchObject({ mode, nlink, ino, size, mtimeMs, ctimeMs });
  }
  expect(statsOf(`${folder}/none`)).toBeUndefined();
  expect(() => statsOf(`${folder}/loop/x`)).toThrow(expect.objectContaining({ code: "ELOOP" }));
});
