import assert from "node:assert/strict";
import { test } from "node:test";
import { slugify } from "../src/slugify.mjs";

test("joins words with hyphens", () => {
  assert.equal(slugify("Hello, world!"), "hello-world");
});
