import { PairIndex } from "../../system/packed.js";
import { BackoffModel } from "./backoff.js";
import { codePoints } from "./letters.js";

const boundary = 0;
const historyLength = 4;
const wordsForLetterModel = 30_000;
const unseenLetter = 1e-3;
/** About what a letter of an ordinary word costs, in nats. Adding it back keeps short words from being favoured. */
const usualLetterCost = 2;

/** The words of the low-resource language: a trie to search, and a letter model to judge words that are not in it. */
export class KnownWords {
  /** Node 0 is the root, and the node of pair n is n + 1. */
  private readonly trie = new PairIndex();
  private readonly wordsByNode = new Map<number, string>();
  private readonly letterModel = new BackoffModel();
  private readonly history = new Int32Array(historyLength);

  /** `words` come commonest first. */
  constructor(words: readonly string[]) {
    words.forEach((word, rank) => {
      const letters = codePoints(word);
      this.wordsByNode.set(
        letters.reduce((node, letter) => this.trie.add(node, letter) + 1, 0),
        word,
      );
      if (rank < wordsForLetterModel) this.eachLetter(letters, (letter) => this.letterModel.add(this.history, letter));
    });
  }

  /** The trie's node after `letters`, or -1 if no word goes on that way. */
  follow(node: number, letters: readonly number[]): number {
    for (let index = 0; index < letters.length; index++) {
      node = this.trie.find(node, letters[index]) + 1;
      if (node === 0) return -1;
    }
    return node;
  }

  wordAt(node: number): string | undefined {
    return this.wordsByNode.get(node);
  }

  has(word: string): boolean {
    return this.wordsByNode.has(this.follow(0, codePoints(word)));
  }

  /** Near 0 for a word that looks like the language's own, and far below for one that does not. */
  plausibility(word: string): number {
    const { letterModel, history } = this;
    let sum = 0;
    this.eachLetter(codePoints(word), (letter) => {
      sum += usualLetterCost + Math.log(letterModel.probability(letterModel.nodeOf(history), letter, unseenLetter));
    });
    return sum;
  }

  private eachLetter(letters: number[], visit: (letter: number) => void): void {
    const { history } = this;
    history.fill(boundary);
    for (let index = 0; index <= letters.length; index++) {
      const letter = index < letters.length ? letters[index] : boundary;
      visit(letter);
      for (let place = historyLength - 1; place > 0; place--) history[place] = history[place - 1];
      history[0] = letter;
    }
  }
}
