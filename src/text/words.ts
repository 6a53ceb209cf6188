/** Splits text in any script into words and punctuation. No token holds white space, and nothing is lost. */

const unspacedScripts = ["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar"];
const unspaced = String.raw`[${unspacedScripts.map((script) => String.raw`\p{sc=${script}}`).join("")}\u30fc]`;
// Marks and the zero-width joiners are part of the spelling in Indic and Arabic scripts.
const letters = String.raw`[\p{L}\p{M}\p{N}\u00ad\u200c\u200d]+`;
const joiner = String.raw`(?:[\-'’·._@]|(?<=\d)[,:](?=\d))`;
const address = String.raw`(?:https?://|www\.)[^\s<>"]*[^\s<>"'.,;:!?)\]»”’]`;
const placeholder = String.raw`\{\{?\w{1,40}\}\}?|%(?:\(\w{1,40}\)|\d\$)?[sd]\b|</?\w{1,40}/?>`;
const symbol = String.raw`\.{2,}|-{2,}|\S[\p{M}\p{Emoji_Modifier}]*`;

const tokenPattern = new RegExp(`${address}|${placeholder}|${letters}(?:${joiner}${letters}){0,20}|${symbol}`, "gu");
const hasUnspaced = new RegExp(unspaced, "u");
// The segmenter's time is quadratic in the length of its input, so it gets short runs.
const scriptRuns = new RegExp(`${unspaced}(?:${unspaced}|\\p{M}){0,200}|(?:(?!${unspaced}).)+`, "gu");
const wordPattern = /^\p{L}[\p{L}\p{M}\u00ad\u200c-\u200d'’·-]*$/u;

let segmenter: Intl.Segmenter | undefined;

function splitUnspaced(token: string): string[] {
  if (!hasUnspaced.test(token) || token.includes("/")) return [token];
  return token.match(scriptRuns)!.flatMap((run) => {
    if (!hasUnspaced.test(run)) return [run];
    segmenter ??= new Intl.Segmenter("en", { granularity: "word" });
    return Array.from(segmenter.segment(run), ({ segment }) => segment);
  });
}

/**
 * The words, numbers and punctuation marks of `text`. Inner hyphens and apostrophes stay in their word; web addresses
 * and placeholders stay whole; scripts without spaces are split by Unicode's dictionaries.
 *
 * @example splitWords("Didn't co-pay 1,200?") // ["Didn't", "co-pay", "1,200", "?"]
 */
export function splitWords(text: string): string[] {
  const tokens = text.match(tokenPattern) ?? [];
  return /[\u0e00-\u109f\u1780-\u17ff\u2e80-\uffff]/.test(text) ? tokens.flatMap(splitUnspaced) : tokens;
}

export interface SpacedWords {
  tokens: string[];
  /** The white space before each token, then that at the end: one more than there are tokens. */
  spaces: string[];
}

/** `splitWords`, with what `joinWords` needs to give `text` back. */
export function splitWithSpaces(text: string): SpacedWords {
  const tokens = splitWords(text);
  const spaces: string[] = [];
  let end = 0;
  for (const token of tokens) {
    const start = text.indexOf(token, end);
    spaces.push(text.slice(end, start));
    end = start + token.length;
  }
  spaces.push(text.slice(end));
  return { tokens, spaces };
}

export function joinWords({ tokens, spaces }: SpacedWords): string {
  let text = spaces[0];
  for (let index = 0; index < tokens.length; index++) text += tokens[index] + spaces[index + 1];
  return text;
}

/** Whether a token is spelt in letters, and so is no number, address, placeholder or punctuation mark. */
export const isWord = (token: string): boolean => wordPattern.test(token);

/** Whether the token is in a script that puts no spaces between words. */
export const isUnspaced = (token: string): boolean => hasUnspaced.test(token);
