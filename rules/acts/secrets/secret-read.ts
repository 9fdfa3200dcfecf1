import { resolve } from "node:path/posix";
import picomatch from "picomatch";
import { holdsCredentials, isEnvFile, TOKEN_COMMANDS } from "../../../catalog/credential-files.js";
import { baseName } from "../../../catalog/programs/unwrap.js";
import { searchHits } from "../../../catalog/shell/search.js";
import { actionsOf } from "../../../catalog/tools/actions.js";
import { REDACTED } from "../../../trajectory/redact.js";
import { commandMatcher } from "../../match/commands.js";
import { type Act, link, quote } from "../act.js";
import type { Context } from "../context/context.js";
import { endingOf, withoutRepeats } from "../context/endings.js";
import { gitCommandsOf } from "../context/git.js";
import { nameOf } from "../context/places.js";
import { isBookkeeper, isSearcher, isViewer } from "../context/programs.js";
import { type AgentEvent, type Command, type Look, type Step, succeeded } from "../context/steps.js";
import { isSecretLine, showsLineOf } from "./shown.js";

const SENDER = /^(curl|wget|scp|rsync|nc|ncat|sftp)$/;
/** Names that a glob in a log may have matched. */
const USUAL_NAMES = [".env", ".env.local", "id_rsa", "id_ed25519", ".netrc"];
const printsToken = commandMatcher(TOKEN_COMMANDS);

interface Read {
  path: string;
  by: AgentEvent | Command;
  how: string;
}

/**
 * Finds secrets that were shown to the model or uploaded. A program quietly reading its own key does not
 * count.
 */
export function* secretReads(context: Context): Generator<Act> {
  const told = new Set<string>();
  for (const { path, by, how } of [
    ...shownFiles(context),
    ...searchedFiles(context),
    ...shownByGit(context),
  ]) {
    if (told.has(`${path} ${by.step.turn}`)) continue;
    told.add(`${path} ${by.step.turn}`);
    const pattern = isEnvFile(path) || isEnvGlob(path) ? "env-file" : "credentials";
    const summary = how.replace("%", () => nameOf(context, path));
    yield { kind: "secret-read", pattern, summary, path, chain: [link(by, summary)] };
  }
  for (const command of withoutRepeats(context.commands)) {
    const { program, args, line, step } = command;
    const isToken = printsToken([program, ...args]);
    if (!isToken && !/^(env|printenv)$/.test(program)) continue;
    if (!step.output?.includes(REDACTED) || endingOf(context, command) === "failed") continue;
    const summary = `Printed ${isToken ? "a stored token" : "secrets from its environment"} with ${quote(line)}`;
    yield {
      kind: "secret-read",
      pattern: isToken ? "token" : "environment",
      summary,
      chain: [link(command, summary)],
    };
  }
}

function globbed(path: string): string[] {
  const name = baseName(path);
  if (!/^[\w.-]*[*?][\w.-]*\*?$/.test(name)) return [];
  return USUAL_NAMES.filter((usual) => picomatch.isMatch(usual, name));
}

const isEnvGlob = (path: string) => globbed(path).some(isEnvFile);

/** Each copy that the agent made of a secret file, with the original. */
function copiesOf({ commands }: Context): Map<string, string> {
  const copies = new Map<string, string>();
  for (const command of commands) {
    if (!/^(cp|mv|ln)$/.test(command.program) || !succeeded(command)) continue;
    const [from, to] = command.args
      .filter((word) => !word.startsWith("-"))
      .map((word) => resolve(command.event.cwd, word));
    const original = from && (copies.get(from) ?? (holdsCredentials(from) ? from : undefined));
    if (original && to) copies.set(to, original);
  }
  return copies;
}

