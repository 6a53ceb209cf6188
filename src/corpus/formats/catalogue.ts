/** JSON message catalogues: nested or flat objects of strings, one file a language. */
import { type JSONPath, printParseErrorCode, visit } from "jsonc-parser";
import { UserError } from "../../system/errors.js";
import { readText } from "../decode.js";
import { limits } from "../limits.js";
import type { ReadRequest, Unit } from "./reader.js";

export interface Message {
  path: JSONPath;
  text: string;
  line: number;
  /** Where its JSON string, quotes included, stands in the file's text. */
  offset: number;
  length: number;
}

/** In browser extensions and FormatJS, a message is an object, and its other keys are notes for the translator. */
const messageKeys = ["message", "defaultMessage"];
const noteKeys = ["description", "placeholders", "meaning", "id"];

/** Every string of a JSON document, in order. Comments and trailing commas are allowed. */
export function parseStrings(text: string, file: string): Message[] {
  const strings: Message[] = [];
  let depth = 0;
  function enter(_offset: number, _length: number, line: number): void {
    if (++depth <= limits.depth) return;
    throw new UserError(`The JSON nests past the limit of ${limits.depth}.`, {
      file,
      line: line + 1,
      remedy: "Flatten it.",
    });
  }
  const leave = () => void depth--;
  visit(
    text,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: leave,
      onArrayEnd: leave,
      onLiteralValue(value, offset, length, line, _column, path) {
        if (typeof value === "string") strings.push({ path: path(), text: value, line: line + 1, offset, length });
      },
      onError(code, _offset, _length, line, column) {
        const problem = `The JSON is malformed at column ${column + 1}: ${printParseErrorCode(code)}.`;
        throw new UserError(problem, { file, line: line + 1, remedy: "Mend it there, or export the file again." });
      },
    },
    { allowTrailingComma: true },
  );
  return strings;
}

/** The strings that people read: not the `@` keys of ARB files, `$schema`, or the notes beside a message. */
export function parseCatalogue(text: string, file: string): Message[] {
  const strings = parseStrings(text, file);
  const keyOf = (path: JSONPath, end: number) => JSON.stringify(path.slice(0, end));
  const wrapped = strings.filter(({ path }) => path.length === 2 && messageKeys.includes(String(path[1])));
  const wrappers = new Set(wrapped.map(({ path }) => keyOf(path, 1)));
  // An ordinary catalogue may well have a "message" beside a "description", but not under every key.
  const allWrapped = strings.every(({ path }) => wrappers.has(keyOf(path, 1)) || /^[@$]/.test(String(path[0])));
  return strings.filter(
    ({ path }) => !/^(@|\$schema$)/.test(String(path[0])) && !(allWrapped && noteKeys.includes(String(path[1]))),
  );
}

/** Pairs the messages of one catalogue for each language by key. Lines are those of the first to have the key. */
export async function* readCatalogues(files: (string | undefined)[], request: ReadRequest): AsyncGenerator<Unit[]> {
  const units = new Map<string, Unit>();
  for (const [side, file] of files.entries()) {
    if (file === undefined) continue;
    const content = await readText(file, { tolerateBadBytes: request.tolerateBadBytes });
    for (const { path, text, line } of parseCatalogue(content, file)) {
      const key = path.join(".");
      const unit = units.get(key) ?? { line, texts: files.map((other) => (other === undefined ? undefined : "")) };
      unit.texts[side] = text;
      units.set(key, unit);
    }
  }
  yield [...units.values()];
}
