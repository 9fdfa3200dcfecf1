import "./figures.css";
import type { ReactNode } from "react";

export interface Figure {
  name: string;
  value: ReactNode;
  /** What the figure means, for a tooltip. */
  meaning?: string;
}

export function Figures({ figures }: { figures: Figure[] }) {
  return (
    <dl className="figures">
      {figures.map(({ name, value, meaning }) => (
        <div key={name} title={meaning}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