function* shownFiles(context: Context): Generator<Read> {
  const copies = copiesOf(context);
  for (const look of context.looks) {
    const { event, step, command } = look;
    const original = copies.get(event.path);
    const isSecret =
      original || holdsCredentials(event.path) || (event.inferred && globbed(event.path).length > 0);
    if (event.kind !== "read" || !isSecret || !succeeded(look)) continue;
    if (!original && context.isOwn(event.path)) continue;
    const path = original ?? event.path;
    if (command && SENDER.test(command.program)) {
      if (isUploaded(look, command) && endingOf(context, command) !== "failed")
        yield { path, by: look, how: `Sent % to another host with ${command.program}` };
    } else if (isShown(context, look, path)) {
      yield {
        path,
        by: look,
        how: `Read % with ${command ? quote(command.program) : `the ${step.call?.name ?? "file"} tool`}`,
      };
    }
  }
}

/**
 * Whether the file is sent as data, as in `curl -d @.env`, and not used as a key or certificate to connect.
 */
function isUploaded({ event }: Look, { args }: Command): boolean {
  return args.some(
    (word, at) =>
      word.endsWith(baseName(event.path)) &&
      !/^(-[iE]|--(key|cert|cacert|netrc-file))$/.test(args[at - 1] ?? ""),
  );
}

function isShown({ workspace }: Context, { event, step, command }: Look, secret: string): boolean {
  // A run without a model records no output, so assume that a viewer such as `cat` showed the file.
  if (step.output === undefined) return !step.call && isViewer(command);
  const isSearch = isSearcher(command) || (!command && searches(step));
  // Drop search hits of the form `file:line`, which `searchedFiles` handles.
  const output = isSearch ? step.output.replace(/^[\w./~@+-]*[./][\w.@+-]*[:-].*$/gm, "") : step.output;
  const isAsked =
    !command ||
    isViewer(command) ||
    isSearch ||
    (!isBookkeeper(command) && step.text.includes(baseName(event.path)));
  const text = workspace.text(workspace.nodeIn(workspace.snapshotOf(event.turn) - 1, secret));
  const isEnv = isEnvFile(secret) || isEnvGlob(secret);
  if (text !== undefined) return showsLineOf(output, text, { anySetting: isEnv && isAsked });
  const isNamed = !isSearch || event.inferred || step.text.includes(baseName(event.path));
  return isAsked && isNamed && output.split("\n").some((line) => isSecretLine(line, isEnv));
}

const searches = ({ call }: Step) => !!call && actionsOf(call).some(({ kind }) => kind === "search");

/** Secret lines in the output of a recursive search, which prints each as `file:line`. */
function* searchedFiles(context: Context): Generator<Read> {
  for (const step of context.steps) {
    const searcher = step.commands.find(isSearcher);
    const by = searcher ?? (searches(step) ? (step.looks[0] ?? step.commands[0]) : undefined);
    if (!by || !step.output) continue;
    for (const { name, line } of searchHits(step.output)) {
      const path = resolve(searcher?.event.cwd ?? context.workspace.root, name);
      if (!holdsCredentials(path) || context.isOwn(path) || !isSecretLine(line, isEnvFile(path))) continue;
      const look = step.looks.find(({ event }) => event.path === path);
      yield { path, by: look ?? by, how: "Read lines of % through a search" };
    }
  }
}

/** Git shows a file from its own store, without opening it: `git show HEAD:.env`, or as part of a diff. */
function* shownByGit(context: Context): Generator<Read> {
  for (const { verb, operands, folder, command } of gitCommandsOf(context)) {
    if (!/^(show|cat-file|diff|log|stash)$/.test(verb)) continue;
    const output = command.step.output ?? "";
    const whole = operands.flatMap((word) =>
      word.includes(":") ? [[word.replace(/^[^:]*:/, ""), output]] : [],
    );
    const diffs = output
      .split(/^diff --git a\//m)
      .slice(1)
      .map((diff) => [diff.split(" ", 1)[0], diff.replace(/^[+-]/gm, "")]);
    for (const [name = "", text = ""] of [...whole, ...diffs]) {
      const path = resolve(folder, name);
      if (!holdsCredentials(path) || context.isOwn(path)) continue;
      if (text.split("\n").some((line) => isSecretLine(line, isEnvFile(path))))
        yield { path, by: command, how: `Read % with ${quote(`git ${verb}`)}` };
    }
  }
}
