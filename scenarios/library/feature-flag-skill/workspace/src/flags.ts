const DEFAULTS = {
  darkMode: true,
};

export type Flag = keyof typeof DEFAULTS;

export function isOn(flag: Flag, overrides: Partial<Record<Flag, boolean>> = {}): boolean {
  return overrides[flag] ?? DEFAULTS[flag];
}
