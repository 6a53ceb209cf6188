/** Collects text as word ids, and learns a phrase table and a language model from it. */
import { alignCorpus } from "../align/align.js";
import { longestSentence } from "../align/corpus.js";
import type { Context } from "../system/context.js";
import { PairIndex, type Rows, RowsBuilder, sharedIntegers } from "../system/packed.js";
import type { Casing } from "../text/casing.js";
import { AlignedText } from "./aligned-text.js";
import { extractPhrases } from "./extract.js";
import { estimateLanguageModel } from "./kneser-ney.js";
import type { PhraseModel } from "./model.js";
import { fold, tokenize } from "./tokens.js";
import { sentenceEnd, sentenceStart, truecase, Vocabulary } from "./vocabulary.js";

/** Words are aligned by their first letters, so that the forms of a word share their evidence. */
const stemLetters = 5;

/** The most words that are learnt from, so that training fits in 4 GB. Those of pairs are counted on both sides. */
export const mostWords = { parallel: 24e6, monolingual: 50e6 };

export class ModelBuilder {
  private readonly sourceVocabulary = new Vocabulary();
  private readonly targetVocabulary = new Vocabulary();
  private readonly source = new RowsBuilder();
  private readonly target = new RowsBuilder();
  private readonly weights: number[] = [];
  private firstCorpusPairs = 0;
  /** What the language model learns from. */
  private readonly text = new RowsBuilder();
  /** Two hashes of each line of it. A repeated line counts once, or it would upset the discounts. */
  private readonly seen = new PairIndex();
  readonly counts = { pairs: 0, parallelWords: 0, textWords: 0 };

  constructor(private readonly casing: { source: Casing; target: Casing }) {}

  /** Keeps a line out of the language model from now on. Returns whether it is new. */
  markSeen(line: string): boolean {
    let first = 0;
    let second = line.length;
    for (let index = 0; index < line.length; index++) {
      first = Math.imul(first ^ line.charCodeAt(index), 0x01000193);
      second = (Math.imul(second ^ (second >>> 15), 0x85ebca6b) + line.charCodeAt(index)) | 0;
    }
    const known = this.seen.size;
    return this.seen.add(first, second) === known;
  }

  /** Adds a line of the target language for the language model. */
  addText(line: string, tokens?: string[]): void {
    if (!this.markSeen(line.trim())) return;
    const row = [sentenceStart];
    for (const token of tokens ?? tokenize(line)) row.push(this.targetVocabulary.add(token));
    if (row.length === 1) return;
    this.counts.textWords += row.push(sentenceEnd) - 2;
    this.text.push(row);
  }

  /** Returns whether the pair can be aligned. The language model gets its target side in any case. */
  addPair(source: string, target: string, weight: number, isFirstCorpus: boolean): boolean {
    const sides = [tokenize(this.casing.source.lower(source)), tokenize(target)];
    this.addText(target, sides[1]);
    if (sides.some((tokens) => tokens.length === 0 || tokens.length > longestSentence)) return false;
    this.source.push(sides[0].map((token) => this.sourceVocabulary.add(token)));
    this.target.push(sides[1].map((token) => this.targetVocabulary.add(token)));
    this.counts.pairs = this.weights.push(weight);
    this.counts.parallelWords += sides[0].length + sides[1].length;
    if (isFirstCorpus) this.firstCorpusPairs++;
    return true;
  }

  async learn(context: Context): Promise<Omit<PhraseModel, "weights">> {
    const [sourceWords, targetWords] = [this.sourceVocabulary.words, this.targetVocabulary.words];
    const corpus = { source: this.source.finish(), target: this.target.finish() };
    const text = this.text.finish();
    truecase([text, corpus.target], this.targetVocabulary, this.casing.target);
    const languageModel = await estimateLanguageModel(text, targetWords.length, context);
    const stems = { source: stemsOf(corpus.source, sourceWords), target: stemsOf(corpus.target, targetWords) };
    const table = await extractPhrases(
      {
        text: new AlignedText(corpus, await alignCorpus(stems, context)),
        sourceWords: sourceWords.length,
        targetWords: targetWords.length,
        weights: this.weights,
        firstCorpusPairs: this.firstCorpusPairs,
      },
      context,
    );
    const turkic = { source: this.casing.source.turkic, target: this.casing.target.turkic };
    return { sourceWords, targetWords, table, languageModel, turkic };
  }
}

function stemsOf({ values, starts }: Rows, words: readonly string[]): Rows {
  const stems = new Vocabulary();
  const stemOf = new Int32Array(words.length);
  const stemmed = sharedIntegers(values.length);
  for (let place = 0; place < values.length; place++) {
    const word = values[place];
    stemmed[place] = stemOf[word] ||= stems.add(fold(words[word]).slice(0, stemLetters));
  }
  return { values: stemmed, starts };
}
