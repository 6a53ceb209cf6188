import { add } from "./arithmetic.js";
import { sameShape, zerosLike } from "./shapes.js";
import { ShapeError, type Tensor } from "./tensor.js";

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

  const found = new Map([[loss, loss.graph.literal(1)]]);
  const gradientOf = (tensor: Tensor) => found.get(tensor) ?? zerosLike(tensor);
  const done = new Set<Tensor>();
  for (const tensor of inOrder.reverse()) {
    if (!tensor.derivative || !varying.has(tensor) || done.has(tensor)) continue;
    const { inputs, outputs, backward } = tensor.derivative;
    outputs.forEach((output) => done.add(output));
    backward(outputs.map(gradientOf)).forEach((gradient, place) => {
      const input = inputs[place];
      if (!gradient || !varying.has(input)) return;
      if (!sameShape(gradient.shape, input.shape)) throw new ShapeError("gradients", "wrong shape", gradient, input);
      const earlier = found.get(input);
      found.set(input, earlier ? add(earlier, gradient) : gradient);
    });
  }
  return variables.map(gradientOf);
}
