import "./chart.css";
import { type PlotOptions, plot } from "@observablehq/plot";
import { type ReactNode, useEffect, useRef, useState } from "react";

interface CardProps {
  title: string;
  note?: ReactNode;
  wide?: boolean;
  children: ReactNode;
}

export function Card({ title, note, wide, children }: CardProps) {
  return (
    <section className={wide ? "card stack wide" : "card stack"} aria-label={title}>
      <header>
        <h2>{title}</h2>
        <span className="muted">{note}</span>
      </header>
      {children}
    </section>
  );
}

interface ChartProps {
  label: string;
  options: PlotOptions;
  /** Names and their CSS colours. */
  legend?: [string, string][];
  /** Called with the datum under the pointer. */
  onPick?(datum: never): void;
}

export function Chart({ label, options, legend, onPick }: ChartProps) {
  const holder = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);

  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (holder.current) observer.observe(holder.current);
    return () => observer.disconnect();
  }, []);

  useEffect(() => {
    if (width === 0) return;
    const color = legend && {
      domain: legend.map(([name]) => name),
      range: legend.map(([, colour]) => colour),
    };
    const figure = plot({ width, height: 200, marginTop: 24, marginBottom: 34, color, ...options });
    // The content security policy refuses Plot's inline stylesheet; chart.css stands in for it.
    figure.querySelector("style")?.remove();
    figure.setAttribute("aria-hidden", "true");
    figure.addEventListener("click", () => figure.value && onPick?.(figure.value as never));
    holder.current?.append(figure);
    return () => figure.remove();
  }, [width, options, legend, onPick]);

  return (
    <>
      <div className="chart" role="img" aria-label={label} ref={holder} />
      {legend && (
        <ul className="legend">
          {legend.map(([name, colour]) => (
            <li key={name}>
              <i style={{ background: colour }} />
              {name}
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
