/** Cuts a masked text into sentences for the model and the text between them, which is copied. */
import { splitAtSentenceEnds } from "../text/sentences.js";
import { anyMark, type MaskedText, type Span } from "./spans.js";

/** Characters. Small models lose their way in longer sentences, which are therefore cut at a clause. */
export const longestSentence = 350;

/** `pieces[0] + spans[0] + pieces[1] + …`, so there is one more piece than there are spans. */
export interface Sentence {
  pieces: string[];
  spans: Span[];
}

/** Text to copy, a sentence to translate, or one that is copied because the model can read no word of it. */
export type Segment = string | Sentence | { unreadable: string };

const hardBreak = /([\n\r\t\v\f\u0085\u2028\u2029\ufffb]+)/;
/** Spacing, hidden spans and a list's bullet or number. */
const opening = /^[\s\ufff9]*(?:(?:[-+>•]|#{1,6}|\d{1,2}[.)])\s[\s\ufff9]*)?/;
const isEdge = (character: string) => /[\s\ufff9]/.test(character);
const letter = /\p{L}/u;
/** From the best place to cut a long sentence to the worst. Each match ends at the cut. */
const cuts = [/[.!?;:…؛]\s|[；：]/gu, /[,،—–)]\s|[，、]/gu, /\s/gu, /\P{M}\p{M}*(?=.)|.(?=.)/gsu];

function* clauses(sentence: string): Generator<string> {
  let start = 0;
  while (sentence.length - start > longestSentence) {
    const left = sentence.length - start;
    const ideal = left / Math.ceil(left / longestSentence);
    const window = sentence.slice(start, start + longestSentence);
    const ends = cuts
      .map((cut) => Array.from(window.matchAll(cut), (match) => match.index + match[0].length))
      .map((found) => found.filter((end) => end > ideal / 3 && end < left - ideal / 3))
      .find((found) => found.length > 0)!;
    const length = ends.reduce((best, end) => (Math.abs(end - ideal) < Math.abs(best - ideal) ? end : best));
    yield sentence.slice(start, (start += length));
  }
  yield sentence.slice(start);
}

export function segment({ skeleton, spans }: MaskedText): Segment[] {
  const segments: Segment[] = [];
  let next = 0;
  function copy(text: string): void {
    if (text !== "") segments.push(text.replace(anyMark, () => spans[next++].text));
  }
  function addSentence(text: string): void {
    if (!letter.test(text)) {
      const first = next;
      copy(text);
      if (spans.slice(first, next).some((span) => span.isUnreadable))
        segments.push({ unreadable: segments.pop() as string });
      return;
    }
    const start = opening.exec(text)![0].length;
    let end = text.length;
    while (isEdge(text[end - 1])) end--;
    copy(text.slice(0, start));
    const core = text.slice(start, end);
    const pieces = spans.length > 0 ? core.split(anyMark) : [core];
    segments.push({ pieces, spans: spans.slice(next, (next += pieces.length - 1)) });
    copy(text.slice(end));
  }
  for (const block of hardBreak.test(skeleton) ? skeleton.split(hardBreak) : [skeleton]) {
    for (const part of splitAtSentenceEnds(block)) {
      if (part.length <= longestSentence) addSentence(part);
      else for (const clause of clauses(part)) addSentence(clause);
    }
  }
  return segments;
}
