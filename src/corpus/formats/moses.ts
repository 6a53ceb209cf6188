/** Line-aligned text: loose files, or the zip files in which OPUS publishes them. */
import { extname } from "node:path";
import { UserError } from "../../system/errors.js";
import type { Bytes } from "../decode.js";
import { readStreamLines } from "../lines.js";
import { alignLines } from "../parallel.js";
import { labelFinder } from "./columns.js";
import type { Reader, ReadRequest, Unit } from "./reader.js";
import { openArchive } from "./zip.js";

type Input = { name: string; bytes: Bytes };

/** One input for each language of the request that there is text for. */
export async function* readAlignedText(
  inputs: (Input | undefined)[],
  { tolerateBadBytes }: ReadRequest,
): AsyncGenerator<Unit[]> {
  const present = inputs.filter((input) => input !== undefined);
  const columns = inputs.map((input) => input && present.indexOf(input));
  const options = { tolerateBadBytes, exact: true };
  let line = 0;
  for await (const rows of alignLines(
    present.map(({ name, bytes }) => ({ name, lines: readStreamLines(bytes, name, options) })),
  )) {
    yield rows.map((row) => ({
      line: ++line,
      texts: columns.map((column) => (column === undefined ? column : row[column])),
    }));
  }
}

/** Reads each set of entries that differ only in a language's code at the end, as `TED2020.en-gl.en` and `.gl` do. */
export const readMosesArchive: Reader = async function* (file, request) {
  const archive = await openArchive(file);
  try {
    const entries = archive.entries.filter(({ name }) => !name.startsWith("__MACOSX/"));
    const stemOf = (name: string) => name.slice(0, name.length - extname(name).length);
    const findLabels = labelFinder(file, request);
    let found = false;
    for (const stem of new Set(entries.map(({ name }) => stemOf(name)))) {
      const siblings = entries.filter(({ name }) => stemOf(name) === stem);
      const places = findLabels(
        siblings.map(({ name }) => extname(name).slice(1)),
        1,
      );
      if (!places) continue;
      found = true;
      const chosen = places.map((place) => (place < 0 ? undefined : siblings[place]));
      yield* readAlignedText(
        chosen.map((entry) => entry && { name: `${file}/${entry.name}`, bytes: entry.bytes() }),
        request,
      );
    }
    if (found) return;
    const names = entries.slice(0, 8).map(({ name }) => name);
    throw new UserError(
      `No two files here end in codes of ${request.languages.join(", ")}. It holds: ${names.join(", ")}.`,
      {
        file,
        remedy: "From OPUS, take the Moses format. Unpack any other archive, and name the files in it.",
      },
    );
  } finally {
    archive.close();
  }
};
