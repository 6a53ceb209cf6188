/** Training one model outside a run. Each engine's code is loaded only when it is used. */
import type { PhraseTrainingOptions, PhraseTrainingResult } from "../phrase/train.js";
import type { TrainingResult } from "../train/fit.js";
import type { TrainOptions } from "../train/train.js";
import { addTrainingCard } from "./training-card.js";

export async function train(options: TrainOptions): Promise<TrainingResult> {
  const result = await (await import("../train/train.js")).trainModel(options);
  await addTrainingCard(options, result);
  return result;
}

export async function trainPhrases(options: PhraseTrainingOptions): Promise<PhraseTrainingResult> {
  const result = await (await import("../phrase/train.js")).trainPhraseModel(options);
  await addTrainingCard(options, result);
  return result;
}
