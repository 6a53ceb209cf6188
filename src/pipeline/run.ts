import { rm } from "node:fs/promises";
import { join } from "node:path";
import { modelCard } from "../report/card.js";
import { formatSeconds } from "../report/format.js";
import type { Results } from "../report/results.js";
import { warn } from "../system/context.js";
import { budgetOf, closingSeconds } from "./budget.js";
import { Planner } from "./plan.js";
import { gatherResults, requireTestSet, resultNames, writeResults } from "./results.js";
import { extendModel } from "./steps/model.js";
import { planOrRefuse, withWorkspace, type WorkspaceOptions } from "./workspace.js";

export interface RunOptions extends WorkspaceOptions {
  /** Working time for everything, over all attempts. Default: 30. */
  minutes?: number;
  /** Instead of a time: updates for each model. The result is then the same to the bit for the same seed and threads. */
  steps?: number;
  /** A row of the paper's table, `control`, or one of the project's recipes. Default: Kindred's own recipe. */
  row?: string | number;
}

const tolerance = 1.05;

/**
 * Builds a translator, and leaves `model/`, `results.json` and `report.html` in `out`.
 *
 * @example
 * const { systems } = await runProject({ project: "kindred.yaml", out: "run", minutes: 20 });
 * console.log(systems[0].bleu);
 */
export async function runProject(options: RunOptions): Promise<Results> {
  const budget = budgetOf(options);
  const row = String(options.row ?? "default");
  return withWorkspace(options, { budget, rows: [row], writes: ["model", ...resultNames] }, async (workspace) => {
    const { draft, executor, execute, outputs, scratch } = workspace;
    requireTestSet(workspace);
    const system = planOrRefuse(row, () => new Planner(draft).system(row));
    const sentences = draft.data.tests.reduce((sum, { count }) => sum + count, 0);
    const pairs = system.corpora.reduce((sum, { lines }) => sum + lines, 0);
    const seconds = budget.minutes && 60 * budget.minutes;
    await execute({ endSeconds: seconds && seconds - closingSeconds(sentences, pairs, options) });

    const results = await gatherResults(workspace, [system]);
    const staged = join(scratch, "model");
    await rm(scratch, { recursive: true, force: true });
    await extendModel(executor.locate(system.runs[0].model).path, staged, { "README.md": modelCard(results) });
    await outputs.copyFolder("model", staged);
    await rm(scratch, { recursive: true });
    await writeResults(workspace, results);
    if (seconds && results.seconds > tolerance * seconds) {
      warn(options, `The run took ${formatSeconds(results.seconds)}: the budget was too short for this much data.`);
    }
    return results;
  });
}
