import type { Engine } from "../model/engine.js";
import type { GlossaryEntry, TranslateOptions, Translation } from "./translation.js";

export interface TextSettings {
  sourceLanguage?: string;
  targetLanguage?: string;
  glossary?: readonly GlossaryEntry[];
}

/** The one path from real text to real text, on the calling thread. */
export class TextTranslator {
  constructor(
    private readonly engine: Engine,
    readonly settings: TextSettings = {},
  ) {}

  async translate(texts: readonly string[], { beam, sampling, signal }: TranslateOptions = {}): Promise<Translation[]> {
    const found = await this.engine.translate(
      texts.filter((text) => text.trim() !== ""),
      { beam, sampling, signal },
    );
    let next = 0;
    return texts.map((source) => {
      const { text = "", confidence = 1, unfinished = false } = source.trim() === "" ? {} : found[next++][0];
      return { text, confidence, flags: unfinished ? ["unfinished"] : [], doubts: [], alternatives: [] };
    });
  }
}
