/** From a project file to a lexicon file: what `kindred lexicon` does. */
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readLines } from "../corpus/lines.js";
import { readLexicon, writeLexicon } from "../lexicon/file.js";
import { type GoldScore, scoreLexicon } from "../lexicon/gold.js";
import { type SubstitutionCounts, Substituter } from "../lexicon/substitute.js";
import type { Context } from "../system/context.js";
import { checkDestination, writeDestination } from "../system/destination.js";
import { UserError } from "../system/errors.js";
import { buildLexicon, type BuiltLexicon, type LexiconMethod, type LexiconOptions } from "./lexicon.js";
import { prepareData } from "./prepare.js";
import type { PreparedData, PreparedText } from "./prepared.js";
import { loadProject, type Project } from "./project.js";

export interface ProjectLexiconOptions extends Context {
  /** The project file. */
  project: string;
  /** The TSV file to write. */
  out: string;
  method?: LexiconMethod;
  /** A list of right pairs to judge the lexicon by. It is not learnt from. */
  gold?: string;
}

export interface ProjectLexicon extends BuiltLexicon {
  /** What substitution does to the start of the project's related-language text. */
  counts: SubstitutionCounts;
  gold?: GoldScore;
}

const sampledTokens = 200_000;

export function lexiconInputs(project: Project, data: PreparedData): LexiconOptions {
  const { languages, monolingual, parallel, turkic } = data;
  const [low, related] = [languages.low, languages.related!];
  const ownText = (text?: PreparedText) => (text?.fromParallel ? undefined : text?.file);
  return {
    languages: { ...languages, related },
    turkic,
    monolingual: { related: ownText(monolingual.related), low: ownText(monolingual.low) },
    parallel,
    vectors: { related: project.vectors[related], low: project.vectors[low] },
    given: project.lexicon,
  };
}

async function countChanges({ lexicon }: BuiltLexicon, text?: PreparedText): Promise<SubstitutionCounts> {
  const substituter = new Substituter(lexicon);
  for await (const lines of text ? readLines(text.file) : []) {
    for (const line of lines) substituter.line(line);
    if (substituter.counts.tokens >= sampledTokens) break;
  }
  return substituter.counts;
}

/** Cleans a project's text as a run would, learns the lexicon from it and saves that. */
export async function projectLexicon(options: ProjectLexiconOptions): Promise<ProjectLexicon> {
  const { project: file, out, method, gold: goldFile, ...context } = options;
  const project = await loadProject(file);
  if (project.related === undefined) {
    throw new UserError("A lexicon leads from a related language, and this project names none.", {
      file,
      remedy: "Add `related:` with its code, and list some text in it.",
    });
  }
  await checkDestination(out);
  const folder = await mkdtemp(join(tmpdir(), "kindred-lexicon-"));
  try {
    const data = await prepareData(project, folder, context);
    const names = { relatedLanguage: project.related, lowLanguage: data.languages.low };
    const gold = goldFile === undefined ? undefined : await readLexicon(goldFile, names);
    const built = await buildLexicon({ ...context, ...lexiconInputs(project, data), method });
    await writeDestination(out, () => writeLexicon(out, built.lexicon));
    const counts = await countChanges(built, data.monolingual.related);
    return { ...built, counts, gold: gold && scoreLexicon(built.lexicon, gold) };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
