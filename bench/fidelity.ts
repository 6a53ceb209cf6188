/**
 * Measures what a translation must keep: placeholders and tags in real interface strings, and a glossary's terms.
 * The checks here share no code with the translator's own search for them.
 *
 * Arguments: MODEL [--strings CATALOGUE.json] [--train SOURCE --train TARGET --test SOURCE --test TARGET] [--beam N]
 */
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { collectLines, readLines } from "../dist/corpus/lines.js";
import { type GlossaryEntry, loadTranslator, score, type Translation } from "../dist/index.js";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    strings: { type: "string" },
    train: { type: "string", multiple: true },
    test: { type: "string", multiple: true },
    beam: { type: "string" },
  },
});
const stringCount = 500;
const percent = (part: number, whole: number) => `${part} (${((100 * part) / whole).toFixed(1)}%)`;
const readAll = (files: string[]) => Promise.all(files.map((file) => collectLines(readLines(file))));

async function translate(texts: string[], glossary?: GlossaryEntry[]): Promise<Translation[]> {
  const translator = await loadTranslator(positionals[0], { glossary });
  const beam = flags.beam === undefined ? undefined : Number(flags.beam);
  return translator.translate(texts, { beam }).finally(() => translator.close());
}

const messagesOf = (value: object | string): string[] =>
  typeof value === "string" ? [value] : Object.values(value).flatMap(messagesOf);
const codesOf = (text: string) => String((text.match(/%\(\w+\)s|%[sd]|\{\w+\}|<\/?\w+ ?\/?>/g) ?? []).sort());
const tagsOf = (text: string) => String(text.match(/<\/?\w+>/g));

async function measurePlaceholders(file: string): Promise<void> {
  const messages = new Set(messagesOf(JSON.parse(readFileSync(file, "utf8"))));
  const strings = [...messages].filter((text) => codesOf(text) !== "").slice(0, stringCount);
  const results = (await translate(strings)).map(({ text, flags }, index) => ({
    kept: codesOf(text) === codesOf(strings[index]) && tagsOf(text) === tagsOf(strings[index]),
    flags,
  }));
  const share = (test: (result: (typeof results)[0]) => boolean) =>
    percent(results.filter(test).length, strings.length);
  console.log(`${strings.length} strings with placeholders or tags`);
  console.log(`  keep every one, with tags in order: ${share(({ kept }) => kept)}`);
  console.log(`  had one put back by estimate, and are flagged: ${share(({ flags }) => flags.includes("restored"))}`);
  console.log(`  lose one with no flag: ${share(({ kept, flags }) => !kept && flags.length === 0)}`);
}

const wordsOf = (text: string) => new Set(text.toLowerCase().match(/\p{L}+/gu));

/** Where each word occurs. */
function index(lines: string[]): Map<string, Set<number>> {
  const places = new Map<string, Set<number>>();
  lines.forEach((line, at) =>
    wordsOf(line).forEach((word) => places.set(word, (places.get(word) ?? new Set()).add(at))),
  );
  return places;
}

/** Rare words, in 2 to 20 training pairs, that keep company with one target word (Dice coefficient from 0.8). */
function deriveGlossary([sources, targets]: string[][]): GlossaryEntry[] {
  const targetPlaces = index(targets);
  return [...index(sources)].flatMap(([source, places]) => {
    if (source.length < 5 || places.size < 2 || places.size > 20) return [];
    const partners = [...wordsOf([...places].map((at) => targets[at]).join(" "))].filter((word) => {
      const others = targetPlaces.get(word)!;
      return 2 * [...places].filter((at) => others.has(at)).length >= 0.8 * (places.size + others.size);
    });
    return partners.length === 1 && partners[0] !== source ? { source, target: partners[0] } : [];
  });
}

async function measureGlossary(train: string[], test: string[]): Promise<void> {
  const glossary = deriveGlossary(await readAll(train));
  const [sources, references] = await readAll(test);
  const uses = sources
    .map(wordsOf)
    .flatMap((words, line) =>
      glossary.filter(({ source }) => words.has(source)).map(({ target }) => ({ line, target })),
    );
  const present = (lines: string[]) =>
    percent(uses.filter(({ line, target }) => wordsOf(lines[line]).has(target)).length, uses.length);
  console.log(`${glossary.length} terms, used ${uses.length} times in ${sources.length} lines`);
  console.log(`  in the references: ${present(references)}`);
  for (const [name, terms] of Object.entries({ without: undefined, with: glossary })) {
    const input = (await translate(sources, terms)).map(({ text }) => text);
    const { bleu } = await score({ input, references: [references] });
    console.log(`  ${name} the glossary: ${present(input)}, BLEU ${bleu.score.toFixed(2)}`);
  }
}

if (flags.strings) await measurePlaceholders(flags.strings);
if (flags.train && flags.test) await measureGlossary(flags.train, flags.test);
