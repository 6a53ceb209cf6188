/** What can be set in training. One schema gives the defaults, the checks and the command line's flags. */
import { z } from "zod";
import { UserError } from "../system/errors.js";

const whole = z.int().positive();
const share = z.number().min(0).lt(1);

export const settingsSchema = z.object({
  width: whole.default(256).describe("size of each token's vector"),
  heads: whole.default(4).describe("attention heads"),
  ffn: whole.optional().describe("width of the feed-forward layers (default: 4 × width)"),
  encoderLayers: whole.default(3).describe("layers that read the source"),
  decoderLayers: whole.default(3).describe("layers that write the translation"),
  vocabulary: whole.optional().describe("subwords, shared by both languages (default: sized to the text)"),
  batchTokens: whole.max(65_536).default(1024).describe("tokens in one update, counting each pair's longer side"),
  dropout: share.default(0.1).describe("share of activations dropped"),
  smoothing: share.default(0.1).describe("label smoothing"),
  optimizer: z.enum(["muon", "adamw"]).default("muon").describe("for the dense layers; the rest always use AdamW"),
  rate: z
    .number()
    .positive()
    .optional()
    .describe("peak learning rate (default: 1.2 / width with Muon, 0.5 / width with AdamW)"),
  patience: whole.optional().describe("stop when the dev loss has not fallen for this many twentieths of the budget"),
  precision: z
    .enum(["int8", "fp32"])
    .optional()
    .describe("of the dense layers' products (default: int8 where the processor has exact 8-bit products)"),
  negatives: z
    .int()
    .min(0)
    .default(1024)
    .describe("subwords scored in an update beside those of its batch; 0 scores the whole vocabulary"),
});

export type Settings = z.output<typeof settingsSchema>;
export type ModelSize = Pick<Settings, "width" | "heads" | "ffn" | "encoderLayers" | "decoderLayers" | "vocabulary">;

export const flagOf = (name: string): string => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** The settings among `options`, with defaults filled in. */
export function settingsOf(options: Partial<Settings>): Settings {
  const { data, error } = settingsSchema.safeParse(options);
  if (data) return data;
  const [{ path, message }] = error.issues;
  const name = String(path[0]) as keyof Settings;
  throw new UserError(`${flagOf(name)} cannot be ${options[name]}.`, { remedy: `${message}.` });
}
