"""Table 2 of Wen et al. (2015) and the harder measures, on the test splits.

    python benchmarks/acts_table.py RNNLG/data/original --out DIR

DIR keeps each trial's scores, so the command goes on where it stopped.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from joblib import Parallel, delayed
from printing import print_table

from jointnlg import acts
from jointnlg.core.storage import write_atomically
from jointnlg.evaluation.statistics import estimate

DOMAINS = ("restaurant", "hotel")
PAPER_FILE = str(Path(__file__).parents[1] / "realisers/acts-paper.toml")
PAPER = {  # its BLEU / ERR for each domain
    "handcrafted": ("0.451 / 0.0", "0.560 / 0.0"),
    "knn": ("0.602 / 0.87", "0.676 / 1.87"),
    "lookup": ("", ""),
    "classlm": ("0.627 / 8.70", "0.734 / 5.35"),
    "rnn": ("0.706 / 4.15", "0.813 / 3.14"),
    "lstm": ("0.714 / 1.79", "0.817 / 1.93"),
    "rnn-gated": ("0.710 / 1.52", "0.815 / 1.74"),
    "lstm-gated": ("0.717 / 0.63", "0.818 / 1.53"),
    "sclstm": ("0.711 / 0.62", "0.802 / 0.78"),
    "deep": ("0.731 / 0.46", "0.832 / 0.41"),
    PAPER_FILE: ("0.711 / 0.62", "0.802 / 0.78"),
}
HARDER = ("knn", "lookup", "classlm", "sclstm")
UNSEEDED = ("handcrafted", "lookup", "classlm")
DECODINGS = {
    "own": {},
    "no keywords": {"keywords": "none"},
    "unchecked": {"enforce_values": False, "slot_penalty": 0},
}


def trial(data: Path, model: str, split: str, seed: int, out: Path) -> dict:
    path = out / f"{data.name}-{Path(model).stem}-{split}-{seed}.json"
    if not path.exists():
        trained = acts.train(data, model, split=split, seed=seed)
        scores = {
            name: asdict(trained.evaluate(data, seed=seed, decoding=changes))
            for name, changes in DECODINGS.items()
        }
        write_atomically(path, json.dumps(scores))
    return json.loads(path.read_text())


def cell(trials: list[dict], decoding: str, measure: str, digits: int, scale: int = 1) -> str:
    mean, _, high = estimate([scale * each[decoding][measure] for each in trials])
    return f"{mean:.{digits}f}" + ("" if high is None else f" ± {high - mean:.{digits}f}")


def polarity(trials: list[dict]) -> str:
    people = 100 * trials[0]["own"]["human_polarity"]
    return f"{cell(trials, 'own', 'polarity', 1, 100)} ({people:.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=5)
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    rows = [(model, split) for model in HARDER for split in ("standard", "unseen")]
    rows += [(model, "standard") for model in PAPER if model not in HARDER]
    keys = [
        (domain, model, split, seed)
        for model, split in rows
        for seed in range(1 if model in UNSEEDED else given.seeds)
        for domain in DOMAINS
    ]
    done = Parallel(-1)(delayed(trial)(given.data / key[0], *key[1:], given.out) for key in keys)
    found: dict[tuple, list[dict]] = {}
    for key, scores in zip(keys, done, strict=True):
        found.setdefault(key[:3], []).append(scores)

    def scores(*key: str) -> list[str]:
        return [
            cell(found[key], "own", "bleu", 3),
            *(cell(found[key], d, "err", 2) for d in DECODINGS),
        ]

    header = ["BLEU", "ERR", "ERR, no keywords", "ERR, unchecked"]
    for number, domain in enumerate(DOMAINS):
        table = [[Path(m).stem, PAPER[m][number], *scores(domain, m, "standard")] for m in PAPER]
        print_table(domain, ["Model", "Paper", *header], table)
    pairs = [(domain, model) for domain in DOMAINS for model in HARDER]
    table = [[*pair, *scores(*pair, "unseen")] for pair in pairs]
    print_table("Unseen acts", ["Domain", "Model", *header], table)
    table = [
        [
            *pair,
            cell(standard, "own", "self_bleu", 3),
            cell(standard, "own", "distinct_bigrams", 0),
            cell(standard, "own", "novel", 1, 100),
            *(polarity(each) for each in (standard, found[*pair, "unseen"])),
        ]
        for pair in pairs
        for standard in [found[*pair, "standard"]]
    ]
    header = ["Self-BLEU", "Bigrams", "Novel %", "Polarity % (people)", "On unseen acts"]
    print_table("Diversity and polarity", ["Domain", "Model", *header], table)


if __name__ == "__main__":
    main()
