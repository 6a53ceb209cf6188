import { readModelConfig } from "../model/folder.js";
import { loadNeuralModel, type NeuralModel } from "../model/neural.js";
import { seedOf } from "../system/context.js";
import { UserError } from "../system/errors.js";
import { batchSeries } from "./batches.js";
import { checkCorpora, learnSubwords, readExamples, type TrainingCorpus } from "./examples.js";
import type { TrainingResult } from "./fit.js";
import { freshModel, type NeuralOptions, trainNeural } from "./model.js";
import { flagOf, type ModelSize } from "./settings.js";
import { devValidator } from "./validation.js";

export interface TrainOptions extends NeuralOptions {
  corpora: TrainingCorpus[];
  /** A model to fine-tune. Its size and subwords stay. */
  from?: string;
  /** More files to learn subwords from, for text that the model will only meet later. */
  vocabularyText?: string[];
}

async function loadStartingModel(folder: string, asked: Partial<ModelSize>) {
  const config = await readModelConfig(folder);
  if (config.architecture !== "transformer") {
    throw new UserError("Only a neural model can be fine-tuned.", { file: folder, remedy: "Train a new one." });
  }
  const model: NeuralModel = await loadNeuralModel(folder, config);
  for (const [name, value] of Object.entries(model.size) as [keyof ModelSize, number][]) {
    // Asking for more subwords than the text allowed is no contradiction.
    if (name === "vocabulary" ? (asked[name] ?? value) >= value : (asked[name] ?? value) === value) continue;
    throw new UserError(`This model has ${flagOf(name)} ${value}, which fine-tuning cannot change.`, {
      file: folder,
      remedy: `Leave out ${flagOf(name)}.`,
    });
  }
  return { model, config };
}

/** Trains a Transformer on parallel text and writes its folder. Called again after a stop, it resumes. */
export async function trainModel(given: TrainOptions): Promise<TrainingResult> {
  const { corpora, dev, from, vocabularyText = [] } = given;
  checkCorpora(corpora);
  const start = from === undefined ? undefined : await loadStartingModel(from, given);
  const { sourceLanguage = start?.config.sourceLanguage, targetLanguage = start?.config.targetLanguage } = given;
  const options = { ...given, sourceLanguage, targetLanguage };
  return trainNeural(options, async (settings) => {
    const text = [...corpora.flatMap(({ source, target }) => [source, target]), ...vocabularyText];
    const subwords = start?.model.subwords ?? (await learnSubwords(text, settings.vocabulary, options));
    const examples = await readExamples(corpora, subwords, options);
    const model = start?.model ?? freshModel(settings, subwords, examples, seedOf(options));
    const batchAt = batchSeries(examples, settings.batchTokens, seedOf(options));
    return {
      model,
      examples,
      trained: start !== undefined,
      batches: (position, progress) => progress.map((_, index) => batchAt(position + index)),
      validator: dev && (await devValidator(model, dev, options)),
    };
  });
}
