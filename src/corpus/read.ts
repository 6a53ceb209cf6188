/** Chooses the reader for a corpus by its files' extensions. */
import { extname } from "node:path";
import { UserError } from "../system/errors.js";
import { readBytes } from "./decode.js";
import { readCatalogues } from "./formats/catalogue.js";
import { readTableCorpus } from "./formats/columns.js";
import { readAlignedText, readMosesArchive } from "./formats/moses.js";
import { readPoCorpus } from "./formats/po.js";
import type { Columns, Reader, ReadRequest, Unit } from "./formats/reader.js";
import { readRecords } from "./formats/records.js";
import { readTmx } from "./formats/tmx.js";
import { readXliff } from "./formats/xliff.js";

/** One file that holds several languages, or one file for each. Only a dev or test set has further references. */
export type CorpusPart =
  | { file: string; sheet?: string | number; columns?: Columns }
  | { sides: Record<string, string>; otherReferences?: string[] };

const formats: [Reader, extensions: string][] = [
  [readTableCorpus, "tsv tab csv xlsx xlsm"],
  [readRecords, "jsonl ndjson json"],
  [readTmx, "tmx"],
  [readXliff, "xlf xliff sdlxliff mqxliff mxliff"],
  [readPoCorpus, "po"],
  [readMosesArchive, "zip"],
];
const readers = new Map(formats.flatMap(([reader, extensions]) => extensions.split(" ").map((name) => [name, reader])));

/** The extensions of files that hold both sides. Excel's tab-separated `.txt` is read too, but only when named. */
export const corpusExtensions = [...readers.keys()];

export const extensionOf = (file: string): string => extname(file.replace(/\.gz$/i, "")).slice(1).toLowerCase();

export const isCatalogue = (file: string): boolean => ["json", "arb"].includes(extensionOf(file));

const foreignFormats: [extensions: RegExp, remedy: string][] = [
  [/^(xls|xlsb|ods|numbers|parquet|arrow)$/, "Save it as .xlsx, CSV or JSON Lines."],
  [/^(bz2|xz|zst|7z|rar|tar|tgz)$/, "Unpack it, and name the files in it."],
  [/^(docx?|odt|rtf|pdf|epub|html?|srt|vtt)$/, "Save its text as UTF-8, with a sentence or a paragraph on each line."],
  [/^(xml|sdltm|tbx)$/, "Export it as TMX or XLIFF. If it is one of those, end its name in .tmx or .xlf."],
  [/^(mo|pot)$/, "Name the .po file that holds the translations. `msgunfmt` makes one from a .mo file."],
];

/** Refuses a format that has no reader, whose markup would be taken for sentences. */
function checkFormat(file: string, languages: readonly string[]): void {
  const extension = extensionOf(file);
  const remedy = foreignFormats.find(([extensions]) => extensions.test(extension))?.[1];
  if (remedy === undefined || languages.includes(extension)) return;
  throw new UserError(`A .${extension} file cannot be read.`, { file, remedy });
}

/** Refuses, as text in one of `languages`, a file of any other format. */
export function checkPlainText(file: string, languages: readonly string[]): void {
  checkFormat(file, languages);
  const extension = extensionOf(file);
  if (!readers.has(extension) || extension.includes("json") || languages.includes(extension)) return;
  throw new UserError(`Plain text in one language was expected here, and this is a .${extension} file.`, {
    file,
    remedy: "Save the text alone as .txt. A file that holds two languages is listed under `train:` by its path alone.",
  });
}

export const filesOfPart = (part: CorpusPart): string[] =>
  "file" in part ? [part.file] : [...Object.values(part.sides), ...(part.otherReferences ?? [])];

/** The units of a corpus in any format. Further references follow the request's languages in each unit's `texts`. */
export function readCorpus(part: CorpusPart, request: ReadRequest): AsyncIterable<Unit[]> {
  if ("file" in part) {
    const { file, sheet, columns } = part;
    const extension = extensionOf(file);
    checkFormat(file, []);
    if (sheet !== undefined && !extension.startsWith("xls")) {
      throw new UserError("Only a workbook has sheets.", { file, remedy: "Remove `sheet` from this corpus." });
    }
    return (readers.get(extension) ?? readTableCorpus)(file, { ...request, sheet, columns });
  }
  const files = [
    ...request.languages.map((code) => part.sides[code] as string | undefined),
    ...(part.otherReferences ?? []),
  ];
  if (filesOfPart(part).every(isCatalogue)) return readCatalogues(files, request);
  for (const file of filesOfPart(part)) checkPlainText(file, request.languages);
  return readAlignedText(
    files.map((name) => (name === undefined ? name : { name, bytes: readBytes(name, request.onRead) })),
    request,
  );
}
