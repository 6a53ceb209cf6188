/** The Transformer, traced with the inputs and outputs that transformers.js gives an encoder and a decoder. */
import { lengthLimit } from "../decode/search.js";
import { add, isPositive, maximum, multiply, subtract, sum } from "../graph/arithmetic.js";
import { addAt } from "../graph/indexing.js";
import { type Precision, quantizeWeight } from "../graph/linear.js";
import { toOnnx } from "../graph/onnx.js";
import { cast, concatenate, expand, reshape, sizeOf, split, transpose } from "../graph/shapes.js";
import { apply, type Dimension, Graph, type Tensor, type Value } from "../graph/tensor.js";
import { Layers, transposeValue } from "../model/layers.js";
import type { NeuralModel } from "../model/neural.js";
import { type HeadLayout, hidden } from "../model/sequences.js";
import {
  attend,
  maximumPositions,
  memoryOf,
  type Prefixes,
  type Sources,
  Transformer,
  type TransformerSize,
} from "../model/transformer.js";
import { endId } from "../text/subwords.js";

/** transformers.js sizes the first step's caches by name: this one is the batch's, and any other is 0. */
const batch = "batch_size";

const modelOf = (graph: Graph, outputs: Record<string, Tensor>) => toOnnx(graph, outputs, "cpu", { namedSizes: true });

/** Sentences of one length, padding included: row = sentence × length + place. */
class Rectangle implements HeadLayout {
  readonly ids: Tensor;

  constructor(
    protected readonly graph: Graph,
    protected readonly size: TransformerSize,
    private readonly length: Dimension,
  ) {
    this.ids = reshape(graph.input("input_ids", "int64", [batch, length]), ["tokens"]);
  }

  toHeads(x: Tensor): Tensor {
    const { heads, width } = this.size;
    return transpose(reshape(x, [batch, this.length, heads, width / heads]), [0, 2, 1, 3]);
  }

  fromHeads(x: Tensor): Tensor {
    return reshape(transpose(x, [0, 2, 1, 3]), ["tokens", this.size.width]);
  }
}

/** Declares transformers.js's mask: 1 at a token and 0 at padding. */
const presenceInput = (graph: Graph, name: string) =>
  cast(graph.input(name, "int64", [batch, "sourceLength"]), "float32");

const maskOf = (presence: Tensor) => reshape(multiply(subtract(presence, 1), -hidden), [batch, 1, 1, "sourceLength"]);

class PaddedSources extends Rectangle implements Sources {
  readonly positions: Tensor;
  readonly mask: Tensor;

  constructor(graph: Graph, size: TransformerSize) {
    super(graph, size, "sourceLength");
    const presence = presenceInput(graph, "attention_mask");
    const earlier = apply("CumSum", [presence, graph.literal(1, "int32")], {}, { exclusive: 1 });
    this.positions = reshape(cast(earlier, "int32"), ["tokens"]);
    this.mask = maskOf(presence);
  }
}

/** One new token of each sentence, with caches that the caller hands back at each step. */
class CachedTokens extends Rectangle implements Prefixes {
  readonly positions: Tensor;
  readonly presents: Record<string, Tensor> = {};
  private readonly pasts: [name: string, past: Tensor][];

  constructor(graph: Graph, size: TransformerSize) {
    super(graph, size, 1);
    const shape = [batch, size.heads, "past", size.width / size.heads];
    const names = Array.from({ length: size.decoderLayers }, (_, layer) => [
      `${layer}.decoder.key`,
      `${layer}.decoder.value`,
    ]);
    this.pasts = names.flat().map((name) => [name, graph.input(`past_key_values.${name}`, "float32", shape)]);
    this.positions = expand(sizeOf(this.pasts[0][1], 2), ["tokens"]);
  }

  attendToPast(queries: Tensor, keys: Tensor, values: Tensor): Tensor {
    const [allKeys, allValues] = [keys, values].map((latest) => {
      const [name, past] = this.pasts.shift()!;
      return (this.presents[`present.${name}`] = concatenate([past, this.toHeads(latest)], 2));
    });
    return this.fromHeads(attend(this.toHeads(queries), allKeys, allValues));
  }
}

/** Stores weight[inputs, outputs] in 8 bits. The runtime folds it back to floats when it loads the file. */
function compressed(graph: Graph, weight: Value<Float32Array>): Tensor {
  const { bytes, scales } = quantizeWeight(weight, 127);
  const stored = cast(graph.constant({ data: bytes, shape: weight.shape }), "float32");
  return multiply(stored, graph.constant({ data: scales, shape: [scales.length] }));
}

function transformerIn(graph: Graph, { size, weights }: NeuralModel, precision: Precision): Transformer {
  const parameters = new Map<string, Tensor>();
  const layers = new Layers({
    parameter(name, shape, kind) {
      const stored = (weight: Value<Float32Array>) => {
        if (precision === "fp32" || shape.length === 1) return graph.constant(weight);
        // The embedding's outputs are its rows.
        return kind === "dense" ? compressed(graph, weight) : transpose(compressed(graph, transposeValue(weight)));
      };
      if (!parameters.has(name)) parameters.set(name, stored(weights.get(name)!));
      return parameters.get(name)!;
    },
  });
  return new Transformer(size, layers);
}

/** Only one tensor passes to the decoder, so it holds every layer's keys and values, joined along the heads. */
export function encoderModel(model: NeuralModel, precision: Precision): Uint8Array {
  const graph = new Graph();
  const encoded = transformerIn(graph, model, precision).encode(new PaddedSources(graph, model.size));
  return modelOf(graph, { last_hidden_state: concatenate(encoded, 1) });
}

/**
 * What search adds to the end token's logit, [tokens]: it is barred at first, and forced at the length limit. It is
 * also forced after itself, because transformers.js extends every sentence of a batch until all end at one step.
 */
function endingBias({ ids, positions }: CachedTokens, presence: Tensor): Tensor {
  const position = cast(positions, "float32");
  const started = isPositive(position);
  const isEnd = cast(apply("Equal", [ids, ids.graph.literal(endId, "int64")], { type: "bool" }), "float32");
  const limit = add(multiply(reshape(sum(presence, 1), ["tokens"]), lengthLimit.ratio), lengthLimit.slack);
  // Limits are multiples of a half, so a quarter turns "above" into "at or above".
  const reached = (bound: Tensor | number) => isPositive(add(subtract(position, bound), 0.25));
  const forced = maximum(multiply(started, isEnd), maximum(reached(limit), reached(maximumPositions - 1)));
  return multiply(add(forced, subtract(started, 1)), -hidden);
}

export function decoderModel(model: NeuralModel, precision: Precision): Uint8Array {
  const { heads, width, decoderLayers, vocabulary } = model.size;
  const graph = new Graph();
  const prefixes = new CachedTokens(graph, model.size);
  const presence = presenceInput(graph, "encoder_attention_mask");
  const shape = [batch, 2 * decoderLayers * heads, "sourceLength", width / heads];
  const joined = graph.input("encoder_hidden_states", "float32", shape);
  const memory = memoryOf(split(joined, Array<number>(2 * decoderLayers).fill(heads), 1), maskOf(presence));
  const logits = transformerIn(graph, model, precision).decode(prefixes, memory);
  const ends = expand(graph.literal(endId, "int32"), ["tokens", 1]);
  const ruled = addAt(logits, ends, reshape(endingBias(prefixes, presence), ends.shape));
  return modelOf(graph, { logits: reshape(ruled, [batch, 1, vocabulary]), ...prefixes.presents });
}
