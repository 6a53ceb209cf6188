/** A neural model in memory, and its files in a model folder. */
import { sameShape } from "../graph/shapes.js";
import { elementCount } from "../graph/tensor.js";
import { Random } from "../system/random.js";
import { Subwords } from "../text/subwords.js";
import { damagedModel, type ModelConfig, type ModelDescription, readModelFile, writeModelFolder } from "./folder.js";
import { describeModel } from "./forced.js";
import { decodeSafetensors, encodeSafetensors, type Weights } from "./safetensors.js";
import type { TransformerSize } from "./transformer.js";

export interface NeuralModel {
  size: TransformerSize;
  subwords: Subwords;
  /** Each parameter, and for each product a `.range`: the least and greatest input that it saw in calibration. */
  weights: Weights;
}

const weightsName = "model.safetensors";
const subwordsName = "tokenizer.json";

const sizeLimits: TransformerSize = {
  width: 2048,
  heads: 64,
  ffn: 8192,
  encoderLayers: 24,
  decoderLayers: 24,
  vocabulary: 65_536,
};

/** What is wrong with `size`, if anything. */
export function sizeProblem(size: TransformerSize): string | undefined {
  for (const [name, limit] of Object.entries(sizeLimits) as [keyof TransformerSize, number][]) {
    const value = size[name];
    if (!Number.isInteger(value) || value < 1 || value > limit)
      return `${name} must be a whole number from 1 to ${limit}`;
  }
  if (size.width < 4 || size.width % 2 !== 0 || size.width % size.heads !== 0) {
    return `width (${size.width}) must be even, at least 4, and a multiple of heads (${size.heads})`;
  }
  return undefined;
}

export function initialWeights(size: TransformerSize, seed: number): Weights {
  const weights: Weights = new Map();
  for (const { name, shape, kind } of describeModel(size).parameters) {
    const data = new Float32Array(elementCount(shape)).fill(kind === "ones" ? 1 : 0);
    if (kind === "dense" || kind === "embedding") {
      const random = new Random(seed, "weights", name);
      // Uniform. An embedding's deviation is width^-1/2, so that it is 1 after scaling.
      const bound = kind === "dense" ? shape[0] ** -0.5 : Math.sqrt(3 / shape[1]);
      for (let index = 0; index < data.length; index++) data[index] = (2 * random.next() - 1) * bound;
    }
    weights.set(name, { data, shape });
  }
  return weights;
}

export async function saveNeuralModel(
  folder: string,
  { size, subwords, weights }: NeuralModel,
  languages: Pick<ModelDescription, "sourceLanguage" | "targetLanguage">,
): Promise<void> {
  await writeModelFolder(
    folder,
    { architecture: "transformer", ...languages, settings: size },
    { [weightsName]: Buffer.concat(encodeSafetensors(weights)), [subwordsName]: JSON.stringify(subwords) },
  );
}

export async function loadNeuralModel(folder: string, config: ModelConfig): Promise<NeuralModel> {
  const size = { ...(config.settings as TransformerSize) };
  const problem = sizeProblem(size);
  if (problem) throw damagedModel(folder, problem);
  const [weightsFile, subwordsFile] = await Promise.all(
    [weightsName, subwordsName].map((name) => readModelFile(folder, config, name)),
  );
  try {
    const subwords = Subwords.fromJSON(JSON.parse(subwordsFile.toString()));
    if (subwords.size !== size.vocabulary) throw new Error(`${subwordsName} has the wrong number of pieces`);
    const { weights } = decodeSafetensors(weightsFile);
    const { parameters, products } = describeModel(size);
    for (const { name, shape } of [...parameters, ...products.map((name) => ({ name: `${name}.range`, shape: [2] }))]) {
      if (!sameShape(weights.get(name)?.shape ?? [], shape))
        throw new Error(`${name} is missing or has the wrong shape`);
    }
    return { size, subwords, weights };
  } catch (error) {
    throw damagedModel(folder, (error as Error).message);
  }
}
