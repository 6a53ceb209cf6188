/** A model compiled for search: one program that reads the sources, and one that extends every prefix by a token. */
import { add, multiply, sum } from "../graph/arithmetic.js";
import { topK } from "../graph/indexing.js";
import { softmax } from "../graph/normalization.js";
import { matmul } from "../graph/products.js";
import { compile, type Program } from "../graph/runtime.js";
import { concatenate, reshape, split, transpose } from "../graph/shapes.js";
import type { Graph, Tensor } from "../graph/tensor.js";
import type { Layers } from "../model/layers.js";
import { Sequences } from "../model/sequences.js";
import { type Prefixes, scaled, Transformer, type TransformerSize } from "../model/transformer.js";
import type { Device } from "../system/devices.js";

/** The last token of each hypothesis. Rows are sentences × hypotheses, and all prefixes have one length. */
class LastTokens implements Prefixes {
  readonly ids: Tensor;
  readonly positions: Tensor;
  /** Each layer's keys, then its values, [sentences, heads, hypotheses, headWidth]: for the cache. */
  readonly remembered: Tensor[] = [];
  /** [sentences, 1, hypotheses, slots]: 0 at the slots of a hypothesis's own earlier tokens, and `hidden` elsewhere. */
  private readonly ancestry: Tensor;

  constructor(
    private readonly graph: Graph,
    private readonly size: TransformerSize,
  ) {
    this.ids = graph.input("ids", "int32", ["rows"]);
    this.positions = graph.input("positions", "int32", ["rows"]);
    this.ancestry = graph.input("ancestry", "float32", ["sentences", 1, "hypotheses", "slots"]);
  }

  /** A sentence's hypotheses are its queries, so they share one copy of its memory and of its cache. */
  toHeads(x: Tensor): Tensor {
    const { heads, width } = this.size;
    return transpose(reshape(x, ["sentences", "hypotheses", heads, width / heads]), [0, 2, 1, 3]);
  }

  fromHeads(x: Tensor): Tensor {
    return reshape(transpose(x, [0, 2, 1, 3]), ["rows", this.size.width]);
  }

  /** `attend`, with each token's own key and value kept apart: joining them to the cache would copy all of it. */
  attendToPast(...inputs: Tensor[]): Tensor {
    const [unscaled, key, value] = inputs.map((input) => this.toHeads(input));
    const [keys, values] = [key, value].map((latest) =>
      this.graph.input(`cache.${this.remembered.push(latest) - 1}`, "float32", latest.shape.with(2, "slots")),
    );
    const query = scaled(unscaled);
    const scores = [add(matmul(query, keys, { transposeB: true }), this.ancestry), sum(multiply(query, key), 3)];
    const [past, own] = split(softmax(concatenate(scores, 3)), ["slots", 1], 3);
    return this.fromHeads(add(matmul(past, values), multiply(own, value)));
  }
}

const numbered = (name: string, tensors: Tensor[]) =>
  Object.fromEntries(tensors.map((tensor, index) => [`${name}.${index}`, tensor]));

export interface Network {
  size: TransformerSize;
  /** From `packSequences("source", …)` to `memory.N`. */
  encoder: Program;
  /** Gives `probabilities` [rows, vocabulary], the `count` `best` of each row with their `tokens`, and `latest.N`. */
  step: Program;
}

export async function compileNetwork(
  size: TransformerSize,
  layersOf: (graph: Graph) => Layers,
  threads: number,
  device?: Device,
): Promise<Network> {
  const program = (build: (graph: Graph) => Record<string, Tensor>) => compile(threads, build, device);
  const encoder = await program((graph) => {
    const source = new Sequences("source", graph.input.bind(graph), size.heads);
    return numbered("memory", new Transformer(size, layersOf(graph)).encode(source).tensors);
  });
  const step = await program((graph) => {
    const shape = ["sentences", size.heads, "sourceLength", size.width / size.heads];
    const memory = {
      mask: graph.input("mask", "float32", ["sentences", 1, 1, "sourceLength"]),
      tensors: Array.from({ length: 2 * size.decoderLayers }, (_, index) =>
        graph.input(`memory.${index}`, "float32", shape),
      ),
    };
    const prefixes = new LastTokens(graph, size);
    const probabilities = softmax(new Transformer(size, layersOf(graph)).decode(prefixes, memory));
    const { values, indices } = topK(probabilities, graph.input("count", "int32", [1]));
    return { probabilities, best: values, tokens: indices, ...numbered("latest", prefixes.remembered) };
  });
  return { size, encoder, step };
}

export async function releaseNetwork({ encoder, step }: Network): Promise<void> {
  await Promise.all([encoder.release(), step.release()]);
}
