import type { Random } from "../system/random.js";

const shuffleReach = 3;
const dropRate = 0.1;

/** Shuffles words locally, drops some, and blanks `blankRate` of the rest (Lample et al. 2018). One is always left. */
export function noisyWords<Word>(
  words: readonly Word[],
  blankRate: number,
  blank: (word: Word) => Word,
  random: Random,
): Word[] {
  const shuffled = words
    .map((word, index) => ({ word, key: index + shuffleReach * random.next() }))
    .sort((first, second) => first.key - second.key);
  const kept = shuffled.filter(() => random.next() >= dropRate);
  if (kept.length === 0) kept.push(shuffled[random.below(shuffled.length)]);
  return kept.map(({ word }) => (random.next() < blankRate ? blank(word) : word));
}
