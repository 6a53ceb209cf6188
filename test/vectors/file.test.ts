import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readVectors, writeVectors } from "../../src/lexicon/vectors/file.js";
import { scratch } from "../harness.js";
import { messagesOf } from "./messages.js";

const read = (content: string | Uint8Array, options = {}, name = "words.vec") =>
  readVectors(scratch({ [name]: content })(name), options);

const odd = "5 2\n\u00a0 0.1 0.2 \nnew york 0.3 0.4\nz 0 0\nz 1 1\n";

test("odd words are kept whole, and the first duplicate wins", async () => {
  expect(await read(`${odd}route 66 5e-1 -.5`)).toEqual({
    words: ["\u00a0", "new york", "z", "route 66"],
    dimensions: 2,
    values: Float32Array.of(0.1, 0.2, 0.3, 0.4, 0, 0, 0.5, -0.5),
  });
});

test.each([
  [`${odd}cut 0.5`, /words.vec:6: This line is cut off/],
  ["2 2\nsea 0,1 0,2\n", /:2: "0,1" is not a finite number/],
  ["sea 1 2\nsky nan 1\n", /:2: "nan" is not a finite number/],
  ["sea 1 1e39\n", /:1: "1e39" is not a finite number/],
  ["1 2\nsea 1 2 3\n", /:2: This line has 3 numbers, but the file's first line sets 2/],
  ["sea 1 2\nsky 1 2 3 4\n", /:2: This line has 4 numbers/],
  ["sea\nsky\n", /:1: This is not a word vector/],
  ["0 300\n", /no word vectors/],
])("refuses %j", async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test("refuses a binary model", async () => {
  await expect(read("", {}, "cc.gl.300.bin")).rejects.toThrow(/binary model/);
});

test.each([
  ["words.vec", "sea 1 2\n7 3 4"],
  ["words.vec", "\ufeff2 2\r\nsea\t1\t2 \r\n\r\n7  3  4\r\n"],
  ["words.vec.gz", gzipSync("2 2\nsea 1 2\n7 3 4\n")],
])("reads %s as other tools save it (%#)", async (name, content) => {
  const expected = { words: ["sea", "7"], dimensions: 2, values: Float32Array.of(1, 2, 3, 4) };
  expect(await read(content, {}, name)).toEqual(expected);
});

test("warns of a file that ends early, but not when enough words were read", async () => {
  const { messages, onProgress } = messagesOf("warning");
  const content = "9 1\nSea 1\nsea 2\nsky 3\nsun 4\n";
  const fold = (word: string) => word.toLowerCase();
  expect(await read(content, { onProgress, fold, maxWords: 2 })).toMatchObject({ values: Float32Array.of(1, 3) });
  expect(messages).toEqual([]);
  await read(content, { onProgress });
  expect(messages).toEqual([expect.stringMatching(/promises 9 words.*after 4/)]);
});

test("what is written is read back", async () => {
  const words = ["__proto__", "10", "2", "</s>"];
  const vectors = { words, dimensions: 2, values: Float32Array.of(0.12345, -7, 0, 1e-5, 3, 4, 5, 6) };
  const file = scratch()("words.vec");
  await writeVectors(file, vectors);
  expect(await readVectors(file)).toEqual(vectors);
});
