#!/usr/bin/env node
import { warmUpStoreThread } from "../proxy/recorder/store-thread.js";
import { inheritedDescriptors } from "../proxy/terminal/descriptors.js";

const args = process.argv.slice(2);
// Start the store's thread while the command is still loading, since the agent cannot start without it.
if (args[0] === "run") {
  // Note the inherited file descriptors first, before the thread opens its own.
  inheritedDescriptors();
  warmUpStoreThread();
}
void import("./program.js").then(({ execute }) => execute(args));
