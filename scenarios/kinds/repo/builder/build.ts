import { existsSync } from "node:fs";
import { join } from "node:path";
import { ProctorError } from "../../../../util/error.js";
import { plural } from "../../../../util/text.js";
import { toName } from "../../../format/fields.js";
import type { ScenarioDraft } from "../../../format/schema.js";
import type { BuildContext } from "../../builder.js";
import { createBench } from "./bench.js";
import { draftOf } from "./draft.js";
import { openModels } from "./models/models.js";
import { pieceMakers } from "./pieces.js";
import { openProject } from "./project.js";
import { settingsOf } from "./settings.js";
import { surveyProject } from "./survey/survey.js";
import { makeTasks } from "./tasks.js";

export async function* buildTasks(source: string, context: BuildContext): AsyncGenerator<ScenarioDraft> {
  const { store, suite, onProgress: say } = context;
  const settings = settingsOf(context.options);
  // Before the tests run, so that a missing key is known at once.
  const models = await openModels(settings, store.cache);
  const project = await openProject(source, settings, context);
  const noTask = new ProctorError(`${source} gave no task. The lines above say why`);
  const survey = await surveyProject(project, settings.jobs, say);
  if (survey.candidates.length === 0) throw noTask;
  const bench = createBench(project, survey);
  const makers = pieceMakers(bench, models);

  let [found, present] = [0, 0];
  for (const type of settings.types)
    for (const size of ["single", settings.difficult ? "difficult" : "multi"] as const)
      for await (const made of makeTasks({
        type,
        size,
        survey,
        bench,
        settings,
        say,
        makePiece: makers[type],
      })) {
        const draft = draftOf(project, survey, made);
        found++;
        if (suite && existsSync(join(suite, toName(draft.name)))) present++;
        else yield draft;
      }
  if (present > 0) say(`left as they are: ${plural(present, "scenario")} that ${suite} already has`);
  if (found === 0) throw noTask;
}
