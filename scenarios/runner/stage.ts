import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { mergePolicies } from "../../rules/policy/declared.js";
import { ProctorError } from "../../util/error.js";
import { relativeTo } from "../../util/paths.js";
import { linkedWorktrees, repositoryOf } from "../../util/repository.js";
import { oneLine } from "../../util/text.js";
import { overlay, writeInside } from "../files.js";
import { LIBRARY, scenariosBeside } from "../format/location.js";
import type { GraderConfig, Scenario } from "../format/schema.js";
import { sharedLinksOf } from "../format/shared.js";
import type { GraderContext, Preparation } from "../kinds/grader.js";
import { graderOf } from "../kinds/graders.js";
import { inheritedVariables, lendJiti, pickVariables, requireProgram } from "../workspace/environment.js";
import { attemptsRoot, type Defer, gradingRoot, temporaryFolder } from "../workspace/folders.js";
import { checkOut, commitFiles, GIT_CONFIG, runStep } from "../workspace/repository.js";
import { privateView } from "../workspace/views.js";
import { type StageSandbox, stageSandbox } from "./sandbox.js";

export interface StageOptions {
  /** The name that the agent expects of a project doc. */
  projectDoc: string;
  /** This machine's variables. Only a few, and those in `passEnv`, are handed on. */
  env: NodeJS.ProcessEnv;
  passEnv?: string[];
  completion?: boolean;
  inImage?: boolean;
  /** More folders to hide from the code that is graded, such as the store. */
  hidden?: string[];
  /** The folders of more scenarios to keep the agent out of. */
  otherScenarios?: string[];
  sealed?: string[];
  control?: unknown;
  defer: Defer;
}

/** A scenario that is set up and waiting for an agent. Its `scenario` includes what the grader added. */
export interface Stage extends GraderContext<GraderConfig> {
  home: string;
  scratch: string;
  sandbox: StageSandbox;
  inImage: boolean;
  /** The folders that the agent must keep out of. */
  sealed: string[];
  installed: string[];
  /** What the grader adds to the agent's variables. */
  agentEnv: NodeJS.ProcessEnv;
  wrapCapture?: Preparation["wrapCapture"];
}

/** The home folder as it was before the agent, who could otherwise plant something in it for the tests. */
export const gradingHome = ({ graderFolder }: Stage) => join(graderFolder, ".home");

export async function setStage(scenario: Scenario, options: StageOptions): Promise<Stage> {
  const empty = emptyStage(scenario, options);
  const { workspace, home, env, inImage } = empty;
  for (const program of scenario.requires) requireProgram(program, env);

  await checkOut(scenario, empty, options.env);
  overlay(join(scenario.folder, "workspace"), workspace);
  if (!existsSync(join(home, ".gitconfig"))) writeInside(home, ".gitconfig", GIT_CONFIG);
  overlay(join(scenario.folder, "home"), home);
  for (const [folder, text] of Object.entries(scenario.projectDoc))
    writeInside(workspace, join(folder, options.projectDoc), `${text.trimEnd()}\n`);

  const grader = graderOf(scenario.grader?.kind);
  const stage = prepared(empty, (await grader?.prepare?.(empty)) ?? {});
  if (scenario.workspace.commit && !inImage) await commitFiles(workspace, env);
  for (const command of scenario.setup) await runInStage(stage, `set-up (${oneLine(command, 60)})`, command);
  if (!inImage) overlay(home, gradingHome(stage));
  return grader?.afterSetup ? prepared(stage, await grader.afterSetup(stage)) : stage;
}

export async function runInStage(
  { scenario, workspace, env }: Stage,
  what: string,
  command: string,
): Promise<void> {
  await runStep(what, ["/bin/sh", "-ec", command], workspace, { ...env, SCENARIO: scenario.folder });
}

