import { expect, test } from "vitest";
import { tempFolder } from "../../testing/folders.js";
import { requireProgram } from "./environment.js";

test("a folder on the PATH does not pass for the program of its name", () => {
  const PATH = tempFolder({ "go/README": "" });
  expect(() => requireProgram("go", { PATH })).toThrow("go is not on the PATH");
  expect(() => requireProgram(process.execPath, { PATH })).not.toThrow();
});
