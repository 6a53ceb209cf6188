import { Random } from "../system/random.js";
import { readBytes } from "./decode.js";
import type { Entry, Origin } from "./ledger.js";
import { LineWriter, readStreamLines } from "./lines.js";

const sampleSize = 20_000;

/**
 * Tidy entries in a temporary file, with an even sample of them in memory. Cleaning learns from the sample and then
 * passes over the file, so a corpus is parsed once and never held whole.
 */
export class Spool {
  readonly sample: string[][] = [];
  count = 0;
  private readonly origins: Origin[] = [];
  private readonly writer: LineWriter;
  private readonly random = new Random("spool");

  constructor(private readonly path: string) {
    this.writer = new LineWriter(path);
  }

  async add(entries: Entry[]): Promise<void> {
    const lines: string[] = [];
    for (const { origin, line, texts } of entries) {
      if (origin !== this.origins.at(-1)) this.origins.push(origin);
      lines.push(`${this.origins.length - 1}\t${line}`, ...texts);
      const place = this.count < sampleSize ? this.count : this.random.below(this.count + 1);
      // A copy, since a slice of a string keeps alive the whole block that it was cut from.
      if (place < sampleSize) this.sample[place] = structuredClone(texts);
      this.count++;
    }
    await this.writer.write(lines);
  }

  async close(): Promise<void> {
    await this.writer.close();
  }

  discard(): Promise<void> {
    return this.writer.discard();
  }

  /** The entries in their order, once the spool is closed. */
  async *entries(): AsyncGenerator<Entry[]> {
    const size = 1 + (this.sample[0]?.length ?? 0);
    let rest: string[] = [];
    for await (const batch of readStreamLines(readBytes(this.path), this.path, { exact: true })) {
      const lines = rest.concat(batch);
      const entries: Entry[] = [];
      let start = 0;
      for (; start + size <= lines.length; start += size) {
        const place = lines[start];
        const tab = place.indexOf("\t");
        const texts = lines.slice(start + 1, start + size);
        entries.push({ origin: this.origins[Number(place.slice(0, tab))], line: Number(place.slice(tab + 1)), texts });
      }
      rest = lines.slice(start);
      yield entries;
    }
  }
}
