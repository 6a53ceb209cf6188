/** Every kind of step, by the name that a step's description gives. */
import { backgroundRunner } from "../../system/background.js";
import type { StepContext, StepKind } from "../graph/step.js";
import * as convert from "./convert.js";
import * as learn from "./learn.js";
import * as model from "./model.js";
import * as text from "./text.js";

export interface SettingsByKind {
  prepare: text.PrepareSettings;
  select: text.SelectSettings;
  join: text.JoinSettings;
  collect: text.CollectSettings;
  lexicon: learn.LexiconSettings;
  train: learn.TrainSettings;
  unsupervised: learn.UnsupervisedSettings;
  phrases: learn.PhraseSettings;
  hybrid: learn.HybridSettings;
  speed: learn.SpeedSettings;
  context: learn.ContextSettings;
  substitute: convert.SubstituteSettings;
  translate: convert.TranslateSettings;
  glossary: model.GlossarySettings;
}

export const stepKinds: Record<keyof SettingsByKind, StepKind> = {
  prepare: { revision: 2, run: text.prepare },
  select: { revision: 1, run: text.select },
  join: { revision: 1, run: text.joinParts },
  collect: { revision: 1, run: text.collect },
  lexicon: { revision: 1, run: learn.lexicon },
  train: { revision: 1, run: learn.train },
  unsupervised: { revision: 2, run: learn.trainWithoutPairs },
  phrases: { revision: 1, run: learn.trainPhrases },
  hybrid: { revision: 1, run: learn.joinModels },
  speed: { revision: 1, run: learn.measureSpeed },
  context: { revision: 1, run: learn.trainContext },
  substitute: { revision: 1, run: convert.substitute },
  translate: { revision: 1, run: convert.translate },
  glossary: { revision: 1, run: model.addGlossary },
};

export const operations = {
  step: ({ kind, settings, ...context }: StepContext & { kind: string; settings: unknown }) =>
    stepKinds[kind as keyof SettingsByKind].run(settings as never, context),
};

/** Does a step in a process of its own. Training blocks its thread, so steps in one process would only take turns. */
export const runApart = (kind: string, settings: unknown, context: StepContext): Promise<unknown> =>
  backgroundRunner<typeof operations>("pipeline/steps/kinds.js")("step", { ...context, kind, settings });

export const neuralKinds = ["train", "unsupervised"];
export const singleThreadedKinds = ["select", "join", "collect", "substitute", "glossary"];
