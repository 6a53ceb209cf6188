# Append to the Galician project file. docs/results.md has the command and the figures.
recipes:
  beam: { against: 10, lexicon: paper, add: [{ text: en, chain: [{ translate: pt, method: beam }, substitute] }] }
  top-10: { against: 10, lexicon: paper, add: [{ text: en, chain: [{ translate: pt, method: top-10 }, substitute] }] }
  sampling:
    { against: 10, lexicon: paper, add: [{ text: en, chain: [{ translate: pt, method: sampling }, substitute] }] }
  noisy-beam:
    { against: 10, lexicon: paper, add: [{ text: en, chain: [{ translate: pt, method: noisy-beam }, substitute] }] }
  tagged: { against: 10, lexicon: paper, add: [{ text: en, chain: [{ translate: pt }, substitute], tag: true }] }
  one-way: { against: 7, lexicon: one-way, add: [{ text: related-pairs, chain: [substitute] }] }
  ltr: { row: 1, training: { topics: ltr } }
  etr: { row: 1, training: { topics: etr } }
  sde: { row: 1, training: { sde: 1024 } }
  many: { row: 1, training: { manyToMany: true, temperature: 2 } }
