/**
 * Feeds a `Network`. The runtime copies what it returns but reads its inputs in place, so the caches live here and a
 * step returns only the newest token's part. A mask shows each hypothesis its own slots, so reordering moves nothing.
 */
import type { Value } from "../graph/tensor.js";
import type { Weights } from "../model/safetensors.js";
import { hidden, packSequences } from "../model/sequences.js";
import { Cache } from "./cache.js";
import { type Network, slotAxisOf } from "./network.js";
import type { Choices, Prefix, Scorer } from "./search.js";

/**
 * The runtime adds in lanes of up to this many numbers and treats a remainder differently. With no remainder, padding
 * adds only exact zeros, so a sentence's result does not depend on the longest in its batch.
 */
const lengthMultiple = 8;
const roundUp = (length: number) => Math.ceil(length / lengthMultiple) * lengthMultiple;

/** In place, moves the last entry of the first axis over another. */
function withoutSentence<Data extends Value["data"]>({ data, shape }: Value<Data>, sentence: number): Value<Data> {
  const size = data.length / shape[0];
  data.copyWithin(sentence * size, data.length - size);
  return { data: data.subarray(0, data.length - size) as Data, shape: shape.with(0, shape[0] - 1) };
}

/** The encoder is fastest on about this many tokens at once, whose activations stay in the processor's cache. */
const encoderTokens = 400;

function cachesFor({ memory }: Network): Cache[] {
  return memory.map(({ type, shape }, index) => {
    const sizes = shape.map((size) => (typeof size === "number" ? size : 0));
    return new Cache(type === "int8" ? Int8Array : Float32Array, sizes, slotAxisOf(index));
  });
}

export class Decoder implements Scorer {
  private readonly weights: Record<string, Value>;
  /** For each decoder layer, the keys and then the values of the sources. */
  private readonly memory: Cache[];
  /** The same for the tokens tried so far. */
  private readonly caches: Cache[];
  /** The slots of `caches` that each sentence has filled. */
  private filled = 0;
  /** [sentences, 1, 1, sourceLength] */
  private mask: Value = { data: new Float32Array(), shape: [] };

  /** `weights` are those that the network takes as inputs. */
  constructor(
    private readonly network: Network,
    weights: Weights,
  ) {
    const needed = new Set([...network.encoder.inputs, ...network.step.inputs]);
    this.weights = Object.fromEntries([...weights].filter(([name]) => needed.has(name)));
    [this.memory, this.caches] = [cachesFor(network), cachesFor(network)];
  }

  async start(sources: readonly number[][]): Promise<void> {
    const length = roundUp(Math.max(...sources.map(({ length }) => length)));
    for (const cache of this.memory) cache.resize(sources.length, length);
    for (const cache of this.caches) cache.resize(sources.length, lengthMultiple);
    this.filled = 0;
    this.mask = packSequences("source", sources, length)["source.mask"];
    for (let first = 0, size = Math.ceil(encoderTokens / length); first < sources.length; first += size) {
      const feed = packSequences("source", sources.slice(first, first + size), length);
      const outputs = await this.network.encoder.run({ ...this.weights, ...feed });
      this.memory.forEach(({ value: { data } }, index) => {
        data.set(outputs[`memory.${index}`].data as typeof data, (first * data.length) / sources.length);
      });
    }
  }

  drop(sentence: number): void {
    this.mask = withoutSentence(this.mask, sentence);
    for (const cache of [...this.memory, ...this.caches]) cache.value = withoutSentence(cache.value, sentence);
  }

  async extend(prefixes: readonly Prefix[], count?: number): Promise<Choices> {
    const [rows, sentences, slots] = [prefixes.length, this.mask.shape[0], this.caches[0].slots];
    const hypotheses = rows / sentences;
    const ids = new Int32Array(rows);
    const ancestry = new Float32Array(rows * slots).fill(hidden);
    prefixes.forEach((prefix, row) => {
      ids[row] = prefix.token;
      prefix.slot = this.filled + (row % hypotheses);
      for (let earlier = prefix.parent; earlier; earlier = earlier.parent) ancestry[row * slots + earlier.slot] = 0;
    });
    const inputs: Record<string, Value> = {
      ...this.weights,
      mask: this.mask,
      ids: { data: ids, shape: [rows] },
      positions: { data: new Int32Array(rows).fill(prefixes[0].length), shape: [rows] },
      ancestry: { data: ancestry, shape: [sentences, 1, hypotheses, slots] },
      count: { data: Int32Array.of(count ?? 1), shape: [1] },
    };
    this.memory.forEach(({ value }, index) => (inputs[`memory.${index}`] = value));
    this.caches.forEach(({ value }, index) => (inputs[`cache.${index}`] = value));
    const wanted = count === undefined ? ["probabilities"] : ["best", "tokens"];
    const latest = this.caches.map((_, index) => `latest.${index}`);
    const outputs = await this.network.step.run(inputs, [...wanted, ...latest]);
    this.caches.forEach((cache, index) => {
      if (this.filled + hypotheses > slots) cache.widen(roundUp(this.filled + 4 * hypotheses));
      cache.write(this.filled, outputs[latest[index]]);
    });
    this.filled += hypotheses;
    const { data, shape } = outputs[wanted[0]];
    return { count: shape[1], probabilities: data as Float32Array, tokens: outputs.tokens?.data as Int32Array };
  }
}
