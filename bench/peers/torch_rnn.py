"""Kindred's attention RNN in PyTorch, on the data, flags and training loop of torch_nmt.py. It only trains."""

import math

import torch
import torch.nn.functional as F
import torch_nmt
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


class Rnn(nn.Module):
    def __init__(self, args, vocabulary):
        super().__init__()
        width = args.width
        self.embedding = nn.Embedding(vocabulary, width)
        nn.init.normal_(self.embedding.weight, std=width**-0.5)
        self.encoder = nn.GRU(width, width, batch_first=True, bidirectional=True)
        self.initial, self.keys = (nn.Linear(2 * width, width, bias=False) for _ in range(2))
        self.query, self.score = nn.Linear(width, width, bias=False), nn.Linear(width, 1, bias=False)
        self.cell = nn.GRUCell(3 * width, width)
        self.output = nn.Linear(4 * width, width, bias=False)
        self.drop = nn.Dropout(args.dropout)

    def embed(self, ids):
        return self.drop(self.embedding(ids) * math.sqrt(self.embedding.embedding_dim))

    def encode(self, source):
        present = source != torch_nmt.PAD
        lengths = present.sum(1)
        packed = pack_padded_sequence(self.embed(source), lengths, batch_first=True, enforce_sorted=False)
        values = self.drop(pad_packed_sequence(self.encoder(packed)[0], batch_first=True)[0])
        state = torch.tanh(self.initial(values.sum(1) / lengths[:, None]))
        return state, self.keys(values), values, (~present)[:, None] * -1e9

    def decode(self, target, state, keys, values, mask):
        words, seen = self.embed(target), []
        for word in words.unbind(1):
            scores = self.score(torch.tanh(keys + self.query(state)[:, None])).transpose(1, 2)
            context = torch.bmm((scores + mask).softmax(-1), values)[:, 0]
            state = self.cell(torch.cat([word, context], 1), state)
            seen.append(torch.cat([state, context], 1))
        x = torch.tanh(self.output(torch.cat([torch.stack(seen, 1), words], 2)))
        return F.linear(self.drop(x), self.embedding.weight)


if __name__ == "__main__":
    torch_nmt.Transformer = Rnn
    torch_nmt.main()
