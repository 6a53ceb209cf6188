/** How an engine looks for translations. */
export interface SearchOptions {
  /** Hypotheses kept at each step; 1 is greedy search. Default: the engine's own. */
  beam?: number;
  /** Translations wanted for each sentence. Default: 1. */
  alternatives?: number;
  /** Draws one translation at random, from the `topK` likeliest tokens at each step or from all. Neural models only. */
  sampling?: { seed: number; topK?: number };
  signal?: AbortSignal;
}

export interface Hypothesis {
  text: string;
  /** From 0 to 1. For a neural model, the geometric mean of its tokens' probabilities. */
  confidence: number;
  /** The search reached its length limit before the sentence ended. */
  unfinished: boolean;
}

/** Turns single, non-empty sentences into sentences, on the calling thread. `translate/` puts real text through one. */
export interface Engine {
  /** For each sentence, at least one hypothesis, best first. They do not depend on the other sentences. */
  translate(sentences: readonly string[], options?: SearchOptions): Promise<Hypothesis[][]>;
  /** Whether the model met this character in training. */
  knows(character: string): boolean;
  close(): Promise<void>;
}
