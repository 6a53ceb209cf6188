/**
 * A batch of sentences, packed: dense layers see one row for each real token, and only attention sees padding.
 *
 * Axes, here and throughout: tokens (real ones, in all sentences), sentences, length (of the longest), width,
 * heads, and headWidth = width / heads.
 */
import { add, multiply } from "../graph/arithmetic.js";
import { gather } from "../graph/indexing.js";
import { concatenate, expand, reshape, sizeOf } from "../graph/shapes.js";
import { type Dimension, differentiable, type Tensor, type Value } from "../graph/tensor.js";

/** Added to the attention score of what must not be seen. */
export const hidden = -1e9;

/** Declares one of a batch's arrays in a graph. */
export type Declare = (name: string, type: "int32" | "float32", shape: Dimension[]) => Tensor;

export type Feed = Record<string, Value<Int32Array | Float32Array>>;

/** The arrays that `new Sequences(name, …)` reads. */
export function packSequences(name: string, sentences: readonly ArrayLike<number>[], minimumLength = 0): Feed {
  const length = sentences.reduce((longest, sentence) => Math.max(longest, sentence.length), minimumLength);
  const count = sentences.reduce((total, sentence) => total + sentence.length, 0);
  const [ids, positions, owners] = [0, 0, 0].map(() => new Int32Array(count));
  const rows = new Int32Array(sentences.length * length).fill(-1);
  const mask = new Float32Array(rows.length).fill(hidden);
  let row = 0;
  sentences.forEach((sentence, owner) => {
    for (let position = 0; position < sentence.length; position++, row++) {
      ids[row] = sentence[position];
      positions[row] = position;
      owners[row] = owner;
      rows[owner * length + position] = row;
      mask[owner * length + position] = 0;
    }
  });
  return {
    [`${name}.ids`]: { data: ids, shape: [count] },
    [`${name}.positions`]: { data: positions, shape: [count] },
    [`${name}.owners`]: { data: owners, shape: [count] },
    [`${name}.rows`]: { data: rows, shape: [sentences.length, 1, length] },
    [`${name}.mask`]: { data: mask, shape: [sentences.length, 1, 1, length] },
  };
}

/** Moves a batch's vectors between one row a token and attention's layout. */
export interface HeadLayout {
  /** [tokens, width] to [sentences, heads, length, headWidth]. */
  toHeads(x: Tensor): Tensor;
  fromHeads(x: Tensor): Tensor;
}

export interface Tokens {
  /** [tokens] */
  ids: Tensor;
  /** [tokens], from 0 in each sentence. */
  positions: Tensor;
}

export class Sequences implements Tokens, HeadLayout {
  readonly ids: Tensor;
  readonly positions: Tensor;
  /** [sentences, 1, 1, length]: 0 at a token, `hidden` at padding. */
  readonly mask: Tensor;
  /** [sentences, heads, length]: where each head's vector lies among the packed ones. Padding points at the last. */
  private readonly packedPlaces: Tensor;
  /** [tokens, heads]: the way back. */
  private readonly paddedPlaces: Tensor;

  constructor(
    private readonly name: string,
    declare: Declare,
    private readonly heads: number,
  ) {
    const [tokens, length] = [`${name}Tokens`, `${name}Length`];
    this.ids = declare(`${name}.ids`, "int32", [tokens]);
    this.positions = declare(`${name}.positions`, "int32", [tokens]);
    this.mask = declare(`${name}.mask`, "float32", ["sentences", 1, 1, length]);
    const rows = declare(`${name}.rows`, "int32", ["sentences", 1, length]);
    const owners = reshape(declare(`${name}.owners`, "int32", [tokens]), [tokens, 1]);
    const headNumbers = rows.graph.literal([...Array(heads).keys()], "int32");
    this.packedPlaces = add(multiply(rows, heads), reshape(headNumbers, [heads, 1]));
    const strips = add(multiply(owners, heads), headNumbers);
    this.paddedPlaces = add(multiply(strips, sizeOf(rows, 2)), reshape(this.positions, [tokens, 1]));
  }

  /** One gather pads and transposes at once. Its gradient is the reverse move, since masks give padding none. */
  toHeads(x: Tensor): Tensor {
    const y = gather(reshape(x, [`${this.name}Tokens×heads`, x.fixed(1) / this.heads]), this.packedPlaces);
    return differentiable(y, [x], (gradient) => [this.fromHeads(gradient)]);
  }

  fromHeads(x: Tensor): Tensor {
    const vectors = gather(reshape(x, [`${this.name}Slots`, x.fixed(3)]), this.paddedPlaces);
    const y = reshape(vectors, [this.ids.shape[0], this.heads * x.fixed(3)]);
    return differentiable(y, [x], (gradient) => {
      // With a row of zeros put last, padding gets no gradient.
      const zeros = expand(x.graph.literal(0), [1, y.shape[1]]);
      const padded = reshape(concatenate([gradient, zeros], 0), [`${this.name}Tokens+1×heads`, x.fixed(3)]);
      return [gather(padded, this.packedPlaces)];
    });
  }
}
