/** A model compiled for search: one program that reads the sources, and one that extends every prefix by a token. */
import { add, multiply, sum } from "../graph/arithmetic.js";
import { topK } from "../graph/indexing.js";
import { softmax } from "../graph/normalization.js";
import { compile, type Program } from "../graph/runtime.js";
import { concatenate, reshape, split, transpose } from "../graph/shapes.js";
import type { Graph, Tensor, TensorType } from "../graph/tensor.js";
import type { Layers, Operand } from "../model/layers.js";
import { Sequences } from "../model/sequences.js";
import { type Memory, type Prefixes, Transformer, type TransformerSize } from "../model/transformer.js";
import type { Device } from "../system/devices.js";

/** Keys and values alternate. Keys are stored as [sentences, heads, headWidth, slots], ready to be multiplied. */
export const slotAxisOf = (index: number): number => (index % 2 === 0 ? 3 : 2);

/** Stores x[sentences, heads, slots, headWidth], the keys or values with this place among all the layers'. */
function stored(layers: Layers, x: Operand, index: number): Tensor {
  return slotAxisOf(index) === 3 ? transpose(layers.store(x), [0, 1, 3, 2]) : layers.store(x);
}

const sourceOperand = (tensor: Tensor, index: number): Operand => ({
  tensor,
  name: `decoder.${index >> 1}.cross.memory.${index % 2}`,
});

/** Attention over the stored keys and values of the sources, which are the inputs `memory.N`. */
function storedMemory(graph: Graph, layers: Layers, types: TensorType[]): Memory {
  const mask = graph.input("mask", "float32", ["sentences", 1, 1, "sourceLength"]);
  const operands = types.map(({ type, shape }, index) =>
    sourceOperand(graph.input(`memory.${index}`, type, shape), index),
  );
  return (layer, tensor) => {
    const queries = { tensor, name: `decoder.${layer}.cross.input.0` };
    const scores = layers.timesStored(queries, operands[2 * layer], tensor.fixed(3) ** -0.5);
    return layers.timesStored({ tensor: softmax(add(scores, mask)) }, operands[2 * layer + 1]);
  };
}

/** The last token of each hypothesis. Rows are sentences × hypotheses, and all prefixes have one length. */
class LastTokens implements Prefixes {
  readonly ids: Tensor;
  readonly positions: Tensor;
  /** Each layer's keys, then its values, as they are stored, with a slot for each hypothesis. */
  readonly remembered: Tensor[] = [];
  /** [sentences, 1, hypotheses, slots]: 0 at the slots of a hypothesis's own earlier tokens, and `hidden` elsewhere. */
  private readonly ancestry: Tensor;

  constructor(
    private readonly graph: Graph,
    private readonly size: TransformerSize,
    private readonly layers: Layers,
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
    const { layers, remembered } = this;
    const prefix = `decoder.${remembered.length / 2}.self.input`;
    const [query, key, value] = inputs.map((x, part) => ({ tensor: this.toHeads(x), name: `${prefix}.${part}` }));
    const [keys, values] = [key, value].map((latest) => {
      const index = remembered.length;
      remembered.push(stored(layers, latest, index));
      const { type, shape } = remembered[index];
      return { ...latest, tensor: this.graph.input(`cache.${index}`, type, shape.with(slotAxisOf(index), "slots")) };
    });
    const scale = query.tensor.fixed(3) ** -0.5;
    const scores = [
      add(layers.timesStored(query, keys, scale), this.ancestry),
      multiply(sum(multiply(query.tensor, key.tensor), 3), scale),
    ];
    const [past, own] = split(softmax(concatenate(scores, 3)), ["slots", 1], 3);
    return this.fromHeads(add(layers.timesStored({ tensor: past }, values), multiply(own, value.tensor)));
  }
}

const numbered = (name: string, tensors: Tensor[]) =>
  Object.fromEntries(tensors.map((tensor, index) => [`${name}.${index}`, tensor]));

export interface Network {
  size: TransformerSize;
  /** What the encoder gives. The caches of the step have the same types. */
  memory: TensorType[];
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
  let memory: Tensor[] = [];
  const encoder = await program((graph) => {
    const layers = layersOf(graph);
    const encoded = new Transformer(size, layers).encode(new Sequences("source", graph.input.bind(graph), size.heads));
    memory = encoded.map((tensor, index) => stored(layers, sourceOperand(tensor, index), index));
    return numbered("memory", memory);
  });
  const step = await program((graph) => {
    const layers = layersOf(graph);
    const prefixes = new LastTokens(graph, size, layers);
    const probabilities = softmax(new Transformer(size, layers).decode(prefixes, storedMemory(graph, layers, memory)));
    const { values, indices } = topK(probabilities, graph.input("count", "int32", [1]));
    return { probabilities, best: values, tokens: indices, ...numbered("latest", prefixes.remembered) };
  });
  return { size, memory, encoder, step };
}

export async function releaseNetwork({ encoder, step }: Network): Promise<void> {
  await Promise.all([encoder.release(), step.release()]);
}
