/** Writes a trained model in another runtime's format. */
import type { Precision } from "../graph/linear.js";
import { readModelConfig } from "../model/folder.js";
import { loadNeuralModel } from "../model/neural.js";
import { ctranslate2Files } from "./ctranslate2.js";
import { writeExportFolder } from "./folder.js";

export interface ExportOptions {
  model: string;
  format: "ctranslate2";
  out: string;
  precision?: Precision;
}

export async function exportModel({ model, out, precision = "int8" }: ExportOptions): Promise<void> {
  await writeExportFolder(out, ctranslate2Files(await loadNeuralModel(model, await readModelConfig(model)), precision));
}
