import { Readable } from "node:stream";
import type { Lines } from "../corpus/lines.js";
import { type ModelConfig, readModelConfig } from "../model/folder.js";
import { type Context, threadsOf } from "../system/context.js";
import { Dispatcher, startLane } from "./dispatcher.js";
import type { EngineOptions } from "./engines.js";
import type { TranslateOptions, Translation } from "./translation.js";

export interface TranslatorOptions extends EngineOptions, Pick<Context, "threads"> {}

/** A loaded model. It works in other threads, and calls that overlap are batched together. */
export interface Translator {
  readonly config: ModelConfig;
  /** Each text may be a sentence, a paragraph or several lines. */
  translate(text: string, options?: TranslateOptions): Promise<Translation>;
  translate(texts: readonly string[], options?: TranslateOptions): Promise<Translation[]>;
  /** One batch out for each batch in, in order, as soon as it is ready. It reads only a few batches ahead. */
  translateLines(lines: Lines, options?: TranslateOptions): AsyncIterable<Translation[]>;
  close(): Promise<void>;
}

/**
 * @example
 * const translator = await loadTranslator("run/model");
 * const { text } = await translator.translate("Bos días.");
 */
export async function loadTranslator(folder: string, options: TranslatorOptions = {}): Promise<Translator> {
  const config = await readModelConfig(folder);
  const threads = threadsOf(options);
  const start = () => startLane({ folder, config, glossary: [], precision: options.precision });
  const dispatcher = new Dispatcher(await start(), start, threads);

  async function translate(input: string | readonly string[], settings: TranslateOptions = {}) {
    if (typeof input !== "string") return dispatcher.translate(input, settings);
    return (await dispatcher.translate([input], settings))[0];
  }

  return {
    config,
    translate: translate as Translator["translate"],
    translateLines: (lines, settings = {}) =>
      Readable.from(lines).map((batch: string[]) => dispatcher.translate(batch, settings), {
        concurrency: 2 * threads,
      }),
    close: () => dispatcher.close(),
  };
}
