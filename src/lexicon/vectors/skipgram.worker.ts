import { readFileSync } from "node:fs";
import { Piscina } from "piscina";

/** The shared memory, and the value of each of the kernel's globals. */
export interface KernelSetup {
  memory: unknown;
  globals: Record<string, number>;
}

/** A function of `skipgram.as.ts` and its arguments. */
export type KernelCall =
  | [name: "compose" | "distribute", lane: number, lanes: number, wordCount: number]
  | [
      name: "train",
      lane: number,
      lanes: number,
      contextLane: number,
      tokenCount: number,
      negatives: number,
      noiseStart: number,
      rate: number,
    ];

type Kernel = Record<string, { value: number } & ((...values: number[]) => void)>;

let kernel: Kernel | undefined;

function loadKernel({ memory, globals }: KernelSetup): Kernel {
  const module = new WebAssembly.Module(readFileSync(new URL("skipgram.wasm", import.meta.url)));
  const exports = new WebAssembly.Instance(module, { env: { memory } }).exports as Kernel;
  for (const [name, value] of Object.entries(globals)) exports[name].value = value;
  return exports;
}

export function call([name, ...values]: KernelCall): void {
  kernel ??= loadKernel(Piscina.workerData as KernelSetup);
  kernel[name](...values);
}
