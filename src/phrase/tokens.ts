/** Tokens that remember where no space stood, so that a model learns a language's spacing along with its words. */
import { splitWithSpaces } from "../text/words.js";

/** At either end of a token, forbids a space on that side. No word holds white space, so it cannot be mistaken. */
const glue = "\t";

/** The token as it is written. */
export const bare = (token: string): string => token.trim();

/** `text` with the spacing of the tokens from `first` to `last`. */
export function gluedLike(text: string, first: string, last = first): string {
  return (first.startsWith(glue) ? glue : "") + text + (last.endsWith(glue) ? glue : "");
}

export const isPunctuation = (token: string): boolean => !/[\p{L}\p{N}]/u.test(token);

export const endsSentence = (token: string): boolean => /^\t?\p{Sentence_Terminal}\t?$/u.test(token);

/** Punctuation carries the glue where it can, so that a word is the same token wherever it stands. */
export function tokenize(text: string): string[] {
  const { tokens, spaces } = splitWithSpaces(text);
  for (let index = 1; index < tokens.length; index++) {
    if (spaces[index] !== "") continue;
    const opens = index === 1 || spaces[index - 1] !== "" || !isPunctuation(tokens[index]);
    if (opens && isPunctuation(tokens[index - 1])) tokens[index - 1] += glue;
    else tokens[index] = glue + tokens[index];
  }
  return tokens;
}

export function detokenize(tokens: readonly string[]): string {
  return tokens.join(" ").replace(/\t \t|\t | \t|\t/g, "");
}

/** For each token, whether it is the first word of a sentence. */
export function sentenceOpeners(tokens: readonly string[]): boolean[] {
  let expected = true;
  return tokens.map((token) => {
    const punctuation = isPunctuation(token);
    const opens = expected && !punctuation;
    expected = punctuation && (expected || endsSentence(token));
    return opens;
  });
}

/** Without case or accents, for comparing spellings. */
export const fold = (text: string): string =>
  text
    .normalize("NFD")
    .replace(/[\t\u0300-\u036f]/g, "")
    .toLowerCase();
