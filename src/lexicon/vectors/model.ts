import { UserError } from "../../system/errors.js";
import { rowOf } from "../../system/packed.js";
import type { Random } from "../../system/random.js";
import type { KernelSetup } from "./skipgram.worker.js";
import type { Spellings } from "./vocabulary.js";

export interface ModelShape {
  dimensions: number;
  /** The most tokens in a round. */
  roundCapacity: number;
  noiseLength: number;
}

const pageBytes = 65_536;
const mostPages = 65_536;
/** Tables and rows start on a cache line, so that no two threads write to the same one. */
const floatsInCacheLine = 16;

const padded = (length: number) => Math.ceil(length / floatsInCacheLine) * floatsInCacheLine;

/** The tables of skip-gram training, in one memory that every thread's kernel shares. */
export class SkipgramModel {
  readonly setup: KernelSetup;
  private readonly lengths;
  private readonly buffer: SharedArrayBuffer;
  private readonly width: number;

  constructor(
    private readonly spellings: Spellings,
    private readonly shape: ModelShape,
  ) {
    const wordCount = spellings.sizes.length;
    this.width = padded(shape.dimensions);
    this.lengths = {
      // A row for each word and each shared n-gram, and the share of a word's change that the row takes.
      inputs: spellings.rowCount * this.width,
      inputRates: spellings.rowCount,
      spellingStarts: wordCount + 1,
      spellingRows: spellings.rows.values.length,
      spellingSizes: wordCount,
      // Each word as a centre, now and when the round began, and as a context.
      vectors: wordCount * this.width,
      vectorsBefore: wordCount * this.width,
      contexts: wordCount * this.width,
      // Words to use as negatives, drawn in advance.
      noise: shape.noiseLength,
      // The round: its distinct words, its tokens, and the range of tokens that is each one's window.
      roundWords: wordCount,
      roundTokens: shape.roundCapacity,
      windowStarts: shape.roundCapacity,
      windowEnds: shape.roundCapacity,
    };

    const globals: Record<string, number> = { rowBytes: 4 * this.width };
    // The first page holds the kernel's own constants.
    let end = pageBytes;
    for (const [name, length] of Object.entries(this.lengths)) {
      globals[name] = end;
      end += 4 * padded(length);
    }
    const pages = Math.ceil(end / pageBytes);
    if (pages > mostPages) {
      throw new UserError(`${wordCount} words of ${shape.dimensions} dimensions need more than the limit of 4 GB.`, {
        remedy: "Lower --dimensions or --max-words.",
      });
    }
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
    this.buffer = memory.buffer;
    this.setup = { memory, globals };
    this.integers("spellingStarts").set(spellings.rows.starts);
    this.integers("spellingRows").set(spellings.rows.values);
    this.integers("spellingSizes").set(spellings.sizes);
  }

  integers(name: keyof typeof this.lengths): Int32Array {
    return new Int32Array(this.buffer, this.setup.globals[name], this.lengths[name]);
  }

  private floats(name: keyof typeof this.lengths): Float32Array {
    return new Float32Array(this.buffer, this.setup.globals[name], this.lengths[name]);
  }

  /** `perRound[word]` is how often the word is expected in one round. */
  initialize(perRound: number[], random: Random): void {
    const { dimensions } = this.shape;
    const [inputs, rates] = [this.floats("inputs"), this.floats("inputRates")];
    // The words' own rows are enough to break the symmetry, so the n-grams start at zero.
    for (let word = 0; word < perRound.length; word++) {
      for (let dimension = 0; dimension < dimensions; dimension++) {
        inputs[word * this.width + dimension] = (2 * random.next() - 1) / Math.sqrt(dimensions);
      }
    }

    // A common n-gram takes the changes of many words at once, none of which saw the others. Added in full they
    // would overshoot, so its rate falls with the number of its words that a round holds.
    const crowds = new Float32Array(rates.length);
    perRound.forEach((expected, word) => {
      for (const row of rowOf(this.spellings.rows, word)) crowds[row] += 1 - Math.exp(-expected);
    });
    rates.set(crowds.map((crowd) => Math.min(1, Number(process.env.K ?? 8) / crowd)));
    // A word's own row also stands for each n-gram that no other word has.
    this.spellings.sizes.forEach((size, word) => (rates[word] = size - rowOf(this.spellings.rows, word).length + 1));
  }

  /** A copy of the composed vectors: [word, dimension]. */
  readVectors(): Float32Array {
    const { dimensions } = this.shape;
    const vectors = this.floats("vectors");
    const values = new Float32Array(this.spellings.sizes.length * dimensions);
    for (let word = 0; word < this.spellings.sizes.length; word++) {
      values.set(vectors.subarray(word * this.width, word * this.width + dimensions), word * dimensions);
    }
    return values;
  }
}