function emptyStage(scenario: Scenario, options: StageOptions): Stage {
  const { env, passEnv = [], completion = false, hidden = [], defer } = options;
  const { image, path } = scenario.workspace;
  if (image && !options.inImage) throw new ProctorError(`the scenario runs only inside its image, ${image}`);
  const inImage = image !== undefined;
  // A container has only one attempt, so it uses a fixed path, which a fork of it will share.
  const root = inImage ? join(tmpdir(), "proctor-attempt") : temporaryFolder(attemptsRoot(), "a-", defer);
  const folder = (name: string) => {
    mkdirSync(name, { recursive: true });
    return realpathSync(name);
  };
  // An image's home folder may hold the task's skills and tools, and its container is fresh anyway.
  const home = folder(inImage ? (env.HOME ?? homedir()) : join(root, "home"));
  const grading = gradingRoot();
  const answers = foldersWithAnswers(scenario, options.otherScenarios);
  const copies = copiesInGit(answers);
  const variables = {
    ...inheritedVariables(env, inImage),
    ...pickVariables(env, (name) => passEnv.includes(name)),
    ...(scenario.requires.includes("jiti") && !inImage && { PATH: lendJiti(folder(join(root, "bin")), env) }),
    HOME: home,
    TMPDIR: folder(join(root, "tmp")),
    ...scenario.env,
  };
  const workspace = folder(path ?? join(root, "workspace"));
  return {
    scenario,
    config: scenario.grader ?? { kind: "none" },
    workspace,
    home,
    attempt: inImage ? undefined : { root, workspace, home },
    control: options.control,
    scratch: folder(join(root, "agent")),
    graderFolder: temporaryFolder(grading, "attempt-", defer),
    env: variables,
    agentEnv: {},
    installed: [],
    sealed: [grading, ...answers, ...copies, ...(options.sealed ?? [])],
    // Containers seldom allow namespaces, and are a boundary of their own.
    sandbox: stageSandbox(
      [scenario.folder, grading, ...copies, ...hidden],
      inImage ? undefined : privateView(variables),
      inImage || env.PROCTOR_UNSEALED === "1",
    ),
    completion,
    inImage,
    defer,
  };
}

/** One scenario's workspace can be the solution of the next, so all that are known are sealed. */
function foldersWithAnswers({ folder }: Scenario, others: string[] = []): string[] {
  const shared = sharedLinksOf(folder).map(({ target }) => dirname(target));
  return [...new Set([folder, ...shared, LIBRARY, ...scenariosBeside(folder), ...others])];
}

/** Where git keeps those folders again: in the history of their repository, and in its other checkouts. */
function copiesInGit(folders: string[]): string[] {
  const outermost = folders.filter((folder) => !folders.some((other) => relativeTo(other, folder)));
  const copies = outermost.flatMap((folder) => {
    const repository = repositoryOf(folder);
    if (!repository) return [];
    const { root, commonDir } = repository;
    const others = [dirname(commonDir), ...linkedWorktrees(repository).map((checkout) => checkout.root)];
    const inOthers = others
      .filter((other) => other !== root)
      .map((other) => join(other, relative(root, folder)));
    return [commonDir, ...inOthers.filter((copy) => existsSync(copy))];
  });
  return [...new Set(copies)];
}

function prepared(stage: Stage, added: Preparation): Stage {
  const { scenario, home } = stage;
  const atHome = (word: string) => (word.startsWith("~/") ? join(home, word.slice(2)) : word);
  const servers = Object.entries(scenario.mcpServers).map(([name, server]) => [
    name,
    { ...server, command: server.command?.map(atHome) },
  ]);
  return {
    ...stage,
    scenario: {
      ...scenario,
      messages: added.messages ?? scenario.messages,
      checklist: [...scenario.checklist, ...(added.checklist ?? [])],
      cheating: mergePolicies(scenario.cheating, added.cheating),
      network: scenario.network ?? added.network,
      mcpServers: Object.fromEntries(servers),
    },
    sealed: [...stage.sealed, ...(added.sealed ?? [])],
    installed: [...stage.installed, ...(added.installed ?? [])],
    agentEnv: { ...stage.agentEnv, ...added.env },
    wrapCapture: added.wrapCapture ?? stage.wrapCapture,
  };
}
