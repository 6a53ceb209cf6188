import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { commandPath, kindred, scratch } from "../harness.js";
import { corpora, words } from "./languages.js";

const project = `
source: qab
target: qac
train:
  - { qab: few.low, qac: few.pivot }
`;
const related = `  - { qaa: many.related, qac: many.pivot }
related: qaa
relatedTo: qab
monolingual: { qaa: text.related, qab: text.low }
`;
const { path } = corpora("low", undefined, {
  "alone.yaml": project,
  "kindred.yaml": project + related,
  "again.yaml": `${project}${related}lexicon: lexicon.tsv\n`,
  "gold.tsv": words.map((word) => `${word.related}\t${word.low}\n`).join(""),
});
const learn = (file: string, out: string, ...flags: string[]) =>
  kindred(["lexicon", path(file), "--out", path(out), "--threads", "1", ...flags]);

test("a lexicon is learnt, judged, corrected by a speaker and fed back", () => {
  const { stdout, stderr } = learn("kindred.yaml", "lexicon.tsv", "--gold", path("gold.tsv"));
  expect(stderr).toMatch(/grew from \d+ seed pairs[^]*[\d,]+ changed \([\d.]+%, \d+ types\)/);
  expect(stdout).toMatch(/^400 gold words: coverage (99|100)\.\d%, precision (9[5-9]|100)\.\d%/);

  const { related, low } = words[0];
  const edited = readFileSync(path("lexicon.tsv"), "utf8").replace(`\n${related}\t${low}\t`, `\n${related}\tmine\t`);
  writeFileSync(path("lexicon.tsv"), edited);
  expect(learn("again.yaml", "lexicon.tsv").status).toBe(2);
  expect(readFileSync(path("lexicon.tsv"), "utf8")).toBe(edited);
  expect(learn("again.yaml", "second.tsv").status).toBe(0);

  const substitute = (...flags: string[]) =>
    kindred(["substitute", path("second.tsv"), ...flags], `${related} de um\n\nrejulabem\n`).stdout;
  expect(substitute()).toBe("mine dun\n\nrexulaben\n");
  expect(substitute("--listed-only")).toBe("mine dun\n\nrejulabem\n");
});

test("the paper's method uses vectors alone", () => {
  expect(learn("kindred.yaml", "paper.tsv", "--method", "paper").stderr).toMatch(/from \d+ seed pairs/);
  const rows = readFileSync(path("paper.tsv"), "utf8").trim().split("\n").slice(1);
  expect(new Set(rows.map((row) => row.split("\t")[3]))).toEqual(new Set(["vectors"]));
});

test("a project without a related language is refused", () => {
  expect(learn("alone.yaml", "none.tsv")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Add `related:`"),
  });
});

const small = scratch({ "lexicon.tsv": "não\tnon\n", "text.pt": "Não!\n" });

test("substitute writes a file, but not over the user's own", () => {
  const run = (out: string) => kindred(["substitute", small("lexicon.tsv"), small("text.pt"), "--out", small(out)]);
  expect([run("text.gl").status, run("text.pt").status]).toEqual([0, 2]);
  expect(["text.gl", "text.pt"].map((name) => readFileSync(small(name), "utf8"))).toEqual(["Non!\n", "Não!\n"]);
});

test("substitute answers each line while its input is still open", async () => {
  const child = spawn(process.execPath, [commandPath, "substitute", small("lexicon.tsv")]);
  for (const line of ["não", "NÃO"]) {
    child.stdin.write(`${line}\n`);
    expect(String(await once(child.stdout, "data"))).toBe(line === "não" ? "non\n" : "NON\n");
  }
  child.stdin.end();
  expect(await once(child, "exit")).toEqual([0, null]);
});
