import { rowCount, type Rows } from "../system/packed.js";
import type { Casing } from "../text/casing.js";
import { endsSentence, isPunctuation } from "./tokens.js";

export const unknownWord = 0;
export const sentenceStart = 1;
export const sentenceEnd = 2;

/** Numbers tokens. The reserved ones hold a space, which no real token does. */
export class Vocabulary {
  private readonly ids = new Map<string, number>();

  constructor(readonly words = ["an unknown word", "the start", "the end"]) {
    words.forEach((word, id) => this.ids.set(word, id));
  }

  find(word: string): number {
    return this.ids.get(word) ?? unknownWord;
  }

  add(word: string): number {
    let id = this.ids.get(word);
    if (id === undefined) {
      // A token is a slice of the block of text that it was read in, and would keep all of that in memory.
      const copy = structuredClone(word);
      id = this.words.push(copy) - 1;
      this.ids.set(copy, id);
    }
    return id;
  }
}

/** Changes the first word of every sentence in `texts` to the case that it most often has inside a sentence. */
export function truecase(texts: Rows[], vocabulary: Vocabulary, casing: Casing): void {
  const kinds = vocabulary.words.map((word, id) => {
    if (id === sentenceStart || endsSentence(word)) return "boundary";
    return id === sentenceEnd || isPunctuation(word) ? "punctuation" : "word";
  });
  function forEachWord(visit: (values: Int32Array, place: number, opens: boolean) => void): void {
    for (const text of texts) {
      for (let row = 0; row < rowCount(text); row++) {
        let opens = true;
        for (let place = text.starts[row]; place < text.starts[row + 1]; place++) {
          const kind = kinds[text.values[place]];
          if (kind === "word") visit(text.values, place, opens);
          if (kind !== "punctuation") opens = kind === "boundary";
        }
      }
    }
  }

  const inside = new Int32Array(kinds.length);
  forEachWord((values, place, opens) => opens || inside[values[place]]++);
  const usual = vocabulary.words.map((word, id) => {
    const lower = casing.lower(word);
    if (word !== casing.capitalize(lower)) return id;
    const lowerId = vocabulary.find(lower);
    return lowerId !== unknownWord && inside[lowerId] >= inside[id] ? lowerId : id;
  });
  forEachWord((values, place, opens) => opens && (values[place] = usual[values[place]]));
}
