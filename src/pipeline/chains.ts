/** Turns augmentations into steps: a text, each converter of its chain, and the models that those need. */
import type { Augmentation, Converter, ModelConverter, Role } from "../augment/recipes.js";
import { languageName } from "../report/format.js";
import { seedOf } from "../system/context.js";
import { backTranslatedLines, lexiconLines, relatedPairCount } from "./budget.js";
import type { Output } from "./graph/step.js";
import { type Draft, prepared } from "./draft.js";
import type { LexiconMethod } from "./lexicon.js";
import type { PreparedPairs } from "./prepared.js";
import { Unbuildable } from "./rows.js";
import type { TrainSettings } from "./steps/learn.js";
import { lexiconName, modelName, partnerName, sideNames, textName } from "./steps/names.js";

/** Line-aligned text in the pivot language and in one of the two that are near each other. */
export interface Bitext {
  near: Output;
  pivot: Output;
  nearLanguage: Role;
  /** The near side came out of a converter. */
  converted: boolean;
  provenance: string[];
  /** Its size or, for synthetic pairs, the most that it can be. */
  lines: number;
  synthetic?: {
    /** The step that joins the sides, and those that may have left lines blank. */
    collected: string;
    generated: string[];
    /** The related side of the related–low test set, converted as this corpus was. */
    pivotTest?: Output;
  };
}

interface Text {
  file: Output;
  language: Role;
  lines: number;
}

type Pairs<Roles extends Role> = Record<Roles, Output> & { count: number };

function filesOf<Roles extends Role>(pairs?: PreparedPairs<Roles>): Pairs<Roles> | undefined {
  if (!pairs) return undefined;
  const { count, ...names } = pairs;
  const files = Object.entries<string>(names).map(([role, name]) => [role, prepared(name)]);
  return { ...Object.fromEntries(files), count } as Pairs<Roles>;
}

export class Chains {
  constructor(private readonly draft: Draft) {}

  private nameOf(role: Role): string {
    const code = this.draft.data.languages[role];
    return code === undefined ? "the related language" : languageName(code);
  }

  private lacking(what: string, key: string): Unbuildable {
    return new Unbuildable(`It needs ${what}, and the project has none.`, {
      file: this.draft.project.file,
      remedy: `Add some under \`${key}:\`${this.draft.data.languages.related ? "" : ", and name `related:`"}.`,
    });
  }

  /** If the related language has more pairs than there is time to learn from, those nearest the user's own. */
  private relatedPairs(): Pairs<"related" | "pivot"> | undefined {
    const { lowPivot, relatedPivot: all } = this.draft.data.parallel;
    const count = relatedPairCount(this.draft.budget);
    if (!all || all.count <= count) return filesOf(all);
    const step = this.draft.add("select", `Choosing as many ${this.nameOf("related")} pairs as there is time for`, {
      text: prepared(all.pivot),
      partner: prepared(all.related),
      near: prepared(lowPivot.pivot),
      total: all.count,
      count,
    });
    return { pivot: { step, name: textName }, related: { step, name: partnerName }, count };
  }

  private pairs(from: Role, to: Role): { source: Output; target: Output; lines: number } {
    const { lowPivot, relatedLow } = this.draft.data.parallel;
    const lacks = (role: Role) => from !== role && to !== role;
    const found: Partial<Pairs<Role>> | undefined = lacks("low")
      ? this.relatedPairs()
      : filesOf(lacks("related") ? lowPivot : relatedLow);
    if (!found?.count) throw this.lacking(`pairs of ${this.nameOf(from)} and ${this.nameOf(to)}`, "train");
    return { source: found[from]!, target: found[to]!, lines: found.count };
  }

  real(nearLanguage: "low" | "related"): Bitext {
    const { source: near, target: pivot, lines } = this.pairs(nearLanguage, "pivot");
    const provenance = [`Real ${this.nameOf(nearLanguage)}–${this.nameOf("pivot")} pairs`];
    return { near, pivot, nearLanguage, converted: false, provenance, lines };
  }

  /** At most `count` lines of monolingual text: those nearest the real pairs, or else an even sample. */
  monolingual(language: Role, count: number, nearest = false): Text {
    const text = this.draft.data.monolingual[language];
    if (!text?.count) throw this.lacking(`text in ${this.nameOf(language)}`, "monolingual");
    if (text.count <= count) return { file: prepared(text.file), language, lines: text.count };
    const own = this.real("low");
    const near = nearest ? (language === "pivot" ? own.pivot : own.near) : undefined;
    const title = `${nearest ? "Choosing" : "Sampling"} ${this.nameOf(language)} text`;
    const step = this.draft.add("select", title, { text: prepared(text.file), total: text.count, count, near });
    return { file: { step, name: textName }, language, lines: count };
  }

  private lexicon(method: LexiconMethod): Output {
    const { budget, context, data, inputs } = this.draft;
    const { related, low, pivot } = data.languages;
    if (!related) throw this.lacking("text in a related language", "monolingual");
    const text = (language: Role) =>
      data.monolingual[language]?.fromParallel === false
        ? this.monolingual(language, lexiconLines(budget)).file
        : undefined;
    const step = this.draft.add("lexicon", `Inducing the ${method} dictionary`, {
      method,
      languages: { related, low, pivot },
      turkic: data.turkic,
      monolingual: { related: text("related"), low: text("low") },
      parallel: {
        lowPivot: filesOf(data.parallel.lowPivot),
        relatedPivot: this.relatedPairs(),
        relatedLow: method === "default" ? filesOf(data.parallel.relatedLow) : undefined,
      },
      vectors: { related: inputs.vectors?.[related], low: inputs.vectors?.[low] },
      given: inputs.lexicon,
      seed: seedOf(context),
    });
    return { step, name: lexiconName };
  }

