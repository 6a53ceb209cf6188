/**
 * Small models trained on plain text drop or mangle any special marker, but they have all learnt to copy short
 * numbers. So a number stands in for each value, and the output is searched for it.
 */
import type { Casing } from "../text/casing.js";
import { findPhrase, overlap, type Range } from "./glossary.js";
import type { Sentence } from "./segments.js";
import type { Span } from "./spans.js";

/** With its separators, as in 1,250.5, 15 000, 12:30 and 2024-01-05. Digits that follow a letter are spelling. */
const number = /(?<![\p{LC}\p{Nd}])(\p{Nd}+(?:[.,:/-]\p{Nd}+|[ \u00a0\u202f]\p{Nd}{3}(?!\p{Nd})){0,40})/gu;
const digitsOf = (text: string) => text.replace(/\P{Nd}/gu, "");
export const hasDigit = (text: string): boolean => /\p{Nd}/u.test(text);

/** Round numbers are the commonest in any corpus, and so the best copied. */
const favourites = ["20", "30", "50", "40", "15", "60", "25", "80", "12", "70", "90", "18"];

/**
 * Makes each number a span. Values with no word between them become one, since two stand-ins side by side would read
 * as one number, and so do hidden spans.
 */
export function withNumbers({ pieces, spans }: Sentence): Sentence {
  const result: Sentence = { pieces: [], spans: [] };
  function add(before: string, span: Span): void {
    const last = result.spans.at(-1);
    const bothWritten = last?.written !== undefined && span.written !== undefined;
    const glue = span.kind === "hidden" ? /^\s*$/ : /^[\s,.:/-]*$/;
    if (last?.kind === span.kind && !bothWritten && glue.test(before)) {
      result.spans[result.spans.length - 1] = { kind: span.kind, text: last.text + before + span.text };
    } else {
      result.pieces.push(before);
      result.spans.push(span);
    }
  }
  pieces.forEach((piece, index) => {
    const parts = piece.split(number);
    for (let at = 1; at < parts.length; at += 2)
      add(parts[at - 1], { kind: "value", text: parts[at], written: parts[at] });
    if (index < spans.length) add(parts.at(-1)!, spans[index]);
    else result.pieces.push(parts.at(-1)!);
  });
  return result;
}

/** Gives out stand-ins, none twice, and none that the sentence has as a number of its own. */
export function standInsFor(spans: readonly Span[]): () => string {
  const taken = new Set(spans.map(({ written = "" }) => digitsOf(written)));
  let count = 0;
  return function next(): string {
    const candidate = favourites[count] ?? String(count + 9);
    count++;
    if (taken.has(candidate)) return next();
    taken.add(candidate);
    return candidate;
  };
}

export interface Search {
  /** For each span, where it stands in the output, if it does. */
  places: (Range | undefined)[];
  /** Second copies of a number or a stand-in, exact or not. */
  echoes: Range[];
  /** The values that were not found. */
  lost: number[];
}

/** Looks in `output` for each value, which the model saw as `shown[index]`. */
export function search(output: string, spans: readonly Span[], shown: readonly string[], casing: Casing): Search {
  const places: (Range | undefined)[] = spans.map(() => undefined);
  const isFree = (range: Range) => !places.some((place) => place && overlap(place, range));
  const values = [...spans.keys()].filter((index) => spans[index].kind === "value");
  const terms = values.filter((index) => spans[index].isTerm && shown[index] === spans[index].written);
  for (const index of terms) places[index] = findPhrase(output, spans[index].text, casing).find(isFree);

  const numeric = values.filter((index) => !terms.includes(index));
  const numbers = Array.from(output.matchAll(number), ({ 0: text, index }) => ({
    start: index,
    end: index + text.length,
    digits: digitsOf(text),
    // As in "21st" or "1980s", which the model may have written for "XXI" or "oitenta".
    suffixed: /\p{Ll}/u.test(output.charAt(index + text.length)),
  }));
  for (const index of numeric) {
    const copies = numbers.filter((found) => found.digits === digitsOf(shown[index]) && isFree(found));
    places[index] = copies.find(({ suffixed }) => !suffixed) ?? copies[0];
  }

  // A model that miscopies a number still shows where it belongs, provided that there is no doubt which is which.
  // A single digit is not miscopied but spelt out, and then any other number in the output has another origin.
  const isLong = (index: number) => digitsOf(shown[index]).length > 1;
  const missing = numeric.filter((index) => !places[index]);
  const spare = numbers.filter((found) => isFree(found) && !found.suffixed);
  if (spare.length === missing.length && missing.every(isLong)) {
    missing.forEach((index, order) => (places[index] = spare[order]));
  }
  const isEcho = (copy: string, original: string) =>
    copy === original ||
    (Math.min(copy.length, original.length) > 1 && (copy.includes(original) || original.includes(copy)));
  const echoes = spare.filter(
    (found) => isFree(found) && numeric.some((index) => isEcho(found.digits, digitsOf(shown[index]))),
  );
  return { places, echoes, lost: values.filter((index) => !places[index]) };
}
