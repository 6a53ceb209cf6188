/** A small model can get stuck, saying one syllable or phrase over and over. */

const longestUnit = 80;

interface Run {
  start: number;
  end: number;
  /** The length of what is repeated. */
  period: number;
}

const repeatsOf = ({ start, end, period }: Run) => Math.floor((end - start) / period);

/** Stretches of at least `shortest` characters in which something comes `repeats` times in a row or more. */
function findRuns(text: string, repeats: number, shortest: number): Run[] {
  const runs: Run[] = [];
  for (let period = 1; period <= longestUnit && period * repeats <= text.length; period++) {
    const echoes = (index: number) => text.charCodeAt(index) === text.charCodeAt(index + period);
    // A run has this many echoes in a row, so looking at one place in every so many cannot miss it.
    const stride = Math.max(period * repeats, shortest) - period;
    for (let index = stride - 1; index + period < text.length; index += stride) {
      if (!echoes(index)) continue;
      let start = index;
      while (echoes(start - 1)) start--;
      while (echoes(index + 1)) index++;
      if (index + 1 - start >= stride) runs.push({ start, end: index + 1 + period, period });
    }
  }
  return runs;
}

/** `output` with each loop cut back to one turn. Repeats are left alone if the source has about as many. */
export function withoutLoops(output: string, source: string): string {
  const runs = findRuns(`${output} `, 3, 12);
  if (runs.length === 0) return output;
  const words = `${source.toLowerCase().replace(/[\p{P}\s]+/gu, " ")} `;
  const meant = Math.max(0, ...findRuns(words, 2, 6).map(repeatsOf));
  const loop = runs.find((run) => repeatsOf(run) > meant + 1 && !source.includes(output.slice(run.start, run.end)));
  if (!loop) return output;
  const surplus = (repeatsOf(loop) - Math.max(meant, 1)) * loop.period;
  return withoutLoops((output.slice(0, loop.start) + output.slice(loop.start + surplus)).trim(), source);
}
