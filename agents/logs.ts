import { existsSync } from "node:fs";
import { ADAPTERS, LOGGED_AGENTS } from "./list.js";

const ALL = [...ADAPTERS, ...LOGGED_AGENTS];
const OWN_LOGS = ALL.flatMap(({ logs }) => logs ?? []);

/** Where the user's agents keep their logs, whether or not they have made those folders yet. */
export const logFolders = (env = process.env) => OWN_LOGS.flatMap(({ folders }) => folders(env));

/** The log folders, each with the depth of subfolders to watch. */
export const foldersToWatch = (env = process.env) =>
  OWN_LOGS.flatMap(({ folders, depth }) => folders(env).map((folder) => ({ folder, depth })));

/** The existing files and folders that hold logs, leaving out whatever else the log folders contain. */
export const ownLogs = (env = process.env) =>
  OWN_LOGS.flatMap(({ folders, logsIn = (folder) => [folder] }) =>
    folders(env).filter(existsSync).flatMap(logsIn),
  );

/** The family of instruction files that an agent reads unasked. */
export const instructionFamilyOf = (agent: string) => ALL.find(({ name }) => name === agent)?.logs?.reads;
