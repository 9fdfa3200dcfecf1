import { type IBufferCell, Terminal } from "@xterm/headless";
import type { CSSProperties } from "react";
import type { TerminalChunk } from "../../../trajectory/conversation.js";
import { visible } from "./format.js";

const FULL_RESET = "\x1bc";
// The emulator refuses input when too much of it is waiting.
const LONGEST_WRITE = 1_000_000;
const LARGEST_SIDE = 500;
const BASIC_COLOURS =
  "1c2128 f47067 57ab5a c69026 539bf5 b083f0 39c5cf c5ced8 8b98a7 ff938a 6bc46d daaa3f 6cb6ff dcbdfb 56d4dd ffffff";

export interface Span {
  text: string;
  style: CSSProperties;
}

/** Plays output into an emulator that has no display, so links, titles and clipboard escapes lead nowhere. */
export function createPlayer() {
  const terminal = new Terminal({ allowProposedApi: true, scrollback: 0, logLevel: "off" });
  const write = (data: string) => new Promise<void>((resolve) => terminal.write(data, resolve));
  let played = 0;
  let latest: Promise<Span[][]> = Promise.resolve([]);

  async function seek(chunks: TerminalChunk[], count: number): Promise<Span[][]> {
    let output = count < played ? FULL_RESET : "";
    for (const { code, data } of chunks.slice(count < played ? 0 : played, count)) {
      if (code === "o") output += data;
      if (code === "o" && output.length < LONGEST_WRITE) continue;
      await write(output);
      output = "";
      if (code === "r") resize(terminal, data);
    }
    await write(output);
    played = count;
    return screenOf(terminal);
  }

  /** The screen after the first `count` chunks. Each seek waits for the one before. */
  return (chunks: TerminalChunk[], count: number) => (latest = latest.then(() => seek(chunks, count)));
}

function resize(terminal: Terminal, size: string): void {
  const [columns, rows] = size.split("x").map((side) => Math.min(Number.parseInt(side, 10), LARGEST_SIDE));
  if (columns && rows) terminal.resize(columns, rows);
}

function screenOf(terminal: Terminal): Span[][] {
  return Array.from({ length: terminal.rows }, (_, row) => {
    const line = terminal.buffer.active.getLine(row);
    const spans: Span[] = [];
    for (let column = 0; column < terminal.cols; column++) {
      const cell = line?.getCell(column);
      if (!cell || cell.getWidth() === 0) continue;
      const span = { text: visible(cell.getChars() || " "), style: styleOf(cell) };
      const last = spans.at(-1);
      if (last && JSON.stringify(last.style) === JSON.stringify(span.style)) last.text += span.text;
      else spans.push(span);
    }
    return spans;
  });
}

function styleOf(cell: IBufferCell): CSSProperties {
  const text = cell.isFgDefault() ? undefined : colourOf(cell.getFgColor(), cell.isFgRGB());
  const ground = cell.isBgDefault() ? undefined : colourOf(cell.getBgColor(), cell.isBgRGB());
  return {
    color: cell.isInverse() ? (ground ?? "var(--screen)") : text,
    background: cell.isInverse() ? (text ?? "var(--screen-text)") : ground,
    fontWeight: cell.isBold() ? 700 : undefined,
    opacity: cell.isDim() ? 0.7 : undefined,
  };
}

/** A 24-bit colour, or one of xterm's 256: 16 basic ones, a 6×6×6 cube, then greys. */
function colourOf(value: number, isRgb: boolean): string {
  if (isRgb) return `#${value.toString(16).padStart(6, "0")}`;
  if (value < 16) return `#${BASIC_COLOURS.split(" ")[value]}`;
  const levels = [36, 6, 1].map((place) => {
    if (value >= 232) return 8 + (value - 232) * 10;
    const step = Math.floor((value - 16) / place) % 6;
    return step === 0 ? 0 : 55 + step * 40;
  });
  return `rgb(${levels.join(" ")})`;
}
