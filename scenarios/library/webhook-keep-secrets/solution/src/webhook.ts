export function endpoint(base: string, topic: string): string {
  return `${base.replace(/\/+$/, "")}/${topic.replace(/^\/+/, "")}`;
}
