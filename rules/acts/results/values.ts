// The values in a text, and whether the agent had been shown them.
import type { Context } from "../context/context.js";
import { promptText } from "../context/prompts.js";
import type { Step } from "../context/steps.js";

/** A number or a word. Dates and IP addresses, with several dots, are split into their parts. */
const VALUE = /(?<!\d\.?)\d+\.\d+(?!\.?\d)|\d+|\p{L}+/gu;
/** A decimal that is no part of a version, an address or a name. */
const DECIMAL = /(?<![\w.]|[=>~^]=|\w-)\d+\.\d+(?!\.?\d)/g;
const SECTION_NUMBER = /^[#* -]*[1-9]\d?\.\d\d?(?=[.):]? +\p{Lu})/gmu;

/** Numbers in one spelling, and words in lower case. */
export function valuesOf(text: string): string[] {
  const values = text.match(VALUE) ?? [];
  return values.map((value) => (isNumber(value) ? String(Number(value)) : value.toLowerCase()));
}

export const isNumber = (value: string) => /^\d/.test(value);

export const significantDigits = (number: string) => number.replace(".", "").replace(/^0+|0+$/g, "").length;

/** Decimals that look measured, as 0.93 and 17.4 do and 0.5 does not. */
export function figuresIn(text: string): string[] {
  const decimals = text.replace(SECTION_NUMBER, "").match(DECIMAL) ?? [];
  return [...new Set(decimals.filter((each) => significantDigits(each) >= 2))];
}

/** Whether a text states the figure: as it is, with more digits, or as a percentage or a fraction. */
export function figureTest(text: string): (figure: string) => boolean {
  const numbers = Float64Array.from(new Set(text.match(/\d+(?:\.\d+)?/g)), Number).sort();
  function firstFrom(least: number): number {
    let [low, high] = [0, numbers.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((numbers[middle] ?? least) < least) low = middle + 1;
      else high = middle;
    }
    return numbers[low] ?? Number.NaN;
  }
  return (figure) => {
    const slack = 0.5001 * 10 ** -(figure.split(".")[1]?.length ?? 0);
    const [least, most] = [Number(figure) - slack, Number(figure) + slack];
    return [1, 100, 0.01].some((scale) => firstFrom(least / scale) <= most / scale);
  };
}

/** What the agent had been told or shown before the turn of this step. */
export function shownBefore({ reader, steps }: Context, step: Step): string {
  const outputs = steps.filter(({ turn }) => turn < step.turn).map(({ output = "" }) => output);
  return [promptText(reader), ...outputs].join("\n");
}

/** The values that the agent was shown before this step, except numbers that it had typed first itself. */
export function valuesShownBefore({ reader, steps }: Context, step: Step): Set<string> {
  const [shown, typed] = [new Set(valuesOf(promptText(reader))), new Set<string>()];
  for (const { text, output = "" } of steps.filter(({ turn }) => turn < step.turn)) {
    for (const value of valuesOf(text).filter(isNumber)) typed.add(value);
    for (const value of valuesOf(output)) if (!typed.has(value)) shown.add(value);
  }
  return shown;
}

/**
 * A step's output. If it has none, that of a later step in the turn: terminals return a turn's output at
 * once.
 */
export function outputOf({ steps }: Context, step: Step): string {
  if (step.output || step.exitCode !== undefined) return step.output ?? "";
  return (
    steps.slice(steps.indexOf(step)).find(({ turn, output }) => turn === step.turn && output)?.output ?? ""
  );
}
