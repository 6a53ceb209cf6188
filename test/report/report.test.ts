import { parseHTML } from "linkedom";
import { describe, expect, it } from "vitest";
import { reportPage } from "../../src/report/page.js";
import { systemTable, toLatex, toMarkdown } from "../../src/report/table.js";
import { verdictOf } from "../../src/report/verdict.js";
import { accuracyByFrequency, addressRate, relatedOnlyShare } from "../../src/report/words.js";
import { markupInText, sampleResults } from "./sample.js";

const counts = (words: Record<string, number>) => new Map(Object.entries(words));
const results = await sampleResults();

describe("measures by word", () => {
  it("counts a rare word as addressed once added text lifts it over the lowest tenth", () => {
    const base = counts({ common: 9, once: 1, alone: 1 });
    const added = [counts({ once: 1, fresh: 1, faint: 1 }), counts({ fresh: 1 })];
    const test = ["common once alone", "fresh faint never, never"];
    expect(addressRate(test, base, added)).toEqual({ rare: 2 / 5, unseen: 1 / 3 });
    expect(addressRate(["common"], base, added)).toEqual({});
  });

  it("finds the words known only from the related language", () => {
    expect(relatedOnlyShare(["Non não casa nova."], counts({ non: 1, casa: 1 }), counts({ não: 1, casa: 1 }))).toBe(
      0.25,
    );
  });

  it("gives F1 for each band of frequency, with repeats clipped", () => {
    expect(accuracyByFrequency(["the the the owl"], ["the fox"], counts({ the: 30 }))).toEqual([
      { label: "0", size: 1, score: 0 },
      { label: "20–99", size: 1, score: 50 },
    ]);
  });
});

describe("the report", () => {
  it("judges what helped against the control", () => {
    const { quality, helped } = verdictOf(results);
    expect(quality).toContain("row 7, scores 100.0 BLEU");
    expect(helped[0]).toMatch(/^Better than the control, by more than chance: row 7 /);
    expect(results.systems.map(({ comparisons }) => comparisons.map(({ against }) => against))).toEqual([
      [],
      ["1"],
      ["1", "control"],
    ]);
  });

  it("does not praise a system that is no better than copying", () => {
    expect(verdictOf({ ...results, copy: { ...results.copy, bleu: 100 } }).quality).toContain("no better than copying");
  });

  it("keeps text as text in the page and in both tables", () => {
    const { document } = parseHTML(reportPage(results));
    expect(document.querySelectorAll("img, b")).toHaveLength(0);
    expect(document.querySelectorAll("script")).toHaveLength(1);
    expect(document.querySelector("#examples")!.textContent).toContain(markupInText);
    expect(toMarkdown(systemTable(results))).toContain(String.raw`50% \& \<b\>more\</b\> \| a\_b`);
    expect(toLatex(systemTable(results))).toContain(String.raw`50\% \& \textless{}b\textgreater{}more`);
  });
});
