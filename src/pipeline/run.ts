import { rm } from "node:fs/promises";
import { join } from "node:path";
import { modelCard } from "../report/card.js";
import { formatSeconds } from "../report/format.js";
import type { Results } from "../report/results.js";
import { warn } from "../system/context.js";
import { budgetOf, closingSeconds } from "./budget.js";
import { Planner } from "./plan.js";
import { gatherResults, rankRivals, requireTestSet, resultNames, writeResults } from "./results.js";
import { extendModel } from "./steps/model.js";
import { planOrRefuse, withWorkspace, type WorkspaceOptions } from "./workspace.js";

export interface RunOptions extends WorkspaceOptions {
  /** Working time for everything, over all attempts. Default: 30. */
  minutes?: number;
  /** Instead of a time: updates for each model. The result is then the same to the bit for the same seed and threads. */
  steps?: number;
  /** A row of the paper's table, `control`, or one of the project's recipes. Default: the better of `phrase` and `neural`. */
  row?: string | number;
}

const tolerance = 1.05;

/**
 * Builds a translator, and leaves `model/`, `results.json` and `report.html` in `out`. The model is that of the
 * first of the result's `systems`.
 *
 * @example
 * const { systems } = await runProject({ project: "kindred.yaml", out: "run", minutes: 20 });
 * console.log(systems[0].bleu);
 */
export async function runProject(options: RunOptions): Promise<Results> {
  const budget = budgetOf(options);
  const rows = options.row === undefined ? [] : [String(options.row)];
  return withWorkspace(options, { budget, rows, writes: ["model", ...resultNames] }, async (workspace) => {
    const { draft, executor, execute, outputs, scratch } = workspace;
    requireTestSet(workspace);
    const planner = new Planner(draft);
    const systems =
      rows.length === 0 ? planner.rivals() : rows.map((row) => planOrRefuse(row, () => planner.system(row)));
    const { tests, dev } = draft.data;
    const sentences = tests.reduce((sum, { count }) => sum + count, systems.length > 1 ? dev!.count : 0);
    const pairs = systems.at(-1)!.corpora.reduce((sum, { lines }) => sum + lines, 0);
    const seconds = budget.minutes && 60 * budget.minutes;
    await execute({ endSeconds: seconds && seconds - closingSeconds(sentences, pairs, options) });

    const { ranked, devChrf } = await rankRivals(workspace, systems);
    const results = { ...(await gatherResults(workspace, ranked)), devChrf };
    const staged = join(scratch, "model");
    await rm(scratch, { recursive: true, force: true });
    await extendModel(executor.locate(ranked[0].runs[0].model).path, staged, { "README.md": modelCard(results) });
    await outputs.copyFolder("model", staged);
    await rm(scratch, { recursive: true });
    await writeResults(workspace, results);
    if (seconds && results.seconds > tolerance * seconds) {
      warn(options, `The run took ${formatSeconds(results.seconds)}: the budget was too short for this much data.`);
    }
    return results;
  });
}
