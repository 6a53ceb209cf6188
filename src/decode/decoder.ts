/**
 * Feeds a `Network`. The runtime copies what it returns but reads its inputs in place, so the caches live here and a
 * step returns only the newest token's part. Hypotheses refer to slots, so reordering a beam moves nothing.
 */
import type { Value } from "../graph/tensor.js";
import type { Weights } from "../model/safetensors.js";
import { packSequences } from "../model/sequences.js";
import type { Network } from "./network.js";
import type { Choices, Prefix, Scorer } from "./search.js";

/**
 * The runtime adds in lanes of up to this many numbers and treats a remainder differently. With no remainder, padding
 * adds only exact zeros, so a sentence's result does not depend on the longest in its batch.
 */
const lengthMultiple = 8;

export class Decoder implements Scorer {
  private readonly weights: Record<string, Value>;
  private readonly latest: string[];
  /** For each of `latest`, [slots, width]. */
  private caches: Float32Array[];
  private slots = 0;
  /** The step's inputs that have a first axis of sentences. */
  private memory: Record<string, Value> = {};

  /** `weights` are those that the network takes as inputs. */
  constructor(
    private readonly network: Network,
    weights: Weights,
  ) {
    const needed = new Set([...network.encoder.inputs, ...network.step.inputs]);
    this.weights = Object.fromEntries([...weights].filter(([name]) => needed.has(name)));
    this.latest = Array.from({ length: 2 * network.size.decoderLayers }, (_, index) => `latest.${index}`);
    this.caches = this.latest.map(() => new Float32Array(network.size.width));
  }

  async start(sources: readonly number[][]): Promise<void> {
    const longest = Math.max(...sources.map(({ length }) => length));
    const feed = packSequences("source", sources, Math.ceil(longest / lengthMultiple) * lengthMultiple);
    this.memory = { ...(await this.network.encoder.run({ ...this.weights, ...feed })), mask: feed["source.mask"] };
    this.slots = 0;
  }

  drop(sentence: number): void {
    for (const [name, { data, shape }] of Object.entries(this.memory)) {
      const size = data.length / shape[0];
      data.copyWithin(sentence * size, data.length - size);
      this.memory[name] = { data: data.subarray(0, data.length - size), shape: shape.with(0, shape[0] - 1) };
    }
  }

  async extend(prefixes: readonly Prefix[], count?: number): Promise<Choices> {
    const { width, heads } = this.network.size;
    const [rows, past] = [prefixes.length, prefixes[0].length];
    const [ids, slots] = [new Int32Array(rows), new Int32Array(rows * past)];
    prefixes.forEach((prefix, row) => {
      ids[row] = prefix.token;
      prefix.slot = this.slots + row;
      for (let earlier = prefix.parent; earlier; earlier = earlier.parent) {
        slots[row * past + earlier.length] = earlier.slot;
      }
    });
    const inputs: Record<string, Value> = {
      ...this.weights,
      ...this.memory,
      ids: { data: ids, shape: [rows] },
      positions: { data: new Int32Array(rows).fill(past), shape: [rows] },
      slots: { data: slots, shape: [rows, 1, past] },
      count: { data: Int32Array.of(count ?? 1), shape: [1] },
    };
    this.caches.forEach((data, index) => {
      inputs[`cache.${index}`] = { data, shape: [(data.length / width) * heads, width / heads] };
    });
    const wanted = count === undefined ? ["probabilities"] : ["best", "tokens"];
    const outputs = await this.network.step.run(inputs, [...wanted, ...this.latest]);
    this.remember(this.latest.map((name) => outputs[name].data as Float32Array));
    const { data, shape } = outputs[wanted[0]];
    return { count: shape[1], probabilities: data as Float32Array, tokens: outputs.tokens?.data as Int32Array };
  }

  private remember(latest: Float32Array[]): void {
    const start = this.slots * this.network.size.width;
    const end = start + latest[0].length;
    if (end > this.caches[0].length) {
      this.caches = this.caches.map((cache) => {
        const larger = new Float32Array(2 * end);
        larger.set(cache.subarray(0, start));
        return larger;
      });
    }
    this.caches.forEach((cache, index) => cache.set(latest[index], start));
    this.slots = end / this.network.size.width;
  }
}
