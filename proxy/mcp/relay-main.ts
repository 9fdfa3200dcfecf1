// Stands in for a stdio MCP server inside a run: relay-main CONTROL_FOLDER NAME SERVER [ARGS].
// Settings are arguments because some agents give their servers an almost empty environment.
import { exitLike } from "../control/exit-like.js";
import { joinedWiretap } from "./joined-wiretap.js";
import { relayStdio } from "./stdio-relay.js";

const [controlFolder = "", name = "", ...command] = process.argv.slice(2);
const wiretap = await joinedWiretap(controlFolder, name);
const exit = await relayStdio(command, wiretap, { input: process.stdin, output: process.stdout });
await wiretap.end();
await exitLike(exit);
