import { rm } from "node:fs/promises";
import { join } from "node:path";
import { mostTuningPairs } from "../phrase/tune.js";
import { modelCard } from "../report/card.js";
import { formatCount, formatSeconds } from "../report/format.js";
import type { Results } from "../report/results.js";
import { note, warn } from "../system/context.js";
import { hasSettings } from "../train/settings.js";
import { budgetOf, closingSeconds, hybridSeconds, mostHybridShare, smallTextSlowdown } from "./budget.js";
import { type Draft, prepared } from "./draft.js";
import { type PlannedSystem, Planner } from "./plan.js";
import type { EvaluationSet } from "./prepared.js";
import { gatherResults, linesOf, rankRivals, requireTestSet, resultNames, writeResults } from "./results.js";
import { planRivals, wantsNetwork } from "./rivals.js";
import { describeSettings } from "./rows.js";
import { extendModel } from "./steps/model.js";
import { planOrRefuse, withWorkspace, type Workspace, type WorkspaceOptions } from "./workspace.js";

export interface RunOptions extends WorkspaceOptions {
  /** Working time for everything, over all attempts. Default: 30. */
  minutes?: number;
  /** Instead of a time: updates for each model. The result is then the same to the bit for the same seed and threads. */
  steps?: number;
  /** A row of the paper's table, `control`, or one of the project's recipes. Default: the best of Kindred's own on the dev set. */
  row?: string | number;
}

const tolerance = 1.05;

function announce({ budget, context, steps }: Draft, systems: PlannedSystem[]): void {
  const sizing = systems.at(-1)!.sizing;
  const lines = [
    "The plan:",
    ...steps.map(({ title }, index) => `  ${index + 1}. ${title}`),
    ...(budget.speed ? [`This machine trains a small network on ${formatCount(budget.speed)} tokens a second.`] : []),
    ...(sizing ? [`The network has ${describeSettings(sizing.settings)}.`] : []),
  ];
  note(context, lines.join("\n"));
}

async function sourcesOf(workspace: Workspace, sets: (EvaluationSet | undefined)[]): Promise<string[]> {
  const lists = await Promise.all(sets.map(async (set) => (set ? linesOf(workspace, prepared(set.source)) : [])));
  return lists.flat();
}

/** What a hybrid model is tuned on, tried on and tested on. */
async function hybridSources(workspace: Workspace): Promise<string[]> {
  const { dev, tests } = workspace.draft.data;
  const tuned = (await sourcesOf(workspace, [dev])).slice(0, mostTuningPairs);
  return tuned.concat(await sourcesOf(workspace, [dev, ...tests]));
}

/** With long test sets or a slow machine, scoring a hybrid model would leave its network no time to learn. */
async function hasTimeForHybrid(workspace: Workspace): Promise<boolean> {
  const { budget, context } = workspace.draft;
  const cost = hasSettings(context.training) ? undefined : 1;
  const seconds = hybridSeconds(await hybridSources(workspace), cost, budget, context);
  return seconds < mostHybridShare * 60 * (budget.minutes ?? Infinity);
}

/** For all that follows the training of the last system. */
async function reservedSeconds(workspace: Workspace, systems: PlannedSystem[]): Promise<number> {
  const { data, budget, context, steps } = workspace.draft;
  const { corpora, sizing } = systems.at(-1)!;
  const pairs = corpora.reduce((sum, { lines }) => sum + lines, 0);
  if (steps.some(({ kind }) => kind === "hybrid")) {
    const sources = await hybridSources(workspace);
    const seconds = hybridSeconds(sources, sizing?.cost, budget, context) * smallTextSlowdown(pairs);
    return closingSeconds(0, 2 * pairs, context) + seconds;
  }
  const sentences = data.tests.reduce((sum, { count }) => sum + count, systems.length > 1 ? data.dev!.count : 0);
  return closingSeconds(sentences, pairs, context);
}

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
  const measures = rows.length === 0 ? wantsNetwork(budget, options.training) : ["neural", "hybrid"].includes(rows[0]);
  return withWorkspace(options, { budget, rows, writes: ["model", ...resultNames], measures }, async (workspace) => {
    const { draft, executor, execute, outputs, scratch } = workspace;
    requireTestSet(workspace);
    const systems =
      rows.length === 0
        ? planRivals(draft, await hasTimeForHybrid(workspace))
        : rows.map((row) => planOrRefuse(row, () => new Planner(draft).system(row)));
    announce(draft, systems);
    const seconds = budget.minutes && 60 * budget.minutes;
    await execute({ endSeconds: seconds && seconds - (await reservedSeconds(workspace, systems)) });

    const { ranked, devScores } = await rankRivals(workspace, systems);
    const results = { ...(await gatherResults(workspace, ranked)), devScores };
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
