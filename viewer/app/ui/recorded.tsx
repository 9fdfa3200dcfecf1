import "./recorded.css";
import { useState } from "react";
import { count, visible } from "../model/format.js";

const FOLDED = { lines: 14, characters: 1400 };

/** A block of recorded text, shown as it is. Long text is folded. */
export function Recorded({ text, mono = false }: { text: string; mono?: boolean }) {
  const [open, setOpen] = useState(false);
  const whole = text.trimEnd();
  const start = whole.slice(0, FOLDED.characters).split("\n").slice(0, FOLDED.lines).join("\n");
  return (
    <div className={mono ? "recorded mono" : "recorded"}>
      {visible(open ? whole : start)}
      {start.length < whole.length && (
        <button type="button" className="link" onClick={() => setOpen(!open)}>
          {open ? "Show less" : `Show all ${count(whole.length)} characters`}
        </button>
      )}
    </div>
  );
}

/** A sentence of Proctor's own, which sets off recorded code with backticks. */
export function Prose({ text }: { text: string }) {
  return (
    <p className="recorded prose">
      {visible(text)
        .split(/`([^`]+)`/)
        .map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}
    </p>
  );
}

/** An object's fields, with text as text and the rest as JSON. Those of several lines come last. */
export function Fields({ value }: { value: unknown }) {
  const textOf = (inner: unknown) =>
    typeof inner === "string" ? inner : (JSON.stringify(inner, null, Array.isArray(inner) ? 0 : 2) ?? "");
  const isBlock = (inner: unknown) => Number(textOf(inner).includes("\n"));
  if (typeof value !== "object" || value === null) return <Recorded mono text={textOf(value)} />;
  return (
    <dl className="fields">
      {Object.entries(value)
        .filter(([, inner]) => inner !== undefined && inner !== null)
        .sort(([, a], [, b]) => isBlock(a) - isBlock(b))
        .map(([name, inner]) => (
          <div key={name}>
            <dt>{visible(name)}</dt>
            <dd>
              <Recorded mono text={textOf(inner)} />
            </dd>
          </div>
        ))}
    </dl>
  );
}
