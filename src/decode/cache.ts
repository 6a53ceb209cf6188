import type { Value } from "../graph/tensor.js";

/** One layer's keys or values for the tokens that search has tried. Unused slots hold stale but finite numbers. */
export class Cache {
  /** [sentences, heads, slots, headWidth], a view of `store`. */
  value: Value<Float32Array> = { data: new Float32Array(), shape: [] };
  /** Kept from batch to batch, because fresh memory is slow to touch. */
  private store = new Float32Array();

  constructor(
    private readonly heads: number,
    private readonly headWidth: number,
  ) {}

  get slots(): number {
    return this.value.shape[2];
  }

  reset(sentences: number, slots: number): void {
    const length = sentences * this.heads * slots * this.headWidth;
    if (length > this.store.length) this.store = new Float32Array(2 * length);
    this.value = { data: this.store.subarray(0, length), shape: [sentences, this.heads, slots, this.headWidth] };
  }

  widen(slots: number): void {
    const { data, shape } = this.value;
    const [before, after] = [this.slots * this.headWidth, slots * this.headWidth];
    this.reset(shape[0], slots);
    // From the end, since the two layouts may share memory.
    for (let strip = shape[0] * this.heads - 1; strip >= 0; strip--) {
      this.store.set(data.subarray(strip * before, (strip + 1) * before), strip * after);
    }
  }

  /** Puts latest[sentences, heads, hypotheses, headWidth] at `slot` and after. */
  write(slot: number, { data, shape }: Value<Float32Array>): void {
    const { store } = this;
    const [size, stride] = [shape[2] * this.headWidth, this.slots * this.headWidth];
    for (let from = 0, to = slot * this.headWidth; from < data.length; from += size, to += stride) {
      store.set(data.subarray(from, from + size), to);
    }
  }
}
