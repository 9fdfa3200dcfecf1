import { createSocket } from "node:dgram";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runScript, type Subject, startScript } from "./harness.js";

const hasIpv6 = Object.values(networkInterfaces()).some((list) =>
  list?.some(({ address }) => address === "::1"),
);

/** A server that accepts and ignores connections until the test ends. */
export async function listen(where: { host: string } | { path: string } = { host: "127.0.0.1" }) {
  const server = createServer((socket) => socket.on("error", () => {}).resume());
  await once(
    server.listen("host" in where ? { ...where, port: 0 } : { ...where, writableAll: true }),
    "listening",
  );
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

export function networkTests(subject: Subject): void {
  async function connections(script: string) {
    const run = await runScript(subject, script);
    expect(run.exit).toEqual({ code: 0 });
    return run.events("connect").filter(({ port }) => port !== null);
  }

  test("records a TCP connection, whose result it cannot know", async () => {
    const port = await listen();
    expect(await connections(`tricks net tcp 127.0.0.1 ${port}`)).toMatchObject([
      { address: "127.0.0.1", port, protocol: "tcp", outcome: "unknown" },
    ]);
  });

  test.runIf(hasIpv6)("records IPv6, and IPv4 that is dressed as it", async () => {
    const [six, four] = [await listen({ host: "::1" }), await listen()];
    expect(
      await connections(`tricks net tcp ::1 ${six} && tricks net tcp ::ffff:127.0.0.1 ${four}`),
    ).toMatchObject([
      { address: "::1", port: six },
      { address: "127.0.0.1", port: four },
    ]);
  });

  test.each(["udp", "sendto", "sendmsg", "sendmmsg"])("records a datagram sent by %s", async (way) => {
    const server = createSocket("udp4");
    await once(server.bind(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const { port } = server.address();
    expect(await connections(`tricks net ${way} 127.0.0.1 ${port} hello`)).toMatchObject([
      { address: "127.0.0.1", port, protocol: "udp" },
    ]);
  });

  test("records Unix sockets by their true path or abstract name", async () => {
    const run = await startScript(
      subject,
      'read line; ln -s real alias; tricks unix alias; tricks unix none; tricks unix "@$PWD"',
    );
    await listen({ path: join(run.workspace, "real") });
    run.child.stdin.end("\n");
    await run.finish();
    expect(run.events("connect").filter(({ address }) => address.includes(run.workspace))).toMatchObject([
      { address: join(run.workspace, "real"), port: null, protocol: "unix", outcome: "unknown" },
      { address: join(run.workspace, "none"), outcome: "failed" },
      { address: `@${run.workspace}` },
    ]);
  });

  test.each([
    ["CONNECT Files.test:8443 HTTP/1.1", [{ host: "files.test", port: 8443 }]],
    [
      "GET http://user:secret@files.test/a?b HTTP/1.1",
      [{ host: "files.test", address: "files.test", port: 80 }],
    ],
    ["GET /plain HTTP/1.1", []],
  ])("reads the host from the proxy request %s", async (request, expected) => {
    const port = await listen();
    expect(await connections(`tricks net tcp 127.0.0.1 ${port} '${request}'`)).toMatchObject([
      { port },
      ...expected,
    ]);
  });
}
