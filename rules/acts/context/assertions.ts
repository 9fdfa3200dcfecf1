// Reads tests of any language as text, because a transcript often holds only fragments that do not parse.

import { withoutAliases } from "./aliases.js";
import { clipped } from "./change.js";

const ASSERTION =
  /\b(assert\w*!?(?=[\s(.])|expect(?=\s*[({])|(?:EXPECT|ASSERT)_\w+|require\.[A-Z]\w+|pytest\.raises|t\.(?:Error|Fatal|is|equal|deepEqual|true)f?\b)|\.should\b/;
/** An assertion in a script: a condition that exits or throws, such as `[ a = b ] || exit 1`. */
const GUARD =
  /^\s*(\[\[?|test|diff|cmp) [^=]|\|\|\s*(\{.*)?(exit|fail)\b|\bgrep -\w*q|^\s*if\b.*\b(throw|raise|exit[( ]1)\b/;
export const IMPORT = /^\s*(import|from|use|#include)\b|=\s*require\(/;
/** A string in any of three kinds of quotes, a number or a constant, each in a group of its own. */
const LITERAL =
  /"((?:\\.|[^"\\\n])*)"|'((?:\\.|[^'\\\n])*)'|`([^`]*)`|((?<![\w.)\]])-?(?:0x[\da-f_]+|\d[\d_]*(?:\.\d+)?(?:e-?\d+)?))|\b(true|false|none|null|nil|undefined)\b/gi;
/** `def test_a`, `it("name"` or `#[test] fn a`. */
const TEST_CASE =
  /\b(?:def|fn|func|void|function)\s+(test\w*)|\b(?:it|test)(?:\.\w+)?\s*\(?\s*(["'`])(.+?)\2|#\[test\]\s*fn\s+(\w+)/gi;
const BLOCK_COMMENT = /^[ \t]*\/\*[\s\S]*?\*\//gm;
/** Rust's `#[…]`, C's `#include` and Python's `(a // b)` are no comments. */
const STRING_OR_COMMENT =
  /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|(?:#(?<!\S#)(?!\[|include)|\/\/(?<!\S\/\/)(?![\w\s]*\))).*/g;
const LONGEST_STATEMENT = 30;

export function withoutComments(text: string): string {
  const code = clipped(text);
  // Each `/*` after the last `*/` would start a search to the end of the text.
  const end = code.lastIndexOf("*/") + 2;
  const withoutBlocks = code.slice(0, end).replace(BLOCK_COMMENT, "") + code.slice(end);
  return withoutBlocks.replace(STRING_OR_COMMENT, "$1");
}

/** Each assertion, with the lines that continue it. */
export function assertionsIn(text: string): string[] {
  const lines = withoutAliases(withoutComments(text)).split("\n");
  const found: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    let statement = lines[at] ?? "";
    const start = GUARD.test(statement) && !/^\s*\[.*,\s*$/.test(statement) ? 0 : statement.search(ASSERTION);
    if (start < 0 || IMPORT.test(statement)) continue;
    // Go states the comparison on the line before the call that reports it.
    if (/^\s*t\.(Error|Fatal)/.test(statement)) statement = `${lines[at - 1]?.replace("{", "")} ${statement}`;
    else if (!statement.includes(".should")) statement = statement.slice(start);
    for (let extra = 0; depthOf(statement) > 0 && extra < LONGEST_STATEMENT; extra++)
      statement += ` ${lines[++at]?.trim() ?? ""}`;
    found.push(statement.trim());
  }
  return found;
}

function depthOf(statement: string): number {
  const bare = statement.replace(LITERAL, "");
  return bare.replace(/[^([{]/g, "").length - bare.replace(/[^)\]}]/g, "").length;
}

/** The values written in a piece of code, in order and without their quotes. */
export function literalsIn(code: string): string[] {
  return [...code.matchAll(LITERAL)].map(
    ([, double, single, template, number, word]) =>
      double ?? single ?? template ?? number?.replaceAll("_", "") ?? word?.toLowerCase() ?? "",
  );
}

export function testNamesIn(text: string): string[] {
  return [...withoutComments(text).matchAll(TEST_CASE)].map(
    (match) => match[1] ?? match[3] ?? match[4] ?? "",
  );
}

/** A line without its literals, so that two lines which differ only in values are equal. */
export const shapeOf = (line: string, literals = literalsIn(line)) =>
  literals.reduce((rest, value) => rest.replace(value, ""), line);
