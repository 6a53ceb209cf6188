/** The model run on whole, known target sentences: the form used for training and scoring. */
import { isPositive, multiply, subtract } from "../graph/arithmetic.js";
import { reshape, sizeOf } from "../graph/shapes.js";
import { apply, Graph, type Tensor } from "../graph/tensor.js";
import { endId } from "../text/subwords.js";
import { type Candidates, inputParameters, Layers, type ParameterKind } from "./layers.js";
import { type Declare, type Feed, hidden, packSequences, Sequences } from "./sequences.js";
import { attend, memoryOf, type Prefixes, Transformer, type TransformerSize } from "./transformer.js";

/** Token ids. Each side ends with the end token. */
export interface Example {
  source: ArrayLike<number>;
  target: ArrayLike<number>;
}

/** The arrays that `forcedLogits` reads, and `labels`: the token that should follow each target token. */
export function packExamples(examples: readonly Example[]): Feed {
  const sources = examples.map(({ source }) => source);
  const targets = examples.map(({ target }) => target);
  const feed = { ...packSequences("source", sources), ...packSequences("target", targets) };
  const labels = feed["target.ids"];
  // The decoder reads the labels one place late. It ignores the id at the start of a sentence.
  const ids = new Int32Array(labels.data.length).fill(endId);
  ids.set(labels.data.subarray(0, -1), 1);
  return { ...feed, labels, "target.ids": { data: ids, shape: labels.shape } };
}

class WholeTargets extends Sequences implements Prefixes {
  private causalMask?: Tensor;

  attendToPast(queries: Tensor, keys: Tensor, values: Tensor): Tensor {
    this.causalMask ??= causalMask(this.mask);
    return this.fromHeads(attend(this.toHeads(queries), this.toHeads(keys), this.toHeads(values), this.causalMask));
  }
}

/** [length, length]. Padding comes last in a sentence, so this hides it too. */
function causalMask(padding: Tensor): Tensor {
  const { graph } = padding;
  const length = padding.shape[3];
  const places = apply("Range", [graph.literal(0), sizeOf(padding, 3, "float32"), graph.literal(1)], {
    shape: [length],
  });
  return multiply(isPositive(subtract(places, reshape(places, [length, 1]))), hidden);
}

/** [targetTokens, vocabulary], or [targetTokens, candidates]. */
export function forcedLogits(size: TransformerSize, layers: Layers, declare: Declare, candidates?: Candidates): Tensor {
  const model = new Transformer(size, layers);
  const source = new Sequences("source", declare, size.heads);
  const memory = memoryOf(model.encode(source), source.mask);
  return model.decode(new WholeTargets("target", declare, size.heads), memory, candidates);
}

export interface Parameter {
  name: string;
  shape: number[];
  kind: ParameterKind;
}

/** A model's parameters and the names of its products, found by tracing it. */
export function describeModel(size: TransformerSize): { parameters: Parameter[]; products: string[] } {
  const graph = new Graph();
  const parameters = new Map<string, Parameter>();
  const layers = new Layers({
    parameter(name, shape, kind) {
      parameters.set(name, { name, shape, kind });
      return inputParameters(graph)(name, shape, kind);
    },
  });
  forcedLogits(size, layers, graph.input.bind(graph));
  return { parameters: [...parameters.values()], products: [...layers.inputs.keys()] };
}
