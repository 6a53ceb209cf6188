/** Symbolic tensors, and the graph that records the operations on them. Nothing is computed here. */

export interface DataArrays {
  float32: Float32Array;
  int32: Int32Array;
  int64: BigInt64Array;
  uint8: Uint8Array;
  int8: Int8Array;
  bool: Uint8Array;
}
export type DataType = keyof DataArrays;

/** A size, or the name of one that is known only at run time. Equal names are equal sizes. */
export type Dimension = number | string;
export type Shape = readonly Dimension[];

export interface TensorType {
  type: DataType;
  shape: Shape;
}

/** Real numbers in row-major order. */
export interface Value<Data = DataArrays[DataType]> {
  data: Data;
  shape: readonly number[];
}

export interface Subgraph {
  inputs: Tensor[];
  outputs: Tensor[];
  nodes: Node[];
}

export type Attribute = number | readonly number[] | string | { float: number } | Subgraph;

export interface Node {
  /** An ONNX operator, as `Name` or `domain:Name`. */
  operator: string;
  inputs: (Tensor | undefined)[];
  outputs: Tensor[];
  attributes: Record<string, Attribute>;
}

/** The gradient of a table that was read at `indices`: rows[count, ...rest] belong at indices[count]. */
export interface IndexedRows {
  rows: Tensor;
  indices: Tensor;
}

/**
 * The gradient of a product's right operand, not yet multiplied out: left[..., rows, inner]ᵀ × right[..., rows, columns].
 * A scan gathers the rows of all its steps, and multiplies once.
 */
export interface Factors {
  left: Tensor;
  right: Tensor;
  multiply: (left: Tensor, right: Tensor) => Tensor;
}

export type Gradient = Tensor | IndexedRows | Factors | undefined;

/** How gradients pass from some tensors back to those that they were computed from. */
export interface Derivative {
  inputs: readonly Tensor[];
  outputs: readonly Tensor[];
  backward: (outputGradients: Tensor[]) => Gradient[];
}

export class Tensor implements TensorType {
  /** Absent where no gradient flows. */
  derivative?: Derivative;

  constructor(
    readonly graph: Graph,
    /** Grows in order of creation, so a tensor's id is above those of its inputs. */
    readonly id: number,
    readonly type: DataType,
    readonly shape: Shape,
  ) {}

  /** A size that must be known when the graph is built. */
  fixed(axis: number): number {
    const size = this.shape.at(axis);
    if (typeof size !== "number") throw new ShapeError("fixed", `axis ${axis} has no fixed size`, this);
    return size;
  }
}

export class ShapeError extends Error {
  constructor(operation: string, problem: string, ...tensors: TensorType[]) {
    super(`${operation}: ${problem} (${tensors.map(({ type, shape }) => `${type}[${shape.join(", ")}]`).join(", ")})`);
  }
}

export function typeOfData(data: DataArrays[DataType]): DataType {
  if (data instanceof Float32Array) return "float32";
  if (data instanceof Int32Array) return "int32";
  if (data instanceof BigInt64Array) return "int64";
  return data instanceof Int8Array ? "int8" : "uint8";
}

export const elementCount = (shape: readonly number[]): number => shape.reduce((count, size) => count * size, 1);

interface Scope {
  nodes: Node[];
  /** For each named size, a tensor that has it. */
  sizes: Map<string, Tensor>;
  traced: Map<string, Tensor>;
}

export class Graph {
  readonly inputs = new Map<string, Tensor>();
  readonly constants = new Map<Tensor, Value>();
  private readonly literals = new Map<string, Tensor>();
  private scope: Scope = { nodes: [], sizes: new Map(), traced: new Map() };
  private count = 0;

  get nodes(): Node[] {
    return this.scope.nodes;
  }

  /** A tensor that nothing computes yet. */
  tensor({ type, shape }: TensorType): Tensor {
    const tensor = new Tensor(this, this.count++, type, shape);
    for (const size of shape) {
      if (typeof size === "string" && !this.scope.sizes.has(size)) this.scope.sizes.set(size, tensor);
    }
    return tensor;
  }

  input(name: string, type: DataType, shape: Shape): Tensor {
    const tensor = this.tensor({ type, shape });
    this.inputs.set(name, tensor);
    return tensor;
  }

  constant(value: Value): Tensor {
    const tensor = this.tensor({ type: typeOfData(value.data), shape: value.shape });
    this.constants.set(tensor, value);
    return tensor;
  }

  /** A small constant: a scalar, or a vector for a list. */
  literal(numbers: number | readonly number[], type: Exclude<DataType, "bool"> = "float32"): Tensor {
    const key = `${type} ${JSON.stringify(numbers)}`;
    let tensor = this.literals.get(key);
    if (!tensor) {
      const list = [numbers].flat();
      const arrays = { float32: Float32Array, int32: Int32Array, uint8: Uint8Array, int8: Int8Array };
      const data = type === "int64" ? BigInt64Array.from(list, BigInt) : new arrays[type](list);
      tensor = this.constant({ data, shape: typeof numbers === "number" ? [] : [list.length] });
      this.literals.set(key, tensor);
    }
    return tensor;
  }

  /** Records an operator with no gradient and no check. The functions of this folder add both. */
  node(operator: string, inputs: Node["inputs"], types: TensorType[], attributes: Node["attributes"] = {}): Tensor[] {
    const outputs = types.map((type) => this.tensor(type));
    this.scope.nodes.push({ operator, inputs, outputs, attributes });
    return outputs;
  }

  /** Traces `body` in a nested scope, which sees every tensor of the scopes around it. */
  subgraph(types: TensorType[], body: (inputs: Tensor[]) => Tensor[]): Subgraph {
    const outer = this.scope;
    this.scope = { nodes: [], sizes: new Map(outer.sizes), traced: new Map() };
    try {
      const inputs = types.map((type) => this.tensor(type));
      return { inputs, outputs: body(inputs), nodes: this.scope.nodes };
    } finally {
      this.scope = outer;
    }
  }

  /** What `trace` gave when `key` was first used in this scope. */
  once(key: string, trace: () => Tensor): Tensor {
    if (!this.scope.traced.has(key)) this.scope.traced.set(key, trace());
    return this.scope.traced.get(key)!;
  }

  /** A tensor in scope that has the named size. */
  holderOf(size: string): Tensor | undefined {
    return this.scope.sizes.get(size);
  }
}

/** Records an operator with one output, whose type and shape default to those of its first input. */
export function apply(
  operator: string,
  inputs: [Tensor, ...Node["inputs"]],
  { type = inputs[0].type, shape = inputs[0].shape }: Partial<TensorType> = {},
  attributes?: Node["attributes"],
): Tensor {
  return inputs[0].graph.node(operator, inputs, [{ type, shape }], attributes)[0];
}

/** Gives `output` its gradient rule, in place of any that it had. */
export function differentiable(
  output: Tensor,
  inputs: readonly Tensor[],
  backward: (gradient: Tensor) => Gradient[],
): Tensor {
  output.derivative = { inputs, outputs: [output], backward: ([gradient]) => backward(gradient) };
  return output;
}
