/** What a system is trained on, as data: the rows of Xia et al. (2019), the default, and the user's own. */
import { z } from "zod";

/** `low` has little data, `related` is its better-off kin, and `pivot` is the language that both are paired with. */
export type Role = "low" | "related" | "pivot";

export const generationMethods = ["greedy", "beam", "top-10", "sampling", "noisy-beam"] as const;
export type GenerationMethod = (typeof generationMethods)[number];

/** A model trained on the project's own pairs. */
export interface ModelConverter<Language = Role> {
  /** The language to translate into. */
  translate: Language;
  /** Default: neural. */
  engine?: "neural" | "phrase";
  /** Default: greedy. */
  method?: GenerationMethod;
  /** Each round after the first retrains the model with text back-translated by its opposite. Default: 1. */
  rounds?: number;
}

/** Turns sentences into sentences. `substitute` rewrites the related language word by word. */
export type Converter<Language = Role> = "substitute" | ModelConverter<Language>;

/** A text sent through a chain of converters, which makes synthetic pairs. */
export interface Augmentation<Language = Role> {
  /** The related language's parallel corpus, or one language's monolingual text. */
  text: "related-pairs" | Language;
  chain: Converter<Language>[];
  /** Marks these pairs as synthetic, with a reserved token before the source. */
  tag?: boolean;
  /** How often these pairs are seen, against 1 for others. */
  weight?: number;
}

export interface Recipe<Language = Role> {
  description: string;
  /** Synthetic data, beside the real pairs of the low-resource and the related language. */
  add: Augmentation<Language>[];
  lexicon: "default" | "paper" | "one-way";
  /** Continues from row 1's model, instead of training from the first step. */
  fineTune: boolean;
  /** How often the real pairs are seen; 0 leaves the related language's out. Default: 1 each. */
  weights?: { low?: number; related?: number };
}

/** Eight tags are reserved, and two of them mark targets that are not real low-resource text. */
const maximumAugmentations = 6;

const converterSchema = z.union([
  z.literal("substitute"),
  z
    .strictObject({
      translate: z.string(),
      engine: z.enum(["neural", "phrase"]).optional(),
      method: z.enum(generationMethods).optional(),
      rounds: z.int().min(1).max(5).optional(),
    })
    .refine(({ engine, method }) => engine !== "phrase" || (method !== "top-10" && method !== "sampling"), {
      message: "The phrase engine cannot sample",
    }),
]);

const augmentationSchema = z.strictObject({
  text: z.string(),
  chain: z.array(converterSchema).min(1),
  tag: z.boolean().optional(),
  weight: z.number().positive().optional(),
});

/** The `recipes` key of a project file. Languages are the project's own codes. */
export const recipesSchema = z.record(
  z.string().regex(/^[a-z][a-z0-9-]{0,39}$/, "Name a recipe with small letters, digits and hyphens, a letter first"),
  z.strictObject({
    description: z.string().default("The project's own recipe"),
    add: z.array(augmentationSchema).max(maximumAugmentations).default([]),
    lexicon: z.enum(["default", "paper", "one-way"]).default("default"),
    fineTune: z.boolean().default(true),
    weights: z
      .strictObject({ low: z.number().positive(), related: z.number().min(0) })
      .partial()
      .optional(),
  }),
);

/** The rows that need unsupervised translation, which Kindred does not have. */
export const unsupervisedRows = ["2", "6", "8", "9", "11", "13"];

/**
 * The paper translates out of the low-resource language. Into it, back-translation starts from the other side,
 * so that the target of every synthetic pair still comes from real text.
 */
export function builtInRecipes(target: "low" | "pivot"): Map<string, Recipe> {
  const backTranslated = (language: Role, ...after: Converter[]): Augmentation =>
    target === "pivot"
      ? { text: "pivot", chain: [{ translate: language }, ...after] }
      : { text: language, chain: [{ translate: "pivot" }, ...after] };
  const substituted: Augmentation = { text: "related-pairs", chain: ["substitute"] };
  const supervised: Augmentation = { text: "related-pairs", chain: [{ translate: "low" }] };
  const pivoted = backTranslated("related", "substitute");
  const row = (description: string, ...add: Augmentation[]): Recipe => ({
    description,
    add,
    lexicon: "paper",
    fineTune: true,
  });

  return new Map([
    ["1", { ...row("Real pairs only"), fineTune: false }],
    ["control", row("Row 1 trained longer, with no new data")],
    ["3", row("Back-translation with the low-resource language", backTranslated("low"))],
    ["4", row("Back-translation with the related language", backTranslated("related"))],
    ["5", row("Related pairs converted by a supervised model", supervised)],
    ["7", row("Related pairs converted by word substitution", substituted)],
    ["10", row("Back-translation with the related language, then substitution", pivoted)],
    ["12", row("Rows 7 and 10 together", substituted, pivoted)],
    [
      "default",
      {
        description: "Real and converted pairs from the first update",
        add: target === "pivot" ? [substituted] : [substituted, backTranslated("low")],
        lexicon: "default",
        fineTune: false,
      },
    ],
  ]);
}
