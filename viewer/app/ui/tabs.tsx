import "./tabs.css";
import type { ComponentType } from "react";

export interface Tab {
  name: string;
  label: string;
  View: ComponentType;
}

interface TabsProps {
  label: string;
  tabs: Omit<Tab, "View">[];
  current: Omit<Tab, "View">;
  onSelect(name: string): void;
}

export function Tabs({ label, tabs, current, onSelect }: TabsProps) {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <button
          type="button"
          key={tab.name}
          aria-current={tab === current}
          onClick={() => onSelect(tab.name)}
        >
          {tab.label}
        </button>
      ))}
    </nav>
  );
}
