const symptoms = [
  {
    appearsIn: (line: string) => /@@( |$)|▁/.test(line),
    leastShare: 0,
    problem: "subword marks (@@ or ▁)",
    remedy: "Join the pieces before scoring, or the score means little.",
  },
  {
    appearsIn: (line: string) => line.endsWith(" ."),
    leastShare: 0.1,
    problem: "a space before the final full stop",
    remedy: "The text looks tokenized. Scores are comparable only for detokenized text.",
  },
  {
    appearsIn: (line: string) => /\p{M}/u.test(line) && line !== line.normalize("NFC"),
    leastShare: 0.01,
    problem: "characters that are not in Unicode's composed form (NFC)",
    remedy: "They do not match their composed twins, here as in sacreBLEU. Save all the files in NFC.",
  },
  {
    appearsIn: (line: string) =>
      /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]{8}/u.test(line),
    leastShare: 0.3,
    unlessTokenizer: ["zh", "char"],
    problem: "a script without spaces",
    remedy: "BLEU needs --tokenize zh for Chinese and --tokenize char for the others.",
  },
];

/** Watches one file's lines for signs that its score will mislead. */
export class Suspicions {
  private lines = 0;
  private readonly findings = symptoms.map((symptom) => ({ ...symptom, count: 0, firstLine: 0 }));

  observe(line: string): void {
    this.lines++;
    for (const finding of this.findings) {
      if (finding.appearsIn(line) && finding.count++ === 0) finding.firstLine = this.lines;
    }
  }

  warnings(file: string, tokenizer = "13a"): string[] {
    return this.findings
      .filter((found) => found.count > found.leastShare * this.lines && !found.unlessTokenizer?.includes(tokenizer))
      .map(
        ({ firstLine, count, problem, remedy }) =>
          `${file}:${firstLine}: Found ${problem} in ${count} of ${this.lines} lines. ${remedy}`,
      );
  }
}
