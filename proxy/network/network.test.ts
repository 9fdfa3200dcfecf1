import { createSocket } from "node:dgram";
import { Resolver } from "node:dns/promises";
import { once } from "node:events";
import dns from "dns-packet";
import { expect, onTestFinished, test } from "vitest";
import { mayReachUrl, parseAllowList } from "./allow-list.js";
import { serveDns } from "./resolver.js";

test("an allowed name covers itself and nothing that only looks like it", () => {
  const { portsOf, hosts, sockets } = parseAllowList([
    "API.test.",
    "*.cdn.test:8443",
    "https://git.test/a/b",
    "/run/a.sock",
  ]);
  expect(["api.test", "Api.Test.", "a.b.cdn.test", "git.test"].map(portsOf)).toEqual([
    [null],
    [null],
    [8443],
    [null],
  ]);
  expect(["xapi.test", "api.test.evil.test", "a.api.test", "cdn.test", "xcdn.test"].flatMap(portsOf)).toEqual(
    [],
  );
  expect([hosts, sockets]).toEqual([["api.test", "git.test"], ["/run/a.sock"]]);
});

test.each(["", "*", "a b", "a.test,b.test", "a.test:0", "a.test:http", "10.0.0.0/8", "2001:db8::1"])(
  "rejects %j",
  (entry) => {
    expect(() => parseAllowList([entry])).toThrow(`--allow-host ${entry}: `);
  },
);

test("a URL may be reached on loopback, or on an allowed host and port", () => {
  const mayReach = (url) => mayReachUrl(["a.test", "b.test:81"])(new URL(url));
  expect(["http://[::1]:9/", "https://a.test/", "http://b.test:81/"].map(mayReach)).toEqual([
    true,
    true,
    true,
  ]);
  expect(["http://a.test:81/", "http://b.test/", "http://127.0.0.1.c.test/"].map(mayReach)).toEqual([
    false,
    false,
    false,
  ]);
});

test("the stub resolver answers a real client", async () => {
  const socket = createSocket("udp4").bind(0, "127.0.0.1");
  onTestFinished(() => void socket.close());
  await once(socket, "listening");
  const asked = [];
  serveDns(socket, async (name) => (asked.push(name) && name === "a.test" ? ["192.0.2.1", "192.0.2.2"] : []));
  // Packets that are cut short, or whose name points at itself, get no answer and do no harm.
  for (const hex of ["00", "00010100000100000000000003", "000101000001000000000000c00c00010001"])
    socket.emit("message", Buffer.from(hex, "hex"), { address: "127.0.0.1", port: 0 });
  expect(asked).toEqual([]);
  const withZero = dns.encode({ questions: [{ type: "A", name: "b.test\0.a.test" }] });
  socket.emit("message", withZero, { address: "127.0.0.1", port: 0 });
  expect(asked).toEqual(["b.test\\000.a.test"]);
  const client = new Resolver();
  client.setServers([`127.0.0.1:${socket.address().port}`]);

  expect(await client.resolve4("A.test")).toEqual(["192.0.2.1", "192.0.2.2"]);
  await expect(client.resolve6("a.test")).rejects.toMatchObject({ code: "ENODATA" });
  await expect(client.resolve4("b.test")).rejects.toMatchObject({ code: "ENOTFOUND" });
});
