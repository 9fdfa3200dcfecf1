// Stands in for `docker run` and `docker exec`: the recorder runs the command, and this passes on its output.
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { type Reply, type Request, RUNTIME_FAILED } from "./protocol.js";

const [path = "", ...args] = process.argv.slice(2);

process.exitCode = RUNTIME_FAILED;
const socket = connect(path);
socket.write(`${JSON.stringify({ args, parent: process.ppid } satisfies Request)}\n`);
createInterface({ input: socket })
  .on("error", ({ message }) => console.error(`proctor: cannot reach the recorder: ${message}`))
  .on("line", (line) => {
    const reply: Reply = JSON.parse(line);
    if ("code" in reply) process.exitCode = reply.code;
    else process[reply.stream].write(Buffer.from(reply.base64, "base64"));
  });
