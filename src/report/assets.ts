/** The report's style sheet and its one script, which are written into the page. */

export const style = `
:root { color-scheme: light dark; --line: #8884; --soft: #8881; --good: #2a9d5c33; --bad: #e5533d33 }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 76rem; margin: 0 auto; padding: 1.5rem 1.5rem 4rem }
h1 { margin-bottom: .5rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid var(--line) }
h3 { margin: .5rem 0; font-size: 1rem }
ul { margin: 0; padding-left: 1.2rem }
.verdict { background: var(--soft); border-radius: .6rem; padding: .4rem 1.3rem 1.2rem }
.verdict > p { font-size: 1.15rem }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)); gap: 1rem 2.5rem }
.note, figcaption { font-size: .875rem; opacity: .75; overflow-wrap: anywhere }
.scroll { overflow: auto; max-height: 40rem }
table { border-collapse: collapse; width: 100%; font-size: .9rem }
th, td { padding: .35rem .55rem; border-bottom: 1px solid var(--line); text-align: start; vertical-align: top }
th { vertical-align: bottom }
.figure { text-align: end; font-variant-numeric: tabular-nums }
td.figure { white-space: nowrap }
#examples table { table-layout: fixed; min-width: 40rem; overflow-wrap: anywhere }
#scores .scroll, #examples .scroll { max-height: none }
#scores td:nth-child(2) { min-width: 13rem }
#scores th, #scores td { padding-inline: .4rem; font-size: .85rem }
#lexicon .scroll { max-height: 20rem; max-width: 44rem }
figure { margin: 0 }
.legend span { margin-right: 1rem; white-space: nowrap }
.legend i { display: inline-block; width: .75rem; height: .75rem; margin-right: .35rem; border-radius: 50% }
.flow { display: flex; flex-wrap: wrap; align-items: center; gap: .4rem; margin: .9rem 0 .1rem; font-size: .9rem }
.flow span { border: 1px solid var(--line); border-radius: .4rem; padding: .25rem .6rem }
.flow span:first-child { background: var(--good) }
.flow span:last-child { background: #4269d033 }
.flow + .note { margin: 0 }
ins { background: var(--bad); text-decoration: none }
del { opacity: .55 }
del + ins { margin-inline-start: .25em }
input { font: inherit; padding: .3rem .6rem; margin-bottom: .6rem }
`;

export const script = `
const plain = (text) => text.normalize("NFD").replace(/\\p{M}/gu, "").toLowerCase();
document.querySelector("#lexicon input")?.addEventListener("input", ({ target }) => {
  for (const row of document.querySelectorAll("#lexicon tbody tr")) {
    row.hidden = ![...row.cells].slice(0, 2).some((cell) => plain(cell.textContent).includes(plain(target.value.trim())));
  }
});
`;
