import "./term.css";
import { type ReactNode, type SyntheticEvent, useId, useState } from "react";
import { createPortal } from "react-dom";
import { meaningOf } from "../model/terms.js";

const WIDTH = 300;
const MARGIN = 8;

/** A word that shows its meaning under the pointer and on focus. Any other content is left as it is. */
export function Term({ children, onClick }: { children: ReactNode; onClick?(): void }) {
  const id = useId();
  const [box, setBox] = useState<DOMRect>();
  const meaning = meaningOf(children);
  if (!meaning && !onClick) return children;
  const show = ({ currentTarget }: SyntheticEvent) => setBox(currentTarget.getBoundingClientRect());
  const hide = () => setBox(undefined);
  return (
    <>
      <button
        type="button"
        className={meaning && "term"}
        aria-describedby={box && meaning && id}
        onClick={onClick ?? show}
        onFocus={show}
        onMouseEnter={show}
        onBlur={hide}
        onMouseLeave={hide}
        onKeyDown={({ key }) => key === "Escape" && hide()}
      >
        {children}
      </button>
      {box &&
        meaning &&
        // A portal, since a scrolling parent would clip the tooltip.
        createPortal(
          <p id={id} role="tooltip" className="meaning" style={placeBeside(box)}>
            {meaning}
          </p>,
          document.body,
        )}
    </>
  );
}

function placeBeside({ left, top, bottom }: DOMRect) {
  return {
    maxWidth: WIDTH,
    left: Math.min(left, innerWidth - WIDTH - MARGIN),
    ...(top > innerHeight / 2 ? { bottom: innerHeight - top + MARGIN } : { top: bottom + MARGIN }),
  };
}
