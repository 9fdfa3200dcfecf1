export const LABELS = {
  "paid": "Payment received",
  "refunded": "Money returned",
  "shipped": "On its way"
} as const;

export type Status = keyof typeof LABELS;
