// The field's scorers split at Python's white space. Unlike `\s`, it has U+001C to U+001F and U+0085, and no U+FEFF.
// eslint-disable-next-line no-control-regex
const word = /[^\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+/g;

export const splitAtSpaces = (text: string): string[] => text.match(word) ?? [];

export function trimEnd(text: string): string {
  let end = text.length;
  while (end > 0 && text[end - 1].search(word) < 0) end--;
  return text.slice(0, end);
}
