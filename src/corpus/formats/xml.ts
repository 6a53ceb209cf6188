/** A streaming XML parser with Kindred's limits and messages. It expands no declared entity and opens no other file. */
import { SaxesParser, type SaxesTagPlain } from "saxes";
import { UserError } from "../../system/errors.js";
import { decodeText, readBytes } from "../decode.js";
import { limits } from "../limits.js";
import type { ReadRequest, Unit } from "./reader.js";

/** For `decodeText` and `readText`: the encoding that the XML declaration names. A byte order mark overrules it. */
export const xmlDeclaration = /^\s*<\?xml[^>]*?encoding\s*=\s*["'](?!utf-16)([\w-]+)/i;

export interface XmlHandlers {
  /** `name` has no namespace prefix. */
  open(name: string, tag: SaxesTagPlain, parser: SaxesParser): void;
  close(name: string, tag: SaxesTagPlain, parser: SaxesParser): void;
  /** Character data, CDATA sections included. */
  text(text: string, parser: SaxesParser): void;
}

const localName = ({ name }: SaxesTagPlain) => name.slice(name.indexOf(":") + 1);

/** Feed it with `write` and end with `close`. Malformed XML throws a `UserError` with its position. */
export function xmlParser(file: string, handlers: XmlHandlers): SaxesParser {
  const parser = new SaxesParser();
  let depth = 0;
  function refuse(problem: string, remedy: string): never {
    throw new UserError(problem, { file, line: parser.line, remedy });
  }
  parser.on("error", ({ message }) => {
    const problem = `The XML is malformed at column ${parser.column}: ${message.replace(/^\d+:\d+: /, "")}`;
    refuse(problem, "Mend it there, or export the file again. In text, & is written &amp; and < is written &lt;.");
  });
  parser.on("doctype", (doctype) => {
    if (!doctype.includes("<!ENTITY")) return;
    refuse("The file declares its own entities, which are never expanded.", "Write out the text they stand for.");
  });
  parser.on("opentag", (tag) => {
    if (++depth > limits.depth) refuse(`Elements nest past the limit of ${limits.depth}.`, "Export the file again.");
    handlers.open(localName(tag), tag, parser);
  });
  parser.on("closetag", (tag) => {
    depth--;
    handlers.close(localName(tag), tag, parser);
  });
  parser.on("text", (text) => handlers.text(text, parser));
  parser.on("cdata", (text) => handlers.text(text, parser));
  return parser;
}

/** Streams a file through `handlers`, yielding the units that they add to `units`. */
export async function* streamXml(
  file: string,
  { onRead, tolerateBadBytes }: ReadRequest,
  handlers: XmlHandlers,
  units: Unit[],
): AsyncGenerator<Unit[]> {
  const parser = xmlParser(file, handlers);
  let started = false;
  let sinceTag = 0;
  const options = { tolerateBadBytes, declaration: xmlDeclaration };
  for await (const text of decodeText(readBytes(file, onRead), file, options)) {
    sinceTag = text.includes("<") ? 0 : sinceTag + text.length;
    if (sinceTag > limits.elementLength) {
      throw new UserError(
        `One element's text is over the limit of ${limits.elementLength.toLocaleString("en")} characters.`,
        {
          file,
          line: parser.line,
          remedy: "Export the file again, in sentences or paragraphs.",
        },
      );
    }
    // Strict XML allows nothing before its declaration, but editors leave blank lines there.
    parser.write(started ? text : text.replace(/^(\s+)(<\?xml.*?\?>)/s, "$2$1"));
    started = true;
    yield units.splice(0);
  }
  parser.close();
}

const pairedCodes = new Set(["bpt", "ept", "it", "ut"]);
const standaloneCodes = new Set(["ph", "x"]);

/** Gathers a TMX or XLIFF segment's text, without the codes of the document that it came from. */
export class SegmentText {
  private text = "";
  private codeDepth = 0;

  open(name: string): void {
    if (standaloneCodes.has(name)) this.add("\ufffc");
    if (this.codeDepth > 0 || pairedCodes.has(name) || standaloneCodes.has(name)) this.codeDepth++;
  }

  close(): void {
    if (this.codeDepth > 0) this.codeDepth--;
  }

  add(text: string): void {
    if (this.codeDepth === 0) this.text += text;
  }

  /** A code between two words, such as a line break, leaves a space. */
  toString(): string {
    return this.text.replace(/\ufffc+([\p{L}\p{N}])?/gu, (_, next?: string) => (next ? ` ${next}` : ""));
  }
}
