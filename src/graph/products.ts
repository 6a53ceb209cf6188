import { broadcastShape, sumTo } from "./arithmetic.js";
import { apply, differentiable, ShapeError, type Tensor } from "./tensor.js";

export interface ProductOptions {
  transposeA?: boolean;
  transposeB?: boolean;
  scale?: number;
}

/** scale · a[..., rows, inner] × b[..., inner, columns]. Transposing and scaling here cost nothing. */
export function matmul(a: Tensor, b: Tensor, options: ProductOptions = {}): Tensor {
  const { transposeA = false, transposeB = false, scale = 1 } = options;
  const [rows, inner] = transposeA ? a.shape.slice(-2).reverse() : a.shape.slice(-2);
  const [innerOfB, columns] = transposeB ? b.shape.slice(-2).reverse() : b.shape.slice(-2);
  if (a.shape.length < 2 || b.shape.length < 2 || inner !== innerOfB) {
    throw new ShapeError("matmul", "inner sizes differ", a, b);
  }
  const shape = [...broadcastShape("matmul", a, b, 2), rows, columns];
  const attributes = { transA: Number(transposeA), transB: Number(transposeB), alpha: { float: scale } };
  const y = apply("com.microsoft:FusedMatMul", [a, b], { shape }, attributes);
  return differentiable(y, [a, b], (gradient) => {
    const ofA = transposeA
      ? matmul(b, gradient, { transposeA: transposeB, transposeB: true, scale })
      : matmul(gradient, b, { transposeB: !transposeB, scale });
    const multiply = (left: Tensor, right: Tensor) =>
      sumTo(matmul(left, right, { transposeA: !transposeA, scale }), b.shape);
    const ofB = transposeB
      ? sumTo(matmul(gradient, a, { transposeA: true, transposeB: transposeA, scale }), b.shape)
      : transposeA
        ? multiply(a, gradient)
        : { left: a, right: gradient, multiply };
    return [sumTo(ofA, a.shape), ofB];
  });
}
