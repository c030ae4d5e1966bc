"""How the defaults were chosen: one change at a time, scored on the validation split alone.

python benchmarks/acts_validation.py RNNLG/data/original
"""

import argparse
from pathlib import Path

from joblib import Parallel, delayed
from printing import print_table

from jointnlg import acts

DOMAINS = ("restaurant", "hotel")
DECODINGS = [
    {},
    *({"normalise": power} for power in (0, 0.25, 0.75, 1)),
    {"enforce_values": False},
    {"search": "sample"},
    {"keywords": "learnt"},
    {"keywords": "none"},
]
TRIALS = [
    ({"kind": "sclstm"}, DECODINGS),
    ({"kind": "deep"}, [{}]),
    ({"kind": "sclstm", "backward": False}, [{}]),
    ({"kind": "sclstm", "dropout": 0.5}, [{}]),
    ({"kind": "sclstm", "upsample": 10}, [{}]),
    ({"kind": "sclstm", "hidden": 48, "embedding": 48}, [{}]),
    ({"kind": "sclstm", "l2": 1e-3}, [{}]),
    *(({"kind": "classlm", "classes": each}, [{}]) for each in ("name", "unquoted", "act")),
    ({"kind": "classlm"}, [{"enforce_values": True}]),
    ({"kind": "lookup"}, [{}, {"slot_penalty": 0}]),
]


def trial(data, settings, decodings):
    model = acts.train(data, settings)
    return [model.evaluate(data, part="valid", decoding=each) for each in decodings]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    jobs = (delayed(trial)(data / domain, *each) for each in TRIALS for domain in DOMAINS)
    results, rows = iter(Parallel(-1)(jobs)), []
    for settings, decodings in TRIALS:
        for decoding, *scores in zip(decodings, *(next(results) for _ in DOMAINS), strict=True):
            kind, *changes = (settings | decoding).items()
            name = ", ".join([kind[1], *(f"{key} {value}" for key, value in changes)])
            rows.append([name, *(f"{each.bleu:.3f} / {each.err:.2f}" for each in scores)])
    print_table("BLEU / ERR % on the validation split, seed 0", ["Model", *DOMAINS], rows)


if __name__ == "__main__":
    main()
