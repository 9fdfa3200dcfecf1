export function parsePort(text: string): number {
  const port = Number(text);
  return port;
}
