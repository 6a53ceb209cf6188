/** The default lexicon. Sure pairs teach spelling rules and a vector mapping, which find more sure pairs, and so on. */
import { setImmediate } from "node:timers/promises";
import { advance, type Context } from "../../system/context.js";
import type { LexiconEntry } from "../lexicon.js";
import { worthKeeping } from "../scoring.js";
import { KnownWords } from "../spelling/known-words.js";
import type { WordPair } from "../spelling/letters.js";
import { highestCost } from "../spelling/model.js";
import { commonestRules } from "../spelling/rules.js";
import { mostCognates, Speller, type SpeltCandidate } from "../spelling/speller.js";
import { confidentScore } from "../unseen.js";
import type { Spaces } from "../vectors/mapping.js";
import { ContextFit, groupBigrams } from "./context.js";
import type { Evidence } from "./evidence.js";
import { findPhrases } from "./phrases.js";
import { type Choices, Round } from "./round.js";
import { VectorSimilarity } from "./similarity.js";
import { edge, type Unit } from "./text.js";

export interface InductionOptions extends Context {
  vectors?: Spaces;
  /** Pairs known to be right, in lower case. */
  given?: WordPair[];
}

export interface Induction {
  entries: LexiconEntry[];
  seedCount: number;
  /** The commonest changes of spelling, such as `-ão → -ón`. */
  rules: string[];
  /** The share of the commonest related words that have a cognate for which other evidence speaks as well. */
  cognateShare: number;
}

/** How many of the commonest related words each round takes, the last of which makes the lexicon. */
const wordsByRound = [4000, 10_000, 20_000, 200_000];
const mostKnownWords = 300_000;
const wordsForKinship = 500;
const leastSeedStrength = 0.05;

/** Words that parallel text links both ways, and else words that both languages share. */
function findSeeds({ related, low, triangulated, direct }: Evidence, words: number[]): WordPair[] {
  return words.slice(0, mostCognates).flatMap((word): WordPair[] => {
    const text = related.words[word];
    for (const table of [direct, triangulated]) {
      const [unit = -1] = table.best(word, 1);
      const sure = unit >= 0 && table.forward(word, unit) * table.backward(word, unit) >= leastSeedStrength;
      if (sure && low.isWords(unit)) return [[text, low.words[unit]]];
    }
    const expected = (related.countOf(word) * low.total) / related.total;
    const shared = related.nameShare(word) < 0.5 && low.countOf(low.unitOf(text)) > expected / 2;
    return shared ? [[text, text]] : [];
  });
}

function surePairs({ related }: Evidence, choices: Choices): WordPair[] {
  return [...choices].flatMap(([word, [{ low, score, features }]]): WordPair[] => {
    const sure = score >= confidentScore && features.attested && !features.split && related.nameShare(word) < 0.5;
    return sure ? [[related.words[word], low]] : [];
  });
}

/** For each related token, the unit that stands for it among the low-resource words. Marks stand for themselves. */
function translationsOf({ related, low }: Evidence, choices: Choices): (Unit | undefined)[] {
  return related.words.map((text, word) => (word === edge ? edge : low.unitOf(choices.get(word)?.[0].low ?? text)));
}

function labelsOf({ features }: SpeltCandidate, isName: boolean): string[] {
  if (!features.attested) return [features.same ? "unchanged" : "rules", "unattested"];
  const labels = {
    name: isName,
    spelling: !isName && !features.split && features.spellingCost < highestCost,
    stem: features.inflected > 0.3,
    parts: features.composed > 0,
    vectors: features.nearest > 0,
    context: features.context > 0.2,
    triangulation: features.triangulated > 0.2,
    direct: features.direct > 0,
  };
  const found = Object.entries(labels).flatMap(([label, applies]) => (applies ? [label] : []));
  return found.length > 0 ? found : ["frequency"];
}

function cognateShareOf({ related }: Evidence, choices: Choices): number {
  // Any two languages have short words that look alike.
  const telling = (word: number) => related.words[word].length > 3 && related.nameShare(word) < 0.5;
  const sample = [...choices.keys()].filter(telling).slice(0, wordsForKinship);
  const cognates = sample.filter((word) => {
    const { attested, likeness, context, triangulated, direct, nearest } = choices.get(word)![0].features;
    return attested && likeness > 0.7 && (context > 0 || triangulated + direct + nearest > 0);
  });
  return cognates.length / (sample.length || 1);
}

export async function induceLexicon(evidence: Evidence, options: InductionOptions = {}): Promise<Induction> {
  const { related, low } = evidence;
  const { vectors, given = [], ...context } = options;
  const words = related.commonest(wordsByRound.at(-1)!);
  const known = new KnownWords(low.commonest(mostKnownWords).map((word) => low.words[word]));
  const groups = groupBigrams(related);
  const seeds = findSeeds(evidence, words);
  const work = wordsByRound.reduce((sum, count) => sum + Math.min(count, words.length), 0);

  let [pairs, choices, done] = [seeds, new Map() as Choices, 0];
  let similarity: VectorSimilarity | undefined;
  let round!: Round;
  for (const [number, count] of wordsByRound.entries()) {
    if (number === 1 && vectors) similarity = await VectorSimilarity.learn(vectors, [...given, ...pairs], context);
    const speller = new Speller([...given, ...pairs], known);
    const contextFit = new ContextFit(related, low, groups, translationsOf(evidence, choices));
    round = new Round({ ...evidence, speller, previous: choices, similarity, contextFit });
    choices = new Map();
    for (const word of words.slice(0, count)) {
      if (done++ % 500 === 0) await setImmediate(advance(context, "Choosing translations", (done - 1) / work));
      choices.set(word, worthKeeping(round.candidatesOf(word)));
    }
    pairs = surePairs(evidence, choices);
  }
  advance(context, "Choosing translations", 1);

  const entries = [...choices].flatMap(([word, candidates]) =>
    candidates.map((candidate) => {
      const evidence = labelsOf(candidate, related.nameShare(word) >= 0.5);
      return { related: related.words[word], low: candidate.low, score: candidate.score, evidence };
    }),
  );
  return {
    entries: [...findPhrases(round), ...entries],
    seedCount: seeds.length,
    rules: commonestRules(round.inputs.speller.model.cognates),
    cognateShare: cognateShareOf(evidence, choices),
  };
}
