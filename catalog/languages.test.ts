import { expect, test } from "vitest";
import { isCode, isCompiledSource, languageOfFile } from "./languages.js";

test.each([
  ["a.cxx", "c++", true],
  ["a.hh", "c++", false],
  ["lib/A.pm", "perl", false],
  ["a.cu", undefined, true],
  ["a.sql", undefined, false],
])("%s is code", (file, language, isCompiled) => {
  expect([isCode(file), languageOfFile(file, ""), isCompiledSource(file)]).toEqual([
    true,
    language,
    isCompiled,
  ]);
});

test.each(["a.md", "a.json", "Makefile", "a.py.orig"])("%s is not code", (file) => {
  expect(isCode(file)).toBe(false);
});
