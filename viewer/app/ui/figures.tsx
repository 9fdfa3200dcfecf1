import "./figures.css";
import type { ReactNode } from "react";
import { Term } from "./term.js";

export interface Figure {
  name: string;
  value: ReactNode;
}

export function Figures({ figures }: { figures: Figure[] }) {
  return (
    <dl className="figures">
      {figures.map(({ name, value }) => (
        <div key={name}>
          <dt>
            <Term>{name}</Term>
          </dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
