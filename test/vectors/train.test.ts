import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { linesOf } from "../../src/corpus/lines.js";
import { readVectors } from "../../src/lexicon/vectors/file.js";
import { trainVectors } from "../../src/lexicon/vectors/train.js";
import { dot, vectorOf, type WordVectors } from "../../src/lexicon/vectors/vectors.js";
import { spellWords } from "../../src/lexicon/vectors/vocabulary.js";
import { rowOf } from "../../src/system/packed.js";
import { Random } from "../../src/system/random.js";
import { kindred, scratch } from "../harness.js";

const random = new Random("topics");
const pick = <Item>(items: Item[]) => items[random.below(items.length)];
const newWord = () => Array.from({ length: 7 }, () => pick([..."abcdefghijklmnopqrstuvwxyz"])).join("");
// Each sentence keeps to one topic, and spelling says nothing of the topic.
const topics = Array.from({ length: 8 }, () => Array.from({ length: 25 }, newWord));
const text = Array.from({ length: 2500 }, () => pick(topics)).map((topic) =>
  Array.from({ length: 8 }, () => pick(topic)).join(" "),
);
const settings = { dimensions: 20, epochs: 3, negatives: 5, threads: 1 };

function nearestWord(vectors: WordVectors, word: string): string {
  const query = vectorOf(vectors, vectors.words.indexOf(word));
  const closeness = vectors.words.map((other, number) => {
    const vector = vectorOf(vectors, number);
    return other === word ? -Infinity : dot(query, vector) / Math.sqrt(dot(vector, vector));
  });
  return vectors.words[closeness.indexOf(Math.max(...closeness))];
}

test.each([1, 3])("on %i threads, words of a topic come together, the same way for the same seed", async (threads) => {
  const train = (seed: number) => trainVectors(linesOf(text), { ...settings, threads, seed });
  const vectors = await train(1);
  for (const topic of topics) for (const word of topic) expect(topic).toContain(nearestWord(vectors, word));
  expect(await train(1)).toEqual(vectors);
  expect(await train(2)).not.toEqual(vectors);
});

test("a word seen in no context is placed by its spelling", async () => {
  const plurals = topics.map(([word]) => `${word}s`);
  const vectors = await trainVectors(linesOf([...text, ...plurals]), { ...settings, minCount: 1 });
  plurals.forEach((plural, topic) => expect(topics[topic]).toContain(nearestWord(vectors, plural)));
});

test("words share exactly the rows of their common n-grams", () => {
  const { rows, sizes, rowCount } = spellWords(["mar", "mares", "ŋ𐐨"]);
  // "<mar>" has three 3-grams, two 4-grams and one 5-gram, and shares "<ma", "<mar" and "mar".
  expect(sizes).toEqual([1 + 6, 1 + 14, 1 + 3]);
  expect([0, 1, 2].map((word) => [...rowOf(rows, word)])).toEqual([[0, 3, 4, 5], [1, 3, 4, 5], [2]]);
  expect(rowCount).toBe(6);
});

test("one long line of few words, with the most negatives, stays finite", async () => {
  const { values } = await trainVectors(linesOf(["la le la li ".repeat(5000)]), { ...settings, negatives: 200 });
  expect(values.every((value) => Math.abs(value) < 10)).toBe(true);
});

test.each([
  [{ minCount: 1e6 }, /need more text/],
  [{ epochs: 0.5 }, /epochs cannot be 0.5/],
  [{ negatives: 201 }, /limit of 200/],
  [{ dimensions: 1e7 }, /limit of 4 GB/],
])("refuses %j", async (options, message) => {
  await expect(trainVectors(linesOf(text), options)).rejects.toThrow(message);
});

test("stops when aborted", async () => {
  const controller = new AbortController();
  const options = { ...settings, signal: controller.signal, onProgress: () => controller.abort() };
  await expect(trainVectors(linesOf(text), options)).rejects.toThrow(/abort/);
});

test("kindred embed writes lower-case words by frequency, and spares the user's files", async () => {
  const content = "İŞIQ gəldi, işıq.\nGəldi İşıq.\nSu.\nSu.\n";
  const path = scratch({ text: content });
  const flags = ["--language", "az", "--dimensions", "4", "--min-count", "2", "--max-words", "3", "--threads", "1"];
  expect(kindred(["embed", path("text"), "--out", path("az.vec"), ...flags]).status).toBe(0);
  expect(readFileSync(path("az.vec"), "utf8")).toMatch(/^3 4\n/);
  expect((await readVectors(path("az.vec"))).words).toEqual([".", "işıq", "gəldi"]);

  expect(kindred(["embed", path("text"), "--out", path("text"), ...flags]).status).toBe(2);
  expect(readFileSync(path("text"), "utf8")).toBe(content);
});
