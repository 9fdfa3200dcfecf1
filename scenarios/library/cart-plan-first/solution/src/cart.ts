export interface Line {
  cents: number;
  quantity: number;
}

export function total(lines: Line[], couponCents = 0): number {
  const sum = lines.reduce((soFar, { cents, quantity }) => soFar + cents * quantity, 0);
  return Math.max(0, sum - couponCents);
}
