import { type FileHandle, open } from "node:fs/promises";
import { deserialize, serialize } from "node:v8";
import { Random } from "../system/random.js";
import type { Entry, Origin } from "./ledger.js";

/**
 * Tidy entries in a temporary file, with an even sample of them in memory. Cleaning learns from the sample and then
 * passes over the file, so a corpus is parsed once and never held whole.
 */
export class Spool {
  readonly sample: string[][] = [];
  count = 0;
  private readonly batches: { origin: Origin; bytes: number }[] = [];
  private readonly random = new Random("spool");

  private constructor(
    private readonly file: FileHandle,
    private readonly sampleSize: number,
  ) {}

  static async create(path: string, sampleSize: number): Promise<Spool> {
    return new Spool(await open(path, "wx+"), sampleSize);
  }

  /** The entries share one origin, and have the same number of texts as all the others. */
  async add(entries: Entry[]): Promise<void> {
    if (entries.length === 0) return;
    const fields: (string | number)[] = [];
    for (const { line, texts } of entries) {
      fields.push(line, ...texts);
      const place = this.count < this.sampleSize ? this.count : this.random.below(this.count + 1);
      // A copy, since a slice of a string keeps alive the whole block that it was cut from.
      if (place < this.sampleSize) this.sample[place] = structuredClone(texts);
      this.count++;
    }
    const bytes = serialize(fields);
    this.batches.push({ origin: entries[0].origin, bytes: bytes.length });
    await this.file.appendFile(bytes);
  }

  /** The entries in their order. */
  async *entries(): AsyncGenerator<Entry[]> {
    const buffer = Buffer.allocUnsafe(this.batches.reduce((most, { bytes }) => Math.max(most, bytes), 0));
    let position = 0;
    for (const { origin, bytes } of this.batches) {
      await this.file.read(buffer, 0, bytes, position);
      position += bytes;
      const fields = deserialize(buffer.subarray(0, bytes)) as (string | number)[];
      const size = 1 + this.sample[0].length;
      const entries: Entry[] = [];
      for (let start = 0; start < fields.length; start += size) {
        entries.push({
          origin,
          line: fields[start] as number,
          texts: fields.slice(start + 1, start + size) as string[],
        });
      }
      yield entries;
    }
  }

  close(): Promise<void> {
    return this.file.close();
  }
}