  private converterModel(from: Role, converter: ModelConverter, method: LexiconMethod): Output {
    const { translate: to, engine = "neural", rounds = 1 } = converter;
    const { source, target } = this.pairs(from, to);
    const corpora: TrainSettings["corpora"] = [{ source, target }];
    if (from === "low" && to === "pivot" && this.draft.data.parallel.relatedPivot) {
      // This direction is the one that the related language helps, so its model borrows too.
      const { near, pivot } = this.augment({ text: "related-pairs", chain: ["substitute"] }, method);
      corpora.push({ source: near, target: pivot });
    }
    if (rounds > 1) {
      const text = this.monolingual(to, backTranslatedLines(this.draft.budget), true);
      const back = this.convert(text, { ...converter, translate: from, rounds: rounds - 1 }, method);
      const { near, pivot } = this.collect(back.file, text.file);
      corpora.push({ source: near, target: pivot });
    }
    const round = rounds > 1 ? `, round ${rounds}` : "";
    const title = `Training a ${engine} model from ${this.nameOf(from)} to ${this.nameOf(to)}${round}`;
    const settings = { corpora, ...this.draft.direction(from, to), seed: seedOf(this.draft.context) };
    if (engine === "neural") return this.draft.train(title, "converter", settings);
    const monolingual = [this.monolingual(to, backTranslatedLines(this.draft.budget)).file];
    return { step: this.draft.add("phrases", title, { ...settings, monolingual }), name: modelName };
  }

  /** With `isTest`, every line is converted, however long that takes and however it comes out. */
  private convert(text: Text, converter: Converter, method: LexiconMethod, isTest = false): Text {
    const { file, language, lines } = text;
    const what = `${this.nameOf(language)}${isTest ? " test" : ""} text`;
    if (converter === "substitute") {
      const settings = { text: file, lines, lexicon: this.lexicon(method) };
      const step = this.draft.add("substitute", `Substituting words in ${what}`, settings);
      return { file: { step, name: textName }, language: "low", lines };
    }
    const title = `Translating ${what} into ${this.nameOf(converter.translate)}`;
    const settings = { text: file, lines, model: this.converterModel(language, converter, method) };
    const generation = { method: converter.method ?? "greedy", seed: seedOf(this.draft.context) };
    const step = isTest
      ? this.draft.add("translate", title, settings)
      : this.draft.add(
          "translate",
          title,
          { ...settings, generation, minutes: this.draft.budget.minutes },
          "conversion",
        );
    return { file: { step, name: textName }, language: converter.translate, lines };
  }

  private collect(near: Output, pivot: Output): { near: Output; pivot: Output } {
    const heldOut = prepared(this.draft.data.heldOut);
    const step = this.draft.add("collect", "Collecting synthetic pairs", { near, pivot, heldOut });
    return { near: { step, name: sideNames.near }, pivot: { step, name: sideNames.pivot } };
  }

  private describe(converter: Converter, method: LexiconMethod): string {
    if (converter === "substitute") return `word substitution (${method} dictionary)`;
    const { translate, engine = "neural", method: search = "greedy", rounds = 1 } = converter;
    return `translation into ${this.nameOf(translate)} (${engine}, ${search}${rounds > 1 ? `, ${rounds} rounds` : ""})`;
  }

  /** Each converter fills or replaces one side of the pair: substitution the near side, a model that of its language. */
  augment({ text: start, chain }: Augmentation, method: LexiconMethod): Bitext {
    const { data, budget, project } = this.draft;
    const broken = (problem: string, remedy: string) => new Unbuildable(problem, { file: project.file, remedy });
    const sides: { near?: Text; pivot?: Text } = {};
    const put = (text: Text) => (sides[text.language === "pivot" ? "pivot" : "near"] = text);
    let latest: Text;
    let provenance: string[];
    if (start === "related-pairs") {
      const { near, pivot, lines, ...real } = this.real("related");
      put({ file: pivot, language: "pivot", lines });
      latest = put({ file: near, language: "related", lines });
      provenance = real.provenance;
    } else {
      latest = put(this.monolingual(start, backTranslatedLines(budget), true));
      provenance = [`Monolingual ${this.nameOf(start)}`];
    }

    // The dictionary comes first: a fault in the user's own list shows early, and timed steps divide what it leaves.
    if (chain.includes("substitute")) this.lexicon(method);
    const original = sides.near;
    const generated: string[] = [];
    let pivotTest: Output | undefined;
    for (const converter of chain) {
      const text = converter === "substitute" ? sides.near : latest;
      if (!text || (converter === "substitute" && text.language !== "related")) {
        throw broken("Its chain substitutes where there is no related-language text.", "Translate into it first.");
      }
      if (converter !== "substitute" && converter.translate === text.language) {
        throw broken(`Its chain translates ${this.nameOf(text.language)} into itself.`, "Remove that converter.");
      }
      latest = put(this.convert(text, converter, method));
      provenance = [...provenance, this.describe(converter, method)];
      if (converter !== "substitute") generated.push(latest.file.step);
      if (text.language === "related" && latest.language === "low" && data.relatedLowTest) {
        const test = { ...text, file: prepared(data.relatedLowTest.related), lines: data.relatedLowTest.count };
        pivotTest = this.convert(test, converter, method, true).file;
      }
    }
    if (!sides.near || !sides.pivot) {
      throw broken("Its chain makes only one side of a pair.", "End it with a translation into the missing language.");
    }
    const files = this.collect(sides.near.file, sides.pivot.file);
    return {
      ...files,
      nearLanguage: sides.near.language,
      converted: sides.near !== original,
      provenance,
      lines: latest.lines,
      synthetic: { collected: files.near.step, generated, pivotTest },
    };
  }
}
