import { warn } from "./log.ts";

export function parsePort(text: string): number {
  const port = Number(text);
  if (!Number.isNaN(port)) return port;
  warn(`"${text}" is not a port`);
  return 8080;
}
