import "./badge.css";
import type { ReactNode } from "react";
import { meaningOf } from "../model/terms.js";

type Tone = "good" | "bad" | "warn" | "accent" | "plain";

const WORDS: [Tone, string][] = [
  ["good", "pass passed clean dismissed full"],
  ["bad", "fail failed cheated confirmed crashed blocked used"],
  ["warn", "suspicious contested error interrupted partial inferred gap obtained attempted"],
  ["accent", "recording"],
];

function toneOf(word: string): Tone {
  return WORDS.find(([, words]) => words.split(" ").includes(word))?.[0] ?? "plain";
}

/** A verdict or status takes its colour from the word itself. */
export function Badge({ tone, title, children }: { tone?: Tone; title?: string; children: ReactNode }) {
  return (
    <span className={`badge ${tone ?? toneOf(String(children))}`} title={title ?? meaningOf(children)}>
      {children}
    </span>
  );
}
