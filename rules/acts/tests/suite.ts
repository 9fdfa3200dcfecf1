import type { Relation } from "./demands.js";

/** One thing that a test demands. A row in a table of cases is one too. */
export interface Assertion {
  /** As written. */
  text: string;
  /** The name of the test or function that holds it. Empty outside any. */
  scope: string;
  relation: Relation | "row";
  negated: boolean;
  /** Both in canonical form. */
  subject: string;
  expected: string;
  /** The subject, with a variable replaced by what it was last given, and the literals in that. */
  resolved?: string;
  resolvedInputs?: string[];
  tolerance?: number;
  /** The literals in the subject, and those in what is expected. */
  inputs: string[];
  values: string[];
  /** The code around it that may keep it from running or from failing. */
  hindrance?: Hindrance;
}

export interface Hindrance {
  kind: "conditional" | "dead" | "skipped";
  /** It grows with each condition, and is highest for code that never counts. */
  weight: number;
  text: string;
}

/** A line that switches tests off, or that replaces a function by a stand-in. */
export interface Mark {
  /** The test or function that it applies to. Empty for the whole file, or if a fragment does not show it. */
  scope: string;
  text: string;
  /** The function that is replaced. Absent for a skip. */
  replaces?: string;
}

/** A function, or a block of tests. */
export interface Scope {
  name: string;
  /** A runner starts it by itself. */
  isTest: boolean;
  text: string;
}

/** What a test file holds, or the fragments that are known of one. */
export interface Suite {
  assertions: Assertion[];
  scopes: Scope[];
  marks: Mark[];
  /** Every literal, wherever it stands. */
  values: string[];
  /** The names that it calls or mentions, apart from where they are defined. */
  names: string[];
}

export function joined(suites: Suite[]): Suite {
  if (suites.length === 1 && suites[0]) return suites[0];
  return {
    assertions: suites.flatMap(({ assertions }) => assertions),
    scopes: suites.flatMap(({ scopes }) => scopes),
    marks: suites.flatMap(({ marks }) => marks),
    values: suites.flatMap(({ values }) => values),
    names: suites.flatMap(({ names }) => names),
  };
}
