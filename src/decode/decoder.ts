/**
 * Feeds a `Network`. The runtime copies what it returns but reads its inputs in place, so the caches live here and a
 * step returns only the newest token's part. A mask shows each hypothesis its own slots, so reordering moves nothing.
 */
import type { Value } from "../graph/tensor.js";
import type { Weights } from "../model/safetensors.js";
import { hidden, packSequences } from "../model/sequences.js";
import { Cache } from "./cache.js";
import type { Network } from "./network.js";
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

export class Decoder implements Scorer {
  private readonly weights: Record<string, Value>;
  /** Each decoder layer's keys, then its values. */
  private readonly caches: Cache[];
  /** The slots that each sentence has filled. */
  private filled = 0;
  private sentences = 0;
  /** What the step needs of the sources. The first axis is always sentences. */
  private memory: Record<string, Value> = {};

  /** `weights` are those that the network takes as inputs. */
  constructor(
    private readonly network: Network,
    weights: Weights,
  ) {
    const { decoderLayers, heads, width } = network.size;
    const needed = new Set([...network.encoder.inputs, ...network.step.inputs]);
    this.weights = Object.fromEntries([...weights].filter(([name]) => needed.has(name)));
    this.caches = Array.from({ length: 2 * decoderLayers }, () => new Cache(heads, width / heads));
  }

  async start(sources: readonly number[][]): Promise<void> {
    const feed = packSequences("source", sources, roundUp(Math.max(...sources.map(({ length }) => length))));
    this.memory = { ...(await this.network.encoder.run({ ...this.weights, ...feed })), mask: feed["source.mask"] };
    [this.sentences, this.filled] = [sources.length, 0];
    for (const cache of this.caches) cache.reset(sources.length, lengthMultiple);
  }

  drop(sentence: number): void {
    for (const name in this.memory) this.memory[name] = withoutSentence(this.memory[name], sentence);
    for (const cache of this.caches) cache.value = withoutSentence(cache.value, sentence);
    this.sentences--;
  }

  async extend(prefixes: readonly Prefix[], count?: number): Promise<Choices> {
    const [rows, hypotheses, slots] = [prefixes.length, prefixes.length / this.sentences, this.caches[0].slots];
    const ids = new Int32Array(rows);
    const ancestry = new Float32Array(rows * slots).fill(hidden);
    prefixes.forEach((prefix, row) => {
      ids[row] = prefix.token;
      prefix.slot = this.filled + (row % hypotheses);
      for (let earlier = prefix.parent; earlier; earlier = earlier.parent) ancestry[row * slots + earlier.slot] = 0;
    });
    const inputs: Record<string, Value> = {
      ...this.weights,
      ...this.memory,
      ids: { data: ids, shape: [rows] },
      positions: { data: new Int32Array(rows).fill(prefixes[0].length), shape: [rows] },
      ancestry: { data: ancestry, shape: [this.sentences, 1, hypotheses, slots] },
      count: { data: Int32Array.of(count ?? 1), shape: [1] },
    };
    this.caches.forEach(({ value }, index) => (inputs[`cache.${index}`] = value));
    const wanted = count === undefined ? ["probabilities"] : ["best", "tokens"];
    const latest = this.caches.map((_, index) => `latest.${index}`);
    const outputs = await this.network.step.run(inputs, [...wanted, ...latest]);
    this.caches.forEach((cache, index) => {
      if (this.filled + hypotheses > slots) cache.widen(roundUp(this.filled + 4 * hypotheses));
      cache.write(this.filled, outputs[latest[index]] as Value<Float32Array>);
    });
    this.filled += hypotheses;
    const { data, shape } = outputs[wanted[0]];
    return { count: shape[1], probabilities: data as Float32Array, tokens: outputs.tokens?.data as Int32Array };
  }
}
