/** Equivalents for the operators that a GPU lacks or runs badly. The runtime would hand a missing one to the CPU unasked. */
import type { Device } from "../system/devices.js";
import { add, largest, mean, multiply, squareRoot, subtract, sum } from "./arithmetic.js";
import { cast, transpose } from "./shapes.js";
import { apply, type Attribute, type Graph, type Node, type Subgraph, type Tensor } from "./tensor.js";

/** Traces what stands in for a node's outputs. It may not look sizes up by name, since their holders may come later. */
type Rule = (inputs: Tensor[], node: Node) => Tensor[];

const product: Rule = ([a, b], { attributes, outputs: [{ shape }] }) => {
  if (shape.length === 2) return [apply("Gemm", [a, b], { shape }, attributes)];
  const { transA, transB, alpha } = attributes as { transA: number; transB: number; alpha: { float: number } };
  const turned = (x: Tensor) => transpose(x, [...x.shape.slice(2).keys(), x.shape.length - 1, x.shape.length - 2]);
  const y = apply("MatMul", [transA ? turned(a) : a, transB ? turned(b) : b], { shape });
  return [multiply(y, alpha.float)];
};

const logSoftmax: Rule = ([x]) => {
  const shifted = subtract(x, largest(x, -1));
  return [subtract(shifted, apply("Log", [sum(apply("Exp", [shifted]), -1)]))];
};

/** WebGPU's kernel takes the second output for the mean, as in LayerNormalization, and gives no inverse RMS. */
const rmsNorm: Rule = ([x, gain], { operator, attributes }) => {
  const meanSquare = add(mean(multiply(x, x), -1), (attributes.epsilon as { float: number }).float);
  return [apply(operator, [x, gain], {}, attributes), apply("Reciprocal", [squareRoot(meanSquare)])];
};

const blockRows = 128;

/**
 * Along the first axis. A GPU's CumSum adds each entry up from the start, which is quadratic, so this sums within
 * blocks and then across them. Atomic adds would be simpler, but their order, and so the result, varies.
 */
const runningSum: Rule = ([x]) => {
  const { graph } = x;
  const sizes = (...numbers: number[]) => graph.literal(numbers, "int64");
  const rest = x.shape.slice(1).map((_, axis) => x.fixed(axis + 1));
  const reshaped = (y: Tensor, ...first: number[]) =>
    apply("Reshape", [y, sizes(-1, ...first, ...rest)], { shape: ["blocks", ...first, ...rest] });
  const firstRows = (y: Tensor, count: Tensor) => apply("Slice", [y, sizes(0), count], { shape: x.shape });

  const count = apply("Shape", [x], { type: "int64", shape: [1] }, { end: 1 });
  const zeros = apply("Expand", [graph.literal(0), sizes(blockRows, ...rest)], { shape: [blockRows, ...rest] });
  const rounded = multiply(add(apply("Div", [count, sizes(blockRows)]), 1), blockRows);
  const blocks = reshaped(firstRows(apply("Concat", [cast(x, "float32"), zeros], {}, { axis: 0 }), rounded), blockRows);
  const before = apply("CumSum", [sum(blocks, 1), graph.literal(0, "int32")], {}, { exclusive: 1 });
  const sums = reshaped(add(apply("CumSum", [blocks, graph.literal(1, "int32")]), before));
  return [cast(firstRows(sums, count), x.type)];
};

/** Computes with the inputs at `places` as floats, which hold every count and index here exactly. */
const inFloats =
  (...places: number[]): Rule =>
  (inputs, { operator, outputs: [first, ...others], attributes }) => {
    const floats = inputs.map((input, place) => (places.includes(place) ? cast(input, "float32") : input));
    const [y, ...rest] = first.graph.node(operator, floats, [{ ...first, type: "float32" }, ...others], attributes);
    return [cast(y, first.type), ...rest];
  };

const rules: Partial<Record<Device, Record<string, Rule>>> = {
  // Some versions of its ScatterElements pick a type by the size of an element, and so add whole numbers as floats.
  cuda: { CumSum: runningSum, ScatterElements: inFloats(0, 2) },
  webgpu: {
    CumSum: runningSum,
    TopK: inFloats(0),
    LogSoftmax: logSoftmax,
    SimplifiedLayerNormalization: rmsNorm,
    "com.microsoft:FusedMatMul": product,
  },
};

export const isSubgraph = (attribute: Attribute): attribute is Subgraph =>
  typeof attribute === "object" && "nodes" in attribute;

/** `nodes` as they are to be written for `device`, nested scopes included. The graph's own nodes stay as they are. */
export function lower(graph: Graph, nodes: Node[], device: Device): Node[] {
  if (!rules[device]) return nodes;
  return nodes.flatMap((node) => {
    const rule = rules[device]?.[node.operator];
    if (!rule) {
      const attributes = Object.entries(node.attributes).map(
        ([name, value]) =>
          [name, isSubgraph(value) ? { ...value, nodes: lower(graph, value.nodes, device) } : value] as const,
      );
      return { ...node, attributes: Object.fromEntries(attributes) };
    }
    const { nodes: steps, outputs } = graph.subgraph([], () => rule(node.inputs as Tensor[], node));
    const original = (tensor: Tensor) => node.outputs[outputs.indexOf(tensor)] ?? tensor;
    return steps.map((step) => ({
      ...step,
      inputs: step.inputs.map((input) => input && original(input)),
      outputs: step.outputs.map(original),
    }));
  });
}
