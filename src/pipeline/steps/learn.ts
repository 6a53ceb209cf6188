/** The steps that learn something: a dictionary, a neural model, a phrase-based model. */
import { join } from "node:path";
import { writeLexicon } from "../../lexicon/file.js";
import { trainPhraseModel } from "../../phrase/train.js";
import type { ModelSize } from "../../train/settings.js";
import { trainModel } from "../../train/train.js";
import type { Budget } from "../budget.js";
import type { Input, Output, StepContext, WithPaths } from "../graph/step.js";
import { buildLexicon, type LexiconMethod, type LexiconOptions } from "../lexicon.js";
import { lexiconName, modelName } from "./names.js";

/** However late a run is, it still needs a model. */
const leastTrainingSeconds = 1;

export interface LexiconSettings extends Pick<LexiconOptions, "languages" | "turkic" | "seed"> {
  method: LexiconMethod;
  monolingual: { related?: Output; low?: Output };
  parallel: {
    lowPivot?: Record<"low" | "pivot", Output>;
    relatedPivot?: Record<"related" | "pivot", Output>;
    relatedLow?: Record<"related" | "low", Output>;
  };
  vectors: { related?: Input; low?: Input };
  given?: Input;
}

export async function lexicon(settings: WithPaths<LexiconSettings>, context: StepContext): Promise<void> {
  await writeLexicon(join(context.out, lexiconName), (await buildLexicon({ ...context, ...settings })).lexicon);
}

interface ModelSettings {
  corpora: { source: Output; target: Output; weight?: number; tag?: number }[];
  dev?: { source: Output; target: Output };
  sourceLanguage: string;
  targetLanguage: string;
  seed: number;
}

export interface TrainSettings extends ModelSettings {
  /** With minutes, these are the whole run's, and `stage` says which share of them is this model's. */
  budget: Budget & { stage?: string };
  from?: Output;
  vocabularyText?: Output[];
  size?: Partial<ModelSize>;
}

export type Trained = Awaited<ReturnType<typeof trainModel>>;

export function train({ budget, size, ...settings }: WithPaths<TrainSettings>, context: StepContext): Promise<Trained> {
  const { time } = context;
  const minutesOf = (seconds: number) => Math.max(seconds, leastTrainingSeconds) / 60;
  return trainModel({
    ...context,
    ...settings,
    ...size,
    ...(time
      ? { minutes: minutesOf(time.seconds), minutesLeft: minutesOf(time.secondsLeft) }
      : { steps: budget.steps }),
    out: join(context.out, modelName),
    checkpoint: join(context.scratch, "checkpoint"),
  });
}

export interface PhraseSettings extends ModelSettings {
  monolingual: Output[];
}

export async function trainPhrases(settings: WithPaths<PhraseSettings>, context: StepContext): Promise<void> {
  await trainPhraseModel({ ...context, ...settings, out: join(context.out, modelName) });
}
