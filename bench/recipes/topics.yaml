# Append to Multi30k's project file. docs/results.md has the command and the figures.
recipes:
  rnn: { row: 1, training: { arch: rnn } }
  rnn-ltr: { row: 1, against: rnn, training: { arch: rnn, topics: ltr } }
  rnn-etr: { row: 1, against: rnn, training: { arch: rnn, topics: etr } }
  rnn-sfltr: { row: 1, against: rnn, training: { arch: rnn, topics: sfltr } }
  rnn-dwcont: { row: 1, against: rnn, training: { arch: rnn, topics: dwcont } }
  rnn-tinmt: { row: 1, against: rnn, training: { arch: rnn, topics: tinmt } }
  rnn-ltr-10: { row: 1, against: rnn, training: { arch: rnn, topics: ltr, topicCount: 10 } }
  rnn-ltr-20: { row: 1, against: rnn, training: { arch: rnn, topics: ltr, topicCount: 20 } }
  rnn-ltr-80: { row: 1, against: rnn, training: { arch: rnn, topics: ltr, topicCount: 80 } }
  tanh: { row: 1, training: { outputLayer: tanh } }
  ltr: { row: 1, against: tanh, training: { topics: ltr } }
  ltr-words: { row: 1, against: tanh, training: { topics: ltr-words } }
  etr: { row: 1, against: tanh, training: { topics: etr } }
  sfltr: { row: 1, against: tanh, training: { topics: sfltr } }
  dwcont: { row: 1, against: tanh, training: { topics: dwcont } }
