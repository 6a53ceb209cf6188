/** The neural `Engine`: subwords in, search, subwords out. */
import { eightBitProductsAreExact, type Precision } from "../graph/linear.js";
import type { Graph } from "../graph/tensor.js";
import type { Engine, Hypothesis } from "../model/engine.js";
import type { ModelConfig } from "../model/folder.js";
import { constantParameters, FrozenLayers, Layers } from "../model/layers.js";
import { loadNeuralModel, type NeuralModel } from "../model/neural.js";
import { longestSentence } from "../model/transformer.js";
import type { Device } from "../system/devices.js";
import { endId, type Subwords } from "../text/subwords.js";
import { searchAll } from "./batches.js";
import { Decoder } from "./decoder.js";
import { compileNetwork, type Network, releaseNetwork } from "./network.js";
import type { Found } from "./search.js";

/** A sentence's tokens, in parts if it is longer than any in training. Each part ends with the end token. */
function sourceParts(subwords: Subwords, sentence: string): number[][] {
  const tokens = subwords.encode(sentence);
  if (tokens.length < longestSentence) return [[...tokens, endId]];
  // Far shorter than the limit, because the model has seen few sentences near it.
  const [shortest, longest] = [longestSentence / 5, longestSentence / 2];
  const parts: number[][] = [[]];
  for (const token of tokens) {
    const { length } = parts[parts.length - 1];
    if (length >= longest || (length >= shortest && subwords.startsWord(token))) parts.push([]);
    parts[parts.length - 1].push(token);
  }
  return parts.map((part) => [...part, endId]);
}

/** Joins the parts' translations of each rank. */
function hypothesesOf(subwords: Subwords, parts: Found[][]): Hypothesis[] {
  return Array.from({ length: Math.min(...parts.map(({ length }) => length)) }, (_, rank) => {
    const chosen = parts.map((found) => found[rank]);
    return {
      text: subwords.decode(chosen.flatMap(({ tokens }) => tokens)),
      confidence: Math.exp(Math.min(...chosen.map(({ score }) => score))),
      unfinished: chosen.some(({ unfinished }) => unfinished),
    };
  });
}

/** An engine over a compiled network, which closing it releases. */
export function neuralEngine(network: Network, { subwords, weights }: NeuralModel): Engine {
  const decoder = new Decoder(network, weights);
  return {
    async translate(sentences, options) {
      const parts = sentences.map((sentence) => sourceParts(subwords, sentence));
      const found = await searchAll(decoder, parts.flat(), options);
      let end = 0;
      return parts.map(({ length }) => hypothesesOf(subwords, found.slice(end, (end += length))));
    },
    knows: (character) => subwords.knows(character),
    close: () => releaseNetwork(network),
  };
}

export async function loadNeuralEngine(
  folder: string,
  config: ModelConfig,
  { threads = 1, precision = "int8", device }: { threads?: number; precision?: Precision; device?: Device } = {},
): Promise<Engine> {
  const [model, exact] = await Promise.all([loadNeuralModel(folder, config), eightBitProductsAreExact()]);
  const layersOf = (graph: Graph) =>
    precision === "int8"
      ? new FrozenLayers(graph, model.weights, exact ? 127 : 63)
      : new Layers({ parameter: constantParameters(graph, model.weights) });
  return neuralEngine(await compileNetwork(model.size, layersOf, threads, device), model);
}
