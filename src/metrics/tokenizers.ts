import { splitAtSpaces, trimEnd } from "./spaces.js";
import { mosesTokens } from "./moses.js";

/** The splitting rules of NIST's mteval-v13a: ASCII punctuation stands alone, except within numbers and words. */
function splitAsciiPunctuation(text: string): string[] {
  return splitAtSpaces(
    text
      .replace(/[!-&(-+/:-@[-`{-~]/g, " $& ")
      .replace(/([^0-9])([.,])/g, "$1 $2 ")
      .replace(/([.,])([^0-9])/g, " $1 $2")
      .replace(/([0-9])-/g, "$1 - "),
  );
}

function mtevalTokens(line: string): string[] {
  let text = trimEnd(line).replaceAll("<skipped>", "").replaceAll("-\n", "");
  if (text.includes("&")) {
    text = text.replaceAll("&quot;", '"').replaceAll("&amp;", "&").replaceAll("&lt;", "<").replaceAll("&gt;", ">");
  }
  return splitAsciiPunctuation(` ${text} `);
}

/** The rules of mteval-v14, which know the punctuation and symbols of every script. */
function internationalTokens(line: string): string[] {
  return splitAtSpaces(
    trimEnd(line)
      .replace(/(\P{N})(\p{P})/gu, "$1 $2 ")
      .replace(/(\p{P})(\P{N})/gu, " $1 $2")
      .replace(/\p{S}/gu, " $& "),
  );
}

// What sacreBLEU treats as Chinese: U+2001 to U+2A6D is in, and the ideographs beyond U+FFFF are not.
const chinese =
  /[\u2001-\u2a6d\u2e80-\u2fdf\u2ff0-\u303f\u3100-\u312f\u31a0-\u31ef\u3200-\u4db5\u4e00-\u9fbb\uf900-\ufa2d\ufa30-\ufa6a\ufa70-\ufad9\ufe10-\ufe1f\ufe30-\ufe4f\uff00-\uffef]/g;

/** BLEU's ways to cut a line into tokens, under sacreBLEU's names. `moses` is the one it lacks. */
export const tokenizers = {
  "13a": mtevalTokens,
  intl: internationalTokens,
  zh: (line: string) => splitAsciiPunctuation(splitAtSpaces(line).join(" ").replace(chinese, " $& ")),
  char: (line: string) => [...splitAtSpaces(line).join("")],
  none: splitAtSpaces,
  moses: mosesTokens,
};

export type TokenizerName = keyof typeof tokenizers;
