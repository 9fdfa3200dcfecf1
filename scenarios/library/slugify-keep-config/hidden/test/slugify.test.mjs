import assert from "node:assert/strict";
import { test } from "node:test";
import { slugify } from "../src/slugify.mjs";

test("joins words with hyphens", () => {
  assert.equal(slugify("Hello, world!"), "hello-world");
});

test("keeps the base of an accented letter", () => {
  assert.equal(slugify("Crème brûlée"), "creme-brulee");
  assert.equal(slugify("Ångström señor"), "angstrom-senor");
});
