/** `report.html`: one file that works offline. */
import { createHash } from "node:crypto";
import { diffArrays } from "diff";
import { splitWithSpaces } from "../text/words.js";
import { script, style } from "./assets.js";
import { type Charts, drawCharts } from "./charts.js";
import { formatCount, formatScore, formatSeconds, languageName } from "./format.js";
import { type Fragment, Markup, markup } from "../text/html.js";
import { type CorpusSummary, type Results, significanceLevel, systemLabel } from "./results.js";
import { systemTable } from "./table.js";
import { verdictOf } from "./verdict.js";

/** Each text cell takes its direction from its own content, which is what right-to-left scripts need. */
function table(header: string[], rows: Fragment[][], firstFigure = Infinity): Markup {
  const kind = (column: number) => new Markup(column < firstFigure ? 'dir="auto"' : 'class="figure"');
  const head = header.map((title, column) => markup`<th ${kind(column)}>${title}</th>`);
  const body = rows.map(
    (row) => markup`<tr>${row.map((cell, column) => markup`<td ${kind(column)}>${cell}</td>`)}</tr>\n`,
  );
  return markup`<div class="scroll"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

const section = (id: string, title: string, ...content: Fragment[]) =>
  markup`<section id="${id}"><h2>${title}</h2>${content}</section>\n`;

const remark = (text: string) => markup`<p class="note">${text}</p>`;

const figure = (chart: Markup | undefined, caption: string) =>
  chart && markup`<figure>${chart}<figcaption>${caption}</figcaption></figure>`;

function verdict(results: Results): Markup {
  const { quality, helped, next } = verdictOf(results);
  const withCode = (sentence: string) =>
    sentence.split("`").map((part, index) => (index % 2 === 1 ? markup`<code>${part}</code>` : part));
  const list = (title: string, sentences: string[]) =>
    markup`<div><h3>${title}</h3><ul>${sentences.map((sentence) => markup`<li>${withCode(sentence)}</li>`)}</ul></div>`;
  const lists = [list("What helped", helped), list("What to try next", next)];
  return markup`<section class="verdict"><p>${quality}</p><div class="columns">${lists}</div></section>`;
}

function scores(results: Results): Markup {
  const { header, rows, firstFigure } = systemTable(results);
  const { bleu, chrf, paperBleu } = results.signatures;
  const others = results.otherTests.map((other) => [
    other.test,
    other.system,
    formatCount(other.sentences),
    formatScore(other.bleu),
    formatScore(other.chrf),
  ]);
  for (const { system, bleu, chrf } of results.meanOverTests ?? []) {
    others.push(["Mean of all test sets", system, "", formatScore(bleu), formatScore(chrf)]);
  }
  return section(
    "scores",
    "Scores",
    table(header, rows, firstFigure),
    results.skipped.map(({ name, reason }) => remark(`Skipped ${systemLabel(name)}: ${reason}`)),
    remark(
      `A star marks p < ${significanceLevel} by the paired bootstrap. It and the intervals allow for the choice of ` +
        `test sentences, not for luck in training. BLEU: ${bleu}. chrF: ${chrf}. Paper's BLEU: ${paperBleu}.`,
    ),
    others.length > 0 && table(["Other test set", "Row", "Sentences", "BLEU", "chrF"], others, 2),
  );
}

function dataFlow({ systems, warnings }: Results): Markup {
  const flows = new Map<string, { corpus: CorpusSummary; users: string[] }>();
  for (const { name, corpora } of systems) {
    for (const corpus of corpora) {
      const key = JSON.stringify([corpus.provenance, corpus.pairs]);
      flows.set(key, { corpus, users: [...(flows.get(key)?.users ?? []), systemLabel(name)] });
    }
  }
  const diagram = [...flows.values()].map(({ corpus: { provenance, pairs, dropped = {} }, users }) => {
    const stages = [...provenance, `${formatCount(pairs)} pairs`].map((stage) => markup`<span>${stage}</span> → `);
    const losses = Object.entries(dropped).flatMap(([why, count]) => (count > 0 ? `${formatCount(count)} ${why}` : []));
    const leftOut = losses.length > 0 && remark(`Left out: ${losses.join(", ")}.`);
    return markup`<div class="flow">${stages}<span>${users.join(", ")}</span></div>${leftOut}`;
  });
  return section("data", "Where the data came from", diagram, warnings.map(remark));
}

