import type { Socket } from "node:dgram";
import dns from "dns-packet";
import { attempt } from "../../util/attempt.js";

const TTL_SECONDS = 30;
const MAX_ANSWERS = 8;
const NO_SUCH_NAME = 3;

/** Answers DNS queries with the IPv4 addresses that `resolve` gives. A name with none does not exist. */
export function serveDns(socket: Socket, resolve: (name: string) => Promise<string[]>): void {
  socket.on("error", () => {});
  socket.on("message", async (query, { address, port }) => {
    const { id, questions: [question] = [] } = attempt(() => dns.decode(query)) ?? {};
    if (!question || question.name === ".") return;
    const { name, type } = question;
    // Escape zero bytes, or "evil.test\0.allowed.test" would pass the allow list and resolve as "evil.test".
    const addresses = await resolve(name.toLowerCase().replaceAll("\0", "\\000"));
    const given = type === "A" ? addresses.slice(0, MAX_ANSWERS) : [];
    const reply: dns.Packet = {
      id,
      type: "response",
      flags: dns.RECURSION_DESIRED | dns.RECURSION_AVAILABLE | (addresses.length > 0 ? 0 : NO_SUCH_NAME),
      questions: [question],
      answers: given.map((data) => ({ type: "A", name, ttl: TTL_SECONDS, data })),
    };
    // The run may have ended while the name was being looked up.
    attempt(() => socket.send(dns.encode(reply), port, address));
  });
}
