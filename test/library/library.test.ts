import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { beforeAll, expect, test } from "vitest";
import {
  check,
  embed,
  exportModel,
  init,
  lexicon,
  type ProgressEvent,
  score,
  substitute,
  train,
  translateFile,
  UserError,
} from "../../src/index.js";
import { scratch } from "../harness.js";
import { wordByWord } from "../translate/fakes.js";
import { toyProject, toySentences, trainToyModel } from "../translate/model.js";

let model: string;
beforeAll(async () => void (model = await trainToyModel()));

/** Runs a program that has the built library as `kindred`, and which must end by itself. */
function program(code: string) {
  const entry = JSON.stringify(new URL("../../dist/index.js", import.meta.url).href);
  const source = `import * as kindred from ${entry}; const model = ${JSON.stringify(model)}; ${code}`;
  return spawnSync(process.execPath, ["--input-type=module", "--eval", source], { encoding: "utf8", timeout: 100_000 });
}

test("two lines translate, and the program ends without closing anything", () => {
  const { stdout, status } = program(`
    const translator = await kindred.loadTranslator(model);
    console.log((await translator.translate("O can ve un gato hoxe.")).text);`);
  expect([stdout, status]).toEqual(["The dog sees one cat today.\n", 0]);
});

test("a neural model is trained and exported, and a program can exit while it translates", async () => {
  const path = scratch(toyProject);
  const size = { width: 32, heads: 2, encoderLayers: 1, decoderLayers: 1, batchTokens: 256 };
  const corpora = [{ source: path("train.gl"), target: path("train.en") }];
  expect(await train({ corpora, out: path("model"), steps: 3, threads: 1, ...size })).toMatchObject({ steps: 3 });
  await exportModel({ model: path("model"), format: "ctranslate2", out: path("exported") });
  expect(existsSync(path("exported/model.bin"))).toBe(true);

  const { status, stderr } = program(`
    const translator = await kindred.loadTranslator(${JSON.stringify(path("model"))}, { threads: 1 });
    translator.translate(Array(50_000).fill("O can ve un gato hoxe."));
    setTimeout(() => process.exit(3), 300);`);
  expect([status, stderr]).toEqual([3, ""]);
});

test("a file is rewritten by a lexicon", async () => {
  const path = scratch({ "lexicon.tsv": "mão\tman\n", "in.txt": "A mão.\n" });
  await substitute({ lexicon: path("lexicon.tsv"), input: path("in.txt"), out: path("out.txt") });
  expect(readFileSync(path("out.txt"), "utf8")).toBe("A man.\n");
});

test("a file is translated with progress, and scored against lines in memory", async () => {
  const sentences = toySentences(20, 3);
  const path = scratch({ "in.txt": sentences.join("\n") });
  const events: ProgressEvent[] = [];
  const options = { model, input: path("in.txt"), out: path("out.txt") };
  expect(await translateFile({ ...options, onProgress: (event) => events.push(event) })).toEqual({
    translated: 20,
    flagged: 0,
  });
  expect(events.at(-1)).toMatchObject({ type: "progress", fraction: 1 });
  expect((await score({ input: path("out.txt"), references: [sentences.map(wordByWord)] })).bleu.score).toBeCloseTo(
    100,
  );
});

test("a mistake arrives as a UserError with its fields", async () => {
  const file = scratch()("absent.txt");
  const error = await score({ input: ["a"], references: [file] }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error).toMatchObject({ file, remedy: "Check the path." });
});

test("an abort rejects with its reason, once the work has stopped and cleared up", async () => {
  const path = scratch({ "in.txt": `${toyProject["train.gl"]}\n`.repeat(300) });
  const controller = new AbortController();
  const options = { model, input: path("in.txt"), out: path("out.txt"), threads: 1, signal: controller.signal };
  await expect(translateFile({ ...options, onProgress: () => controller.abort("enough") })).rejects.toBe("enough");
  expect(readdirSync(dirname(options.out))).toEqual(["in.txt"]);
  await expect(translateFile(options)).rejects.toBe("enough");
});

test("a project is written, checked, and given a lexicon and vectors", async () => {
  const related = toyProject["train.gl"].replaceAll("can", "cão").replaceAll("hoxe", "hoje");
  const path = scratch({ ...toyProject, "kin.pt": related, "kin.en": toyProject["train.en"] });
  const files = ["train.gl", "train.en", "kin.pt", "kin.en"].map(path);
  const { file: project } = await init({ files, out: path("new.yaml"), source: "gl", related: "pt" });
  expect((await check({ project })).languages).toMatchObject({ low: "gl", related: "pt" });
  expect((await lexicon({ project, out: path("lexicon.tsv"), threads: 1 })).entries).toBeGreaterThan(0);
  expect(readFileSync(path("lexicon.tsv"), "utf8")).toMatch(/^hoje\thoxe\t/m);
  await embed({ text: path("train.gl"), out: path("gl.vec"), dimensions: 16, epochs: 1, threads: 1 });
  expect(readFileSync(path("gl.vec"), "utf8")).toMatch(/^\d+ 16\n/);
});
