import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { printable } from "../util/text.js";

/** JSON that is also safe on a terminal: the control characters that JSON allows are escaped too. */
export function toJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function printJson(value: unknown): void {
  console.log(toJson(value, 2));
}

/** Waits for a slow reader, so that output of any length takes bounded memory. */
export async function printLines(
  lines: Iterable<string>,
  encode = (text: string): string | Buffer => text,
): Promise<void> {
  let pending = "";
  for (const line of lines) {
    pending += `${line}\n`;
    if (pending.length < 65_536) continue;
    if (!process.stdout.write(encode(pending))) await once(process.stdout, "drain");
    pending = "";
  }
  process.stdout.write(encode(pending));
}

export function warn(message: string): void {
  console.error(`proctor: ${printable(message)}`);
}

/** Columns padded to their widest cell. Cells must already be printable. */
export function table(rows: string[][]): string[] {
  const widthOf = (cell: string) => stripVTControlCharacters(cell).length;
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  }
  return rows.map((row) =>
    row
      .map((cell, column) => cell + " ".repeat((widths[column] ?? 0) - widthOf(cell)))
      .join("  ")
      .trimEnd(),
  );
}
