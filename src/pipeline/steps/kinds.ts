/** Every kind of step, by the name that a step's description gives. */
import type { StepKind } from "../graph/step.js";
import { substitute, type SubstituteSettings, translate, type TranslateSettings } from "./convert.js";
import {
  lexicon,
  type LexiconSettings,
  type PhraseSettings,
  train,
  trainPhrases,
  type TrainSettings,
} from "./learn.js";
import { addGlossary, type GlossarySettings } from "./model.js";
import { collect, type CollectSettings, prepare, type PrepareSettings, select, type SelectSettings } from "./text.js";

export interface SettingsByKind {
  prepare: PrepareSettings;
  select: SelectSettings;
  lexicon: LexiconSettings;
  substitute: SubstituteSettings;
  translate: TranslateSettings;
  collect: CollectSettings;
  train: TrainSettings;
  phrases: PhraseSettings;
  glossary: GlossarySettings;
}

export const stepKinds: Record<keyof SettingsByKind, StepKind> = {
  prepare: { revision: 1, run: prepare },
  select: { revision: 1, run: select },
  lexicon: { revision: 1, run: lexicon },
  substitute: { revision: 1, run: substitute },
  translate: { revision: 1, run: translate },
  collect: { revision: 1, run: collect },
  train: { revision: 1, run: train },
  phrases: { revision: 1, run: trainPhrases },
  glossary: { revision: 1, run: addGlossary },
};
