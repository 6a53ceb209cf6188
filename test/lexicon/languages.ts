/** Three invented languages whose true dictionary is known: a related one, its cousin, and a pivot. */
import { Random } from "../../src/system/random.js";
import { scratch } from "../harness.js";

const random = new Random(1, "languages");
const pick = (items: string | string[]) => items[random.below(items.length)];
const syllables = (count: number, consonants = "bcdfgjlmnprstv") =>
  Array.from({ length: count }, () => pick(consonants) + pick("aeiou")).join("");

/** The cousin's regular sound changes. */
export const shift = (word: string) => word.replace(/ção$/, "ción").replaceAll("j", "x").replace(/m$/, "n");

export const cyrillic = (text: string) =>
  text.replace(/[a-zó]/g, (letter) => "абцдефгһижклмнопқрстувшхызё"["abcdefghijklmnopqrstuvwxyzó".indexOf(letter)]);

export interface Word {
  related: string;
  low: string;
  pivot: string;
  /** The same meaning in a language that owes nothing to the related one. */
  stranger: string;
  cognate: boolean;
}

function invent(related: string, low = shift(related)): Word {
  return { related, low, pivot: syllables(3, "hkwyz"), stranger: syllables(3), cognate: low === shift(related) };
}

/** Commonest first. One word in ten is no cognate. */
export const words = Array.from({ length: 400 }, (_, rank) => {
  const related = syllables(3) + pick(["", "m", "ção", "s"]);
  return rank % 10 === 5 ? invent(related, syllables(3)) : invent(related);
});
const [of, the, twoWords] = [invent("de"), invent("um", "un"), invent("porisso", "por iso")];

function sentence(): Word[] {
  let rank = 0;
  return Array.from({ length: 4 + random.below(4) }).flatMap(() => {
    // Favourite successors, and small words before some, give each word a context of its own.
    rank = random.below(2)
      ? (7 * rank + 1 + random.below(3)) % 400
      : Math.floor(400 * (random.below(1000) / 1000) ** 2);
    const small = [[of], [the], [of, the], [twoWords]][random.below(4)];
    return rank % 3 === 0 ? [...small, words[rank]] : [words[rank]];
  });
}

function write(sentences: Word[][], language: keyof Word): string {
  const text = sentences.map((items) => `${items.map((word) => word[language]).join(" ")}.\n`).join("");
  return language === "low" ? text.replace(/\bde un\b/g, "dun") : text;
}

const [few, many, direct, relatedText, lowText] = [500, 800, 300, 1200, 1200].map((length) =>
  Array.from({ length }, sentence),
);

/** The corpora as files. `language` and `script` say what the low-resource side is like. */
export function corpora(language: "low" | "stranger" = "low", script = (text: string) => text, more = {}) {
  const path = scratch({
    "few.low": script(write(few, language)),
    "few.pivot": write(few, "pivot"),
    "many.related": write(many, "related"),
    "many.pivot": write(many, "pivot"),
    "direct.related": write(direct, "related"),
    "direct.low": script(write(direct, language)),
    "text.related": write(relatedText, "related"),
    "text.low": script(write(lowText, language)),
    ...more,
  });
  return {
    path,
    threads: 1,
    languages: { related: "qaa", low: "qab", pivot: "qac" },
    monolingual: { related: path("text.related"), low: path("text.low") },
    parallel: {
      lowPivot: { low: path("few.low"), pivot: path("few.pivot") },
      relatedPivot: { related: path("many.related"), pivot: path("many.pivot") },
    },
  };
}
