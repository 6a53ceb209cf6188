/** Translation memories in TMX. */
import { labelFinder } from "./columns.js";
import { otherLanguages, type Reader, type Unit } from "./reader.js";
import { SegmentText, streamXml, type XmlHandlers } from "./xml.js";

export const readTmx: Reader = (file, request) => {
  const findLabels = labelFinder(file, request);
  const units: Unit[] = [];
  let line = 0;
  let variants: { label: string; text: SegmentText }[] = [];
  let segment: SegmentText | undefined;

  function finishUnit(): Unit {
    const labels = variants.map(({ label }) => label);
    const places = findLabels(labels, line);
    if (!places) return otherLanguages(line, labels);
    return { line, texts: places.map((place) => variants[place]?.text.toString()) };
  }
  const handlers: XmlHandlers = {
    open(name, { attributes }, parser) {
      if (segment) segment.open(name);
      else if (name === "tu") [line, variants] = [parser.line, []];
      else if (name === "seg") segment = variants.at(-1)?.text;
      // TMX 1.1 has `lang`, and later versions `xml:lang`.
      else if (name === "tuv")
        variants.push({ label: attributes["xml:lang"] ?? attributes.lang ?? "", text: new SegmentText() });
    },
    close(name) {
      if (name === "seg") segment = undefined;
      else if (name === "tu") units.push(finishUnit());
      else segment?.close();
    },
    text: (text) => segment?.add(text),
  };
  return streamXml(file, request, handlers, units);
};
