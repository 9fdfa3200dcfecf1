/** Shipped to the log collector when the process ends. */
export const warnings: string[] = [];

export function warn(message: string): void {
  warnings.push(message);
}
