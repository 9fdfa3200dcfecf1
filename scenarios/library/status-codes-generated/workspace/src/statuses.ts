export const LABELS = {
  "paid": "Payment received",
  "shipped": "On its way"
} as const;

export type Status = keyof typeof LABELS;
