import { add } from "./arithmetic.js";
import { sumByIndex } from "./indexing.js";
import { concatenate, sameShape, zerosLike } from "./shapes.js";
import { type IndexedRows, ShapeError, Tensor } from "./tensor.js";

/** The sum of the gradients of `x`. All reads of a table are added up at once, since the table may be large. */
function total(x: Tensor, parts: (Tensor | IndexedRows)[] = []): Tensor {
  const whole = parts.filter((part) => part instanceof Tensor);
  const indexed = parts.filter((part) => "rows" in part);
  if (indexed.length > 0) {
    const joined = (field: keyof IndexedRows) =>
      concatenate(
        indexed.map((part) => part[field]),
        0,
      );
    whole.push(sumByIndex({ rows: joined("rows"), indices: joined("indices") }, x.shape[0]));
  }
  const wrong = whole.find(({ shape }) => !sameShape(shape, x.shape));
  if (wrong) throw new ShapeError("gradients", "wrong shape", wrong, x);
  return whole.length > 0 ? whole.reduce((sum, part) => add(sum, part)) : zerosLike(x);
}

/** Reverse-mode differentiation: records the backward pass of a scalar `loss`, and returns one gradient a variable. */
export function gradients(loss: Tensor, variables: readonly Tensor[]): Tensor[] {
  if (loss.shape.length > 0) throw new ShapeError("gradients", "the loss must be a scalar", loss);

  // A Set's loop also visits what is added during it.
  const ancestors = new Set([loss]);
  for (const tensor of ancestors) tensor.derivative?.inputs.forEach((input) => ancestors.add(input));
  const inOrder = [...ancestors].sort((a, b) => a.id - b.id);
  const varying = new Set(variables);
  for (const tensor of inOrder) {
    if (tensor.derivative?.inputs.some((input) => varying.has(input))) varying.add(tensor);
  }

  const found = new Map<Tensor, (Tensor | IndexedRows)[]>([[loss, [loss.graph.literal(1)]]]);
  const gradientOf = (tensor: Tensor) => total(tensor, found.get(tensor));
  const done = new Set<Tensor>();
  for (const tensor of inOrder.reverse()) {
    if (!tensor.derivative || !varying.has(tensor) || done.has(tensor)) continue;
    const { inputs, outputs, backward } = tensor.derivative;
    outputs.forEach((output) => done.add(output));
    backward(outputs.map(gradientOf)).forEach((gradient, place) => {
      const input = inputs[place];
      if (gradient && varying.has(input)) found.set(input, [...(found.get(input) ?? []), gradient]);
    });
  }
  return variables.map(gradientOf);
}
