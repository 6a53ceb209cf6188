/** A model compiled for search: one program that reads the sources, and one that extends every prefix by a token. */
import { gather, topK } from "../graph/indexing.js";
import { softmax } from "../graph/normalization.js";
import { compile, type Program } from "../graph/runtime.js";
import { concatenate, reshape, transpose } from "../graph/shapes.js";
import type { Graph, Tensor } from "../graph/tensor.js";
import type { Layers } from "../model/layers.js";
import { headPlaces, Sequences } from "../model/sequences.js";
import { attend, type Prefixes, Transformer, type TransformerSize } from "../model/transformer.js";

/** The last token of each hypothesis. Rows are sentences × hypotheses, and all prefixes have one length. */
class LastTokens implements Prefixes {
  readonly ids: Tensor;
  readonly positions: Tensor;
  /** Each layer's keys, then its values, [rows, width]: what later steps will need of these tokens. */
  readonly remembered: Tensor[] = [];
  /** [rows, heads, past]: where each earlier token's vector lies in a cache. */
  private readonly places: Tensor;

  constructor(
    private readonly graph: Graph,
    private readonly size: TransformerSize,
  ) {
    this.ids = graph.input("ids", "int32", ["rows"]);
    this.positions = graph.input("positions", "int32", ["rows"]);
    this.places = headPlaces(graph.input("slots", "int32", ["rows", 1, "past"]), size.heads);
  }

  /** A sentence's hypotheses are its queries, so they share one copy of its memory. */
  toHeads(x: Tensor): Tensor {
    const { heads, width } = this.size;
    return transpose(reshape(x, ["sentences", "hypotheses", heads, width / heads]), [0, 2, 1, 3]);
  }

  fromHeads(x: Tensor): Tensor {
    return reshape(transpose(x, [0, 2, 1, 3]), ["rows", this.size.width]);
  }

  attendToPast(queries: Tensor, keys: Tensor, values: Tensor): Tensor {
    const { heads, width } = this.size;
    const byHead = (x: Tensor) => reshape(x, ["rows", heads, 1, width / heads]);
    const [allKeys, allValues] = [keys, values].map((latest) => {
      const cache = this.graph.input(`cache.${this.remembered.length}`, "float32", ["slots×heads", width / heads]);
      this.remembered.push(latest);
      return concatenate([gather(cache, this.places), byHead(latest)], 2);
    });
    return reshape(attend(byHead(queries), allKeys, allValues), ["rows", width]);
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
): Promise<Network> {
  const encoder = await compile(threads, (graph) => {
    const source = new Sequences("source", graph.input.bind(graph), size.heads);
    return numbered("memory", new Transformer(size, layersOf(graph)).encode(source).tensors);
  });
  const step = await compile(threads, (graph) => {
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
