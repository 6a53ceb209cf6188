import type { Engine } from "../model/engine.js";
import type { ModelConfig } from "../model/folder.js";
import { type EngineOptions, loadEngine } from "./engines.js";
import { TextTranslator } from "./texts.js";
import type { GlossaryEntry, TranslateOptions, Translation } from "./translation.js";

export interface WorkerSettings extends EngineOptions {
  folder: string;
  config: ModelConfig;
  glossary: readonly GlossaryEntry[];
}

export interface Batch {
  texts: string[];
  options: Omit<TranslateOptions, "signal">;
  /** Shared memory: set to 1 when nobody wants the result any more. */
  abandoned: Int32Array;
}

let engine: Engine | undefined;
let translator: TextTranslator;

export async function load(settings: WorkerSettings): Promise<void> {
  engine = await loadEngine(settings.folder, settings.config, settings);
  translator = new TextTranslator(engine, { ...settings.config, glossary: settings.glossary });
}

export async function translate({ texts, options, abandoned }: Batch): Promise<Translation[]> {
  const controller = new AbortController();
  const timer = setInterval(() => Atomics.load(abandoned, 0) && controller.abort(), 50);
  try {
    return await translator.translate(texts, { ...options, signal: controller.signal });
  } finally {
    clearInterval(timer);
  }
}

export async function unload(): Promise<void> {
  await engine?.close();
}
