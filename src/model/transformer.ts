/**
 * The Transformer, as one function of symbolic tensors. Training, scoring and cached search all trace it.
 *
 * Its choices are ones that CTranslate2 can load: pre-norm, ReLU, Marian's sinusoids, one tied embedding, and a zero
 * vector as the decoder's first input. Norms are RMS norms. Only the last has a gain, because any other would be
 * absorbed by the dense layer that follows it.
 */
import { add, isPositive, multiply } from "../graph/arithmetic.js";
import { gather } from "../graph/indexing.js";
import { rmsNorm, softmax } from "../graph/normalization.js";
import { matmul } from "../graph/products.js";
import { cast, reshape, split } from "../graph/shapes.js";
import type { Tensor, Value } from "../graph/tensor.js";
import type { Candidates, Layers } from "./layers.js";
import type { HeadLayout, Tokens } from "./sequences.js";

export interface TransformerSize {
  width: number;
  heads: number;
  ffn: number;
  encoderLayers: number;
  decoderLayers: number;
  vocabulary: number;
}

export const maximumPositions = 640;
/** In tokens. Training skips a longer sentence, and search takes it in parts. */
export const longestSentence = 200;

/** The encoder's input. */
export interface Sources extends Tokens, HeadLayout {
  /** [sentences, 1, 1, length]: 0 at a token, `hidden` at padding. */
  mask: Tensor;
}

/** A decoder layer's attention over the source, for queries[sentences, heads, queries, headWidth]. */
export type Memory = (layer: number, queries: Tensor) => Tensor;

/** From what `encode` gave, and the sources' mask. */
export function memoryOf(encoded: Tensor[], mask: Tensor): Memory {
  return (layer, queries) => attend(queries, encoded[2 * layer], encoded[2 * layer + 1], mask);
}

/** The decoder's input: whole sentences in training, and one new token of each hypothesis in search. */
export interface Prefixes extends Tokens, HeadLayout {
  /** Each token attends to itself and to those before it. All four tensors are [tokens, width]. */
  attendToPast(queries: Tensor, keys: Tensor, values: Tensor): Tensor;
}

/** queries[batch, heads, queries, headWidth] over keys and values[batch, heads, keys, headWidth]. */
export function attend(queries: Tensor, keys: Tensor, values: Tensor, mask?: Tensor): Tensor {
  const scores = matmul(queries, keys, { transposeB: true, scale: queries.fixed(-1) ** -0.5 });
  return matmul(softmax(mask ? add(scores, mask) : scores), values);
}

/** [maximumPositions, width]: all the sines, then all the cosines. */
export function sinusoids(width: number): Value<Float32Array> {
  const half = width / 2;
  const data = new Float32Array(maximumPositions * width);
  for (let index = 0; index < half; index++) {
    const frequency = 10_000 ** (-index / (half - 1));
    for (let position = 0; position < maximumPositions; position++) {
      data[position * width + index] = Math.sin(position * frequency);
      data[position * width + half + index] = Math.cos(position * frequency);
    }
  }
  return { data, shape: [maximumPositions, width] };
}

export class Transformer {
  constructor(
    readonly size: TransformerSize,
    private readonly layers: Layers,
  ) {}

  /** For each decoder layer, keys then values: [sentences, heads, sourceLength, headWidth]. */
  encode(source: Sources): Tensor[] {
    let x = this.embed(source, Math.sqrt(this.size.width));
    for (let index = 0; index < this.size.encoderLayers; index++) {
      x = this.selfAttention(`encoder.${index}.self`, x, (...inputs) => {
        const [queries, keys, values] = inputs.map((input) => source.toHeads(input));
        return source.fromHeads(attend(queries, keys, values, source.mask));
      });
      x = this.feedForward(`encoder.${index}.ffn`, x);
    }
    const states = rmsNorm(x);
    const tensors = Array.from({ length: this.size.decoderLayers }, (_, index) =>
      this.projections(`decoder.${index}.cross.memory`, states, 2),
    );
    return tensors.flat().map((tensor) => source.toHeads(tensor));
  }

  /** Logits [tokens, vocabulary] for what follows each token, or [tokens, candidates] for the given ids only. */
  decode(target: Prefixes, memory: Memory, candidates?: Candidates): Tensor {
    const { width } = this.size;
    const notFirst = reshape(isPositive(cast(target.positions, "float32")), [target.ids.shape[0], 1]);
    let x = this.embed(target, multiply(notFirst, Math.sqrt(width)));
    for (let index = 0; index < this.size.decoderLayers; index++) {
      x = this.selfAttention(`decoder.${index}.self`, x, (...inputs) => target.attendToPast(...inputs));
      x = this.residual(`decoder.${index}.cross`, x, (normed) => {
        const [queries] = this.projections(`decoder.${index}.cross.input`, normed, 1);
        return target.fromHeads(memory(index, target.toHeads(queries)));
      });
      x = this.feedForward(`decoder.${index}.ffn`, x);
    }
    const states = multiply(rmsNorm(x), this.layers.parameter("decoder.gain", [width], "ones"));
    return this.layers.logits(states, this.size.vocabulary, candidates);
  }

  private embed({ ids, positions }: Tokens, scale: Tensor | number): Tensor {
    const { width, vocabulary } = this.size;
    const words = multiply(gather(this.layers.embedding(vocabulary, width), ids), scale);
    return this.layers.dropout(add(words, gather(ids.graph.constant(sinusoids(width)), positions)));
  }

  private residual(name: string, x: Tensor, branch: (normed: Tensor) => Tensor): Tensor {
    return add(x, this.layers.dropout(this.layers.dense(`${name}.output`, branch(rmsNorm(x)), this.size.width)));
  }

  private selfAttention(name: string, x: Tensor, mix: Prefixes["attendToPast"]): Tensor {
    return this.residual(name, x, (normed) => {
      const [queries, keys, values] = this.projections(`${name}.input`, normed, 3);
      return mix(queries, keys, values);
    });
  }

  private feedForward(name: string, x: Tensor): Tensor {
    return this.residual(name, x, (normed) =>
      this.layers.rectify(this.layers.dense(`${name}.input`, normed, this.size.ffn)),
    );
  }

  /** Attention's operands, as one product. Their names are `name.0`, `name.1` and so on. */
  private projections(name: string, x: Tensor, count: number): Tensor[] {
    const { width } = this.size;
    const parts = split(this.layers.dense(name, x, count * width), Array<number>(count).fill(width), 1);
    parts.forEach((part, index) => this.layers.inputs.set(`${name}.${index}`, part));
    return parts;
  }
}