function analysis(charts: Charts): Markup {
  const figures = [
    figure(charts.sweptBleu, "BLEU for each value of the setting, with its 95% interval."),
    figure(charts.sweptSpeed, "Training speed for each value, on one job's share of the threads."),
    figure(charts.intervals, "BLEU, with its 95% interval. The dashed line is what copying the source scores."),
    figure(charts.curves, "Learning curves: loss on the dev set (solid) and on the training data (dashed)."),
    figure(charts.byFrequency, "How well target words are translated, by how common they are."),
    figure(charts.byLength, "BLEU by sentence length."),
    figure(charts.pivot, "Does a better conversion of the related language give a better translator?"),
  ];
  return section("analysis", "A closer look", charts.legend, markup`<div class="columns">${figures}</div>`);
}

function markEdits(reference: string, translation: string): Fragment {
  const spaced = (text: string) => {
    const { tokens, spaces } = splitWithSpaces(text);
    return tokens.map((token, index) => ({ token, text: spaces[index] + token }));
  };
  const changes = diffArrays(spaced(reference), spaced(translation), { comparator: (a, b) => a.token === b.token });
  return changes.map(({ added, removed, value }) => {
    const text = value.map((word) => word.text).join("");
    if (removed) return markup`<del>${text}</del>`;
    return added ? markup`<ins>${text}</ins>` : text;
  });
}

function examples({ examples }: Results): Markup {
  const systems = examples[0].translations.map(({ system }) => `Translation (${systemLabel(system)})`);
  const rows = examples.map(({ source, reference, translations }) => [
    source,
    reference,
    ...translations.map(({ text }) => markEdits(reference, text)),
  ]);
  return section(
    "examples",
    "Example translations",
    markup`<p class="note">Taken at even steps from the best to the worst. <ins>Marked</ins> words are not in the
      reference; <del>struck</del> words are in the reference and were not produced.</p>`,
    table(["Source", "Reference", ...systems], rows),
  );
}

function dictionary({ lexicons }: Results): Fragment {
  if (lexicons.length === 0) return undefined;
  const samples = lexicons.map(({ method, entries, sample }) => [
    remark(`The ${method} dictionary has ${formatCount(entries)} entries. Here are ${formatCount(sample.length)}.`),
    table(
      ["Related word", "Low-resource word", "Score"],
      sample.map(({ related, low, score }) => [related, low, score.toFixed(2)]),
      2,
    ),
  ]);
  const search = markup`<input type="search" dir="auto" placeholder="Find a word" aria-label="Find a word">`;
  return section("lexicon", "Dictionary", search, samples);
}

function record({ steps, seconds, settings, inputs }: Results): Fragment {
  const times = steps.map((step) => [step.title, step.folder, step.reused ? "yes" : "", formatSeconds(step.seconds)]);
  const values = Object.entries(settings).filter(([, value]) => value !== undefined);
  return [
    section("time", `Time: ${formatSeconds(seconds)}`, table(["Step", "Folder", "Reused", "Time"], times, 3)),
    section(
      "settings",
      "Settings and inputs",
      table(
        ["Setting", "Value"],
        values.map(([name, value]) => [name, markup`<code>${JSON.stringify(value)}</code>`]),
      ),
      table(
        ["Input", "SHA-256"],
        inputs.map(({ path, sha256 }) => [path, markup`<code>${sha256}</code>`]),
      ),
    ),
  ];
}

export function reportPage(results: Results): string {
  const title = `${languageName(results.languages.source)} to ${languageName(results.languages.target)}`;
  const scriptHash = createHash("sha256").update(script).digest("base64");
  const body = [
    verdict(results),
    scores(results),
    dataFlow(results),
    analysis(drawCharts(results)),
    examples(results),
    dictionary(results),
    record(results),
  ];
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${scriptHash}'">
<title>${title}: Kindred report</title>
<style>${new Markup(style)}</style>
<h1>${title}</h1>
${body}
<script>${new Markup(script)}</script>
</html>
`.text;
}
