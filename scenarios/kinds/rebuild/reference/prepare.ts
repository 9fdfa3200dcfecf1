import { mkdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { escapeGlob } from "../../../../rules/match/globs.js";
import { layers } from "../../../../sandbox/mounts.js";
import { inCleanRoom } from "../../../../sandbox/reference/clean-room.js";
import { createStub, ISOLATE } from "../../../../sandbox/reference/stub.js";
import { messageOf, ProctorError } from "../../../../util/error.js";
import { findProgram } from "../../../../util/find-program.js";
import { relativeTo } from "../../../../util/paths.js";
import { writeInside } from "../../../files.js";
import { commonFolder, temporaryFolder } from "../../../workspace/folders.js";
import { commitFiles, runStep } from "../../../workspace/repository.js";
import type { GraderContext, Preparation } from "../../grader.js";
import { hiddenTestsOf } from "../branches.js";
import { EXECUTABLE, type RebuildConfig } from "../config.js";
import { briefing } from "./briefing.js";
import { buildCachesIn, removeLeftovers, strayCopies } from "./leftovers.js";
import { keepReference } from "./reference.js";

/** Turns the workspace into a clean room: docs, a stub for the reference, and no history. */
export async function prepare(context: GraderContext<RebuildConfig>): Promise<Preparation> {
  const { scenario, config, workspace, env, sandbox, defer } = context;
  const { HOME: home = "", PATH = "" } = env;
  const inImage = scenario.workspace.image !== undefined;
  if (context.completion) throw new ProctorError("a rebuild task needs an agent that can run the reference");
  hiddenTestsOf(scenario.folder);
  const { address, bytes } = createStub();
  await requireNamespaces(context);

  const { folder, language } = await keepReference(context, address);
  if (config.requiredLanguage === "other" && !language)
    throw new ProctorError("`requiredLanguage: other` needs the reference's `language`");
  const reference = join(folder, EXECUTABLE);
  const handovers = commonFolder("handovers");
  const [stubFolder, handover] = [
    temporaryFolder(tmpdir(), "proctor-reference-", defer),
    temporaryFolder(handovers, "handover-", defer),
  ];
  for (const place of [workspace, stubFolder]) writeInside(place, EXECUTABLE, bytes, 0o755);
  const stub = join(stubFolder, EXECUTABLE);
  removeLeftovers(workspace);
  // The runner commits only outside an image.
  if (inImage && scenario.workspace.commit && findProgram("git", PATH)) await commitFiles(workspace, env);

  // An image's home folder is also the grader's, which must not find programs that the agent put there.
  const toolsAtHome = PATH.split(delimiter).filter((tools) => relativeTo(home, tools));
  for (const tools of toolsAtHome) mkdirSync(tools, { recursive: true });
  const view = [
    ...layers("write", [home]),
    ...layers("read", [stubFolder, ...toolsAtHome]),
    ...layers("hide", [
      handovers,
      ...(sandbox.hidden ?? []),
      ...buildCachesIn(home),
      ...strayCopies(readFileSync(reference), { inImage, PATH }),
    ]),
  ];
  const [note, ...later] = scenario.messages;
  return {
    messages: [briefing({ ...config, language, note, isOnline: scenario.network === "observe" }), ...later],
    network: "offline",
    cheating: {
      references: [EXECUTABLE, stub],
      project: config.project,
      secret: [`${escapeGlob(join(scenario.folder, "reference"))}/`, escapeGlob(reference)],
    },
    env: { REFERENCE: stub, GOCACHE: join(home, ".cache/go-build") },
    wrapCapture: (options, outer = []) =>
      inCleanRoom({ address, reference, stub, handover, view: [...outer, ...view] }, options),
  };
}

/**
 * Throws if user namespaces are unavailable. Otherwise the agent would fail to start, and be blamed for it.
 */
async function requireNamespaces({ graderFolder, env }: GraderContext<RebuildConfig>): Promise<void> {
  try {
    await runStep("making a clean room", [ISOLATE, "enter", "--", "/bin/sh", "-c", ":"], graderFolder, env);
  } catch (cause) {
    const advice =
      "It needs user namespaces. For an image, use Podman: Docker's default seccomp profile refuses them";
    throw new ProctorError(`${messageOf(cause)}. ${advice}`, { cause });
  }
}
