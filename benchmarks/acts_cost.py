"""Time and peak memory of `acts train` and `acts evaluate` on one core.

    python benchmarks/acts_cost.py RNNLG/data/original

The peer is torch's own LSTM as a language model of the same size, trained once for each direction
on the same sentences for as many epochs.
"""

import argparse
import tempfile
from pathlib import Path

from measuring import keep_to_one_core, measure
from printing import print_table

PEER = """
import sys, torch
from torch import nn
from jointnlg.acts.readers import read_data
said = sorted(read_data(sys.argv[1], "standard").templates["train"], key=len)
words = {word: n for n, word in enumerate(sorted({w for s in said for w in s}), 1)}
rows = [torch.tensor([0, *map(words.get, s), 0]) for s in said]
batches = [nn.utils.rnn.pad_sequence(rows[n : n + 32]) for n in range(0, len(rows), 32)]
size = len(words) + 1
net = nn.ModuleList([nn.Embedding(size, 80), nn.LSTM(80, 80), nn.Linear(80, size)])
optimiser = torch.optim.Adam(net.parameters(), 5e-3)
for batch in batches * 2 * int(sys.argv[2]):
    optimiser.zero_grad()
    logits = net[2](net[1](net[0](batch[:-1]))[0])
    nn.functional.cross_entropy(logits.flatten(0, 1), batch[1:].flatten()).backward()
    optimiser.step()
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, rows = parser.parse_args().data, []
    keep_to_one_core()
    for domain in (data / "restaurant", data / "hotel"):
        with tempfile.TemporaryDirectory() as out:
            training = measure("-m", "jointnlg", "acts", "train", domain, "--out", out)
            decoding = measure("-m", "jointnlg", "acts", "evaluate", out, domain)
            epochs = len(Path(out, "progress.csv").read_text().splitlines()) - 1
        costs = training, decoding, measure("-c", PEER, domain, epochs)
        rows.append((domain.name, epochs, *(f"{time} s, {size} MB" for time, size in costs)))
    header = "Domain", "Epochs", "`acts train`", "`acts evaluate`", "torch's plain LSTM"
    print_table("Cost on one core", header, rows)


if __name__ == "__main__":
    main()
