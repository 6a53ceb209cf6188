import { longestSentence } from "../align/corpus.js";
import { collectLines, readLines } from "../corpus/lines.js";
import { type PairFiles, readPairs } from "../corpus/parallel.js";
import { checkModelDestination } from "../model/folder.js";
import { advance, type Context, note, warn } from "../system/context.js";
import { UserError } from "../system/errors.js";
import { rowCount } from "../system/packed.js";
import { type Casing, casingOfText } from "../text/casing.js";
import { ModelBuilder, mostWords } from "./builder.js";
import { translationWeights } from "./features.js";
import { writePhraseModel } from "./model.js";
import { chooseTuningPairs, tuneWeights } from "./tune.js";

export interface PhraseTrainingOptions extends Context {
  /** The best corpus first: tuning learns how far to trust the others. `weight` multiplies a corpus's counts. */
  corpora: (PairFiles & { weight?: number })[];
  /** Pairs to tune the weights on. Without them the model keeps the default weights. */
  dev?: PairFiles;
  /** Files of target-language text for the language model. */
  monolingual?: string[];
  out: string;
  /** A cap. Text that there is no time for is left out, with a warning, and tuning stops early. */
  minutes?: number;
  sourceLanguage?: string;
  targetLanguage?: string;
}

export interface PhraseTrainingResult {
  seconds: number;
  sentencePairs: number;
  phrasePairs: number;
  languageModelWords: number;
  /** On the pairs that were tuned on. */
  devBleu?: number;
}

/** What a slow core learns from in its share of one minute: half for the table, a quarter for the language model. */
const wordsPerMinute = { parallel: 1.5e6, monolingual: 6e6 };

function checkOptions({ corpora, minutes = 1 }: PhraseTrainingOptions): void {
  if (corpora.length === 0) throw new UserError("There is no corpus to train on.", { remedy: "Name at least one." });
  if (!(minutes > 0))
    throw new UserError(`Training cannot take ${minutes} minutes.`, { remedy: "Give a number above 0." });
  for (const { source, weight = 1 } of corpora) {
    if (weight > 0 && weight <= 1e6) continue;
    throw new UserError(`This corpus has the weight ${weight}.`, {
      file: source,
      remedy: "Give a number above 0, up to a million.",
    });
  }
}

async function casingOf(path: string, language?: string): Promise<Casing> {
  const sample: string[] = [];
  for await (const batch of readLines(path)) {
    for (const line of batch) sample.push(line);
    if (sample.length >= 5000) break;
  }
  return casingOfText(sample, language);
}

function warnOfLimit(options: PhraseTrainingOptions, path: string, used: number, kind: keyof typeof mostWords): void {
  const lacking = (options.minutes ?? Infinity) * wordsPerMinute[kind] < mostWords[kind] ? "time" : "memory";
  warn(options, `${path}: only the first ${used.toLocaleString("en")} lines are used, for lack of ${lacking}.`);
}

const wordLimit = (options: PhraseTrainingOptions, kind: keyof typeof mostWords): number =>
  Math.min(mostWords[kind], (options.minutes ?? Infinity) * wordsPerMinute[kind]);

/** `unseen` loses the sources that the corpora hold. */
async function readCorpora(builder: ModelBuilder, unseen: Set<string>, options: PhraseTrainingOptions): Promise<void> {
  for (const [index, { source, target, weight = 1 }] of options.corpora.entries()) {
    let [lines, used, skipped] = [0, 0, 0];
    // The files are read to the end in any case, since only that shows whether their lines correspond.
    for await (const batch of readPairs(source, target)) {
      advance(options, "Reading the pairs", index / options.corpora.length);
      lines += batch.length;
      for (const pair of batch) {
        if (builder.counts.parallelWords >= wordLimit(options, "parallel")) break;
        used++;
        if (builder.addPair(...pair, weight, index === 0)) unseen.delete(pair[0].trim());
        else skipped++;
      }
    }
    if (used < lines) warnOfLimit(options, source, used, "parallel");
    if (skipped > 0)
      note(
        options,
        `${source}: ${skipped} of ${lines} pairs are skipped, for a side that is blank or over ${longestSentence} words.`,
      );
  }
  advance(options, "Reading the pairs", 1);
  if (builder.counts.pairs > 0) return;
  throw new UserError("There is no sentence pair to train on.", {
    file: options.corpora[0].source,
    remedy: `Give files with one sentence on each line, of up to ${longestSentence} words.`,
  });
}

async function readMonolingual(builder: ModelBuilder, options: PhraseTrainingOptions): Promise<void> {
  const { monolingual = [] } = options;
  for (const [index, path] of monolingual.entries()) {
    let used = 0;
    for await (const batch of readLines(path)) {
      advance(options, "Reading the monolingual text", index / monolingual.length);
      if (builder.counts.textWords >= wordLimit(options, "monolingual")) {
        warnOfLimit(options, path, used, "monolingual");
        break;
      }
      for (const line of batch) builder.addText(line);
      used += batch.length;
    }
  }
  advance(options, "Reading the monolingual text", 1);
}

/** Trains and tunes a phrase-based model, and writes its folder. Without `minutes`, the result is always the same. */
export async function trainPhraseModel(options: PhraseTrainingOptions): Promise<PhraseTrainingResult> {
  const started = performance.now();
  checkOptions(options);
  await checkModelDestination(options.out);
  const dev = options.dev ? await collectLines(readPairs(options.dev.source, options.dev.target)) : [];
  const builder = new ModelBuilder({
    source: await casingOf(options.corpora[0].source, options.sourceLanguage),
    target: await casingOf(options.corpora[0].target, options.targetLanguage),
  });

  // Tuning on what the model has seen would teach it to trust its memory too much.
  const unseen = new Set(dev.map(([source]) => source.trim()));
  await readCorpora(builder, unseen, options);
  const tuning = chooseTuningPairs(dev.filter(([source]) => unseen.has(source.trim())));
  for (const [, target] of tuning) builder.markSeen(target.trim());
  await readMonolingual(builder, options);
  if (options.dev && tuning.length === 0) {
    warn(
      options,
      `${options.dev.source}: too few of these pairs are new to the model to tune it, so it keeps the default weights.`,
    );
  }

  const model = { ...(await builder.learn(options)), weights: translationWeights };
  const deadline = started + (options.minutes ?? Infinity) * 57_000;
  const { weights, bleu } = await tuneWeights(model, tuning, deadline, options);
  await writePhraseModel(options.out, { ...model, weights }, options);
  return {
    seconds: (performance.now() - started) / 1000,
    sentencePairs: builder.counts.pairs,
    phrasePairs: rowCount(model.table.targets),
    languageModelWords: builder.counts.textWords,
    devBleu: bleu,
  };
}
