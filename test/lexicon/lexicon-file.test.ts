import { expect, test } from "vitest";
import { readLexicon, writeLexicon } from "../../src/lexicon/file.js";
import { scratch } from "../harness.js";

const languages = { relatedLanguage: "pt", lowLanguage: "gl" };
const read = (name: string, content: string | Uint8Array, known = {}) =>
  readLexicon(scratch({ [name]: content })(name), known);

test("a lexicon comes back as it was written, with learnt scores below a speaker's", async () => {
  const entries = [
    { related: "=soma", low: "+suma", score: 1, evidence: ["user"] },
    { related: "de um", low: "dun", score: 0.25, evidence: ["spelling", "direct"] },
    { related: "não", low: "non", score: 1, evidence: ["spelling"] },
  ];
  const file = scratch()("lexicon.tsv");
  await writeLexicon(file, { ...languages, entries });
  expect(await readLexicon(file)).toEqual({ ...languages, entries: entries.with(2, { ...entries[2], score: 0.999 }) });
});

test("the direction survives a move of the columns", async () => {
  expect(await read("a.tsv", "score\tgl\tpt (related)\n0.5\tnon\tnão\n")).toEqual({
    ...languages,
    entries: [{ related: "não", low: "non", score: 0.5, evidence: [] }],
  });
});

test("a word that could be a title is no header", async () => {
  expect((await read("a.tsv", "dog\tdug\nrelated\tsib\nscore\tscaur\n")).entries).toHaveLength(3);
});

test.each<[string, string, string | Uint8Array]>([
  ["two bare columns", "a.tsv", "não\tnon\ncão\tcan"],
  ["Windows endings, blank rows and stray spaces", "a.tsv", "\ufeffnão \t non\r\n\t\r\n\r\ncão\tcan\t\t\r\n"],
  ["decomposed accents", "a.tsv", "não\tnon\ncão\tcan\n".normalize("NFD")],
  ["UTF-16", "a.txt", Buffer.from("\ufeffnão\tnon\r\ncão\tcan\r\n", "utf16le")],
  ["semicolons and decimal commas", "a.csv", "pt;gl;score\nnão;non;1,0\ncão;can;100%\n"],
  ["a title, and columns in another order", "a.tsv", "My words\n\nGalician\tPortuguese\nnon\tnão\ncan\tcão\n"],
  ["quoted cells", "a.tsv", '"não"\t"non"\n"cão"\t"can"\n'],
])("reads %s", async (_, name, content) => {
  expect((await read(name, content, languages)).entries).toEqual([
    { related: "não", low: "non", score: 1, evidence: [] },
    { related: "cão", low: "can", score: 1, evidence: [] },
  ]);
});

test.each([
  ["não\tnon\ncão can\n", /a\.tsv:2: This row needs a related word and a low-resource word/],
  ["não\tnon\t7\n", /a\.tsv:1: The score "7" is not a number from 0 to 1/],
  [`${"word ".repeat(13)}\tx\n`, /a\.tsv:1: An entry can have at most 12 words/],
  ["\n", /empty/],
])("refuses %j", async (content, message) => {
  await expect(read("a.tsv", content)).rejects.toThrow(message);
});
