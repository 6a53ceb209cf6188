/** What cleaning asks of each character, remembered in tables because it asks hundreds of millions of times. */

/** Scripts in living use. The rest count as one, and Japanese kana count as Han, with which they are mixed. */
export const scriptNames = (
  "Latin Cyrillic Arabic Han Devanagari Greek Hebrew Armenian Georgian Hangul Bengali Gurmukhi Gujarati Oriya Tamil " +
  "Telugu Kannada Malayalam Sinhala Thai Lao Tibetan Myanmar Khmer Ethiopic Cherokee Canadian_Aboriginal Mongolian " +
  "Syriac Thaana Nko Tifinagh Adlam Vai Yi Ol_Chiki Meetei_Mayek Javanese Balinese Chakma Hanifi_Rohingya Other"
).split(" ");

const scriptPatterns = scriptNames.map((name) => {
  if (name === "Han") return /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u;
  return name === "Other" ? /[^\p{sc=Common}\p{sc=Inherited}]/u : new RegExp(`\\p{sc=${name}}`, "u");
});

const separator = 1;
export const sentenceEnd = 2;
export const digit = 3;
/** A letter or a combining mark of no script in particular. A letter of script `n` has the kind `letter + 1 + n`. */
const letter = 4;

const kinds = new Uint8Array(0x110000);
const folded = new Uint32Array(0x110000);

function learn(code: number): number {
  const character = String.fromCodePoint(code);
  // All four forms of I fold together, so that matching need not know whether the language is Turkic.
  folded[code] = character === "ı" ? 0x69 : character.toUpperCase().toLowerCase().codePointAt(0)!;
  // ʼ is a letter to Unicode, but people type it, ' and ’ for one another.
  if (/[\p{L}\p{M}\p{Co}]/u.test(character) && !["ʻ", "ʼ", "\ufe0f"].includes(character)) {
    return (kinds[code] = letter + 1 + scriptPatterns.findIndex((pattern) => pattern.test(character)));
  }
  if (/\p{N}/u.test(character)) return (kinds[code] = digit);
  return (kinds[code] = /\p{Sentence_Terminal}/u.test(character) ? sentenceEnd : separator);
}

export const kindOf = (code: number): number => kinds[code] || learn(code);

/** The character without its case. `kindOf` must have seen it. */
export const fold = (code: number): number => folded[code];

/** A letter's place in `scriptNames`. Below 0 for anything else, such as the second half of a surrogate pair. */
export const scriptOf = (code: number): number => kindOf(code) - letter - 1;

/** The first letter or digit, without its case. */
export function firstLetter(text: string): number | undefined {
  for (let index = 0; index < text.length; index++) {
    const code = text.codePointAt(index)!;
    if (kindOf(code) >= digit) return fold(code);
  }
  return undefined;
}

export const hasLetter = (text: string): boolean => /[\p{L}\p{M}\p{Co}]/u.test(text);

// eslint-disable-next-line no-control-regex
const controls = /[\x00-\x1f\x7f-\x9f\u2028\u2029]/;
// Nothing below U+0300 changes in NFC.
const untidy = /[^\x20-\x7e\xa1-\u02ff]| {2}/;
const spaces = new RegExp(`(?:${controls.source}|[ \xa0]){2,}|${controls.source}|\xa0`, "g");

export const hasControls = (text: string): boolean => controls.test(text);

/** One line in NFC, with single spaces and no control characters. Joiners are spelling, and stay. */
export function tidy(text: string): string {
  if (!untidy.test(text)) return text.trim();
  return text.replaceAll("\ufeff", "").replace(spaces, " ").trim().normalize("NFC");
}
