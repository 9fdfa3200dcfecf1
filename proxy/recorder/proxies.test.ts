import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../../testing/folders.js";
import { startProxies } from "./proxies.js";

const NOBODY = 65534;

test.skipIf(process.platform !== "linux" || process.geteuid() !== 0)(
  "proxies whose routes are on a command line serve no other user",
  async () => {
    const proxies = await startProxies({ scratch: tempFolder(), sinks: {}, mcp: {} });
    onTestFinished(proxies.close);
    const prepare = ({ routeModel, wrapMcpUrl, env }) => ({
      command: [routeModel("http://model.test"), wrapMcpUrl("a", "http://server.test")],
      env,
    });
    const { command } = proxies.redirect({ prepare }, { command: [], env: {} }, "/");
    // With no route, a request that is let in gets a 404 and goes nowhere.
    const script = 'exec 3<>"/dev/tcp/127.0.0.1/$0"; printf "GET / HTTP/1.0\\r\\n\\r\\n" >&3; head -c 12 <&3';
    const replyTo = (url, uid) =>
      promisify(execFile)("bash", ["-c", script, new URL(url).port], { uid, cwd: "/" }).catch(
        (error) => error,
      );
    for (const url of command)
      expect([(await replyTo(url, 0)).stdout, (await replyTo(url, NOBODY)).stdout]).toEqual([
        "HTTP/1.1 404",
        "",
      ]);
  },
);
