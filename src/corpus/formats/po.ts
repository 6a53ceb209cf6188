/** gettext PO files. */
import { type GetTextTranslation, type GetTextTranslations, po } from "gettext-parser";
import { UserError } from "../../system/errors.js";
import { checkDocumentSize, type DecodeOptions, readText } from "../decode.js";
import { localeOfPath, matchLanguage } from "../languages.js";
import { limits } from "../limits.js";
import { bilingualUnits, type Reader } from "./reader.js";

const declaration = /^"Content-Type:.*charset=(?!CHARSET|utf-16|ascii)([\w-]+)/im;

export function parsePo(text: string, file: string): GetTextTranslations {
  checkDocumentSize(Buffer.byteLength(text), file, limits.poBytes);
  try {
    return po.parse(text);
  } catch (error) {
    const { message, lineNumber } = error as Error & { lineNumber?: number };
    throw new UserError(message, { file, line: lineNumber, remedy: "Mend the entry. `msgfmt --check` finds it." });
  }
}

/** The text of a PO file, in the encoding that its header names. */
export const readPoText = (file: string, options: DecodeOptions = {}): Promise<string> =>
  readText(file, { ...options, declaration });

/** Every entry but the header. */
export function poEntries(contexts: GetTextTranslations["translations"] = {}): GetTextTranslation[] {
  return Object.values(contexts)
    .flatMap((entries) => Object.values(entries))
    .filter(({ msgid }) => msgid !== "");
}

const isFuzzy = (entry: GetTextTranslation): boolean => /\bfuzzy\b/.test(entry.comments?.flag ?? "");

/** The parser keeps no positions, so an entry is found again by the first line of its `msgid`. */
function lineFinder(text: string): (entry: GetTextTranslation) => number {
  const lines = new Map<string, number>();
  const opening = (msgid: string) => msgid.replace(/\\.|["\n\t\\]/g, "").slice(0, 40);
  const source = text.split("\n");
  source.forEach((line, index) => {
    if (!/^(#~)?\s*msgid\s/.test(line)) return;
    const quoted = (from: string) => /"(.*)"/.exec(from)?.[1] ?? "";
    let msgid = quoted(line);
    for (let next = index + 1; /^(#~)?\s*"/.test(source[next] ?? ""); next++) msgid += quoted(source[next]);
    if (!lines.has(opening(msgid))) lines.set(opening(msgid), index + 1);
  });
  return ({ msgid }) => lines.get(opening(msgid)) ?? 1;
}

export const readPoCorpus: Reader = async function* (file, request) {
  const text = await readPoText(file, { tolerateBadBytes: request.tolerateBadBytes });
  if (text.trim() === "") return;
  const { headers = {}, translations, obsolete } = parsePo(text, file);
  const { languages } = request;
  // By gettext's convention the originals are English. A project without English has to say what they are.
  const original = headers["X-Source-Language"] || matchLanguage("en", languages);
  const stated =
    headers.Language ||
    localeOfPath(
      file,
      languages.filter((code) => code !== original),
    );
  const unit = bilingualUnits(file, request, [original, original && stated]);
  const lineOf = lineFinder(text);

  function unitsOf(entry: GetTextTranslation, skipped: boolean) {
    const { msgid, msgid_plural: plural = msgid, msgstr = [""] } = entry;
    // The first form answers the singular, unless it is the language's only form.
    return msgstr.map((form, index) =>
      unit(lineOf(entry), index === 0 && msgstr.length > 1 ? msgid : plural, form, skipped ? "unreviewed" : undefined),
    );
  }
  yield poEntries(translations).flatMap((entry) => unitsOf(entry, isFuzzy(entry)));
  yield poEntries(obsolete).flatMap((entry) => unitsOf(entry, true));
};
