/** From rows to the steps that build, train and test them. */
import type { Recipe } from "../augment/recipes.js";
import { systemLabel } from "../report/results.js";
import { type Context, seedOf } from "../system/context.js";
import { budgetOf, vocabularyLines } from "./budget.js";
import { type Bitext, Chains } from "./chains.js";
import { Draft, prepared } from "./draft.js";
import type { Output } from "./graph/step.js";
import type { PreparedData } from "./prepared.js";
import type { Project } from "./project.js";
import { recipeOf } from "./rows.js";
import { modelName, textName } from "./steps/names.js";

/** A corpus as a model is trained on it. */
export interface TrainingCorpus extends Bitext {
  source: Output;
  target: Output;
  weight: number;
  tag?: number;
}

export interface PlannedSystem {
  name: string;
  description: string;
  corpora: TrainingCorpus[];
  /** One for each seed. */
  runs: {
    /** The steps that train it and, if it is fine-tuned, row 1's model before it. */
    training: string;
    base?: string;
    model: Output;
    /** One for each test set. */
    translations: Output[];
  }[];
}

/** Into the low-resource language, these mark the targets that are not real, so that untagged input gets real ones. */
const tags = { relatedTarget: 0, convertedTarget: 1, firstOptional: 2 };

export class Planner {
  private readonly chains: Chains;
  private readonly intoLow: boolean;

  constructor(readonly draft: Draft) {
    this.chains = new Chains(draft);
    this.intoLow = draft.data.languages.target === draft.data.languages.low;
  }

  private orient(bitext: Bitext, weight = 1, optionalTag?: number): TrainingCorpus {
    const { near, pivot, nearLanguage, converted } = bitext;
    if (!this.intoLow) return { ...bitext, source: near, target: pivot, weight, tag: optionalTag };
    const needed = nearLanguage === "related" ? tags.relatedTarget : converted ? tags.convertedTarget : undefined;
    return { ...bitext, source: pivot, target: near, weight, tag: optionalTag ?? needed };
  }

  private real(weights: Recipe["weights"] = {}): TrainingCorpus[] {
    const low = this.orient(this.chains.real("low"), weights.low);
    if (!this.draft.data.parallel.relatedPivot || weights.related === 0) return [low];
    return [low, this.orient(this.chains.real("related"), weights.related)];
  }

  synthetic({ add, lexicon }: Recipe): TrainingCorpus[] {
    return add.map((augmentation, index) => {
      const tag = augmentation.tag ? tags.firstOptional + index : undefined;
      return this.orient(this.chains.augment(augmentation, lexicon), augmentation.weight, tag);
    });
  }

  private trainSettings(corpora: TrainingCorpus[], seed: number, from?: Output) {
    const needsText = !from && !this.draft.data.monolingual.low.fromParallel;
    return {
      ...(this.intoLow ? this.draft.direction("pivot", "low") : this.draft.direction("low", "pivot")),
      corpora: corpora.map(({ source, target, weight, tag }) => ({ source, target, weight, tag })),
      // Fine-tuning keeps the subwords, so they must already cover the words that synthetic data will bring.
      vocabularyText: needsText ? [this.chains.monolingual("low", vocabularyLines).file] : undefined,
      from,
      seed,
    };
  }

  /** With `equalUpdates`, a system trained from the first step gets those of row 1 and of fine-tuning together. */
  system(name: string, { seeds = [seedOf(this.draft.context)], equalUpdates = false } = {}): PlannedSystem {
    const { draft } = this;
    const recipe = recipeOf(name, draft.project, draft.data);
    const corpora = [...this.real(recipe.weights), ...this.synthetic(recipe)];
    const length = equalUpdates && !recipe.fineTune && name !== "1" ? 2 : 1;

    const runs = seeds.map((seed) => {
      const label = (row: string) => systemLabel(row) + (seeds.length > 1 ? `, seed ${seed}` : "");
      const base = recipe.fineTune
        ? draft.train(`Training ${label("1")}`, "base", this.trainSettings(this.real(), seed))
        : undefined;
      const trained = draft.train(`Training ${label(name)}`, "final", this.trainSettings(corpora, seed, base), length);
      const entries = draft.inputs.glossary;
      const model = entries
        ? { step: draft.add("glossary", "Adding the glossary", { model: trained, entries }), name: modelName }
        : trained;
      const translations = draft.data.tests.map(({ source, count }) => {
        const settings = { text: prepared(source), lines: count, model };
        return { step: draft.add("translate", `Testing ${label(name)}`, settings), name: textName };
      });
      return { training: trained.step, base: base?.step, model, translations };
    });
    return { name, description: recipe.description, corpora, runs };
  }
}

/** What `kindred run` would do with this project by default, one line a step. */
export function describePlan(project: Project, data: PreparedData, context: Context = {}): string[] {
  const draft = new Draft(project, data, {}, budgetOf({}), context);
  new Planner(draft).system("default");
  return draft.steps.map(({ title }) => title);
}
