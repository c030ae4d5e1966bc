"""The look-up and the SC-LSTM on E2E, ViGGO and FewShotWOZ, and the truth of 50 outputs of each.

    python benchmarks/acts_data_sets.py DATA --out DIR

DATA holds the folders e2e, viggo and fewshotwoz/train. DIR keeps the models, their scores and their
outputs, so the command goes on where it stopped. It also gets the judged samples, to be read.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from random import Random

from acts_judge import VERDICTS, Judge
from printing import print_table

from jointnlg import acts

SETS = ("e2e", "viggo", "fewshotwoz/train")
SAMPLE = 50


def trained(data: Path, name: str, kind: str, out: Path) -> Path:
    """Return the folder of a model, which is trained unless it is there."""
    folder = out / f"{name.partition('/')[0]}-{kind}"
    if not folder.exists():
        acts.train(data / name, kind, out=folder)
    return folder


def scores(data: Path, folder: Path) -> dict:
    if not (path := folder.with_suffix(".json")).exists():
        found = acts.load(folder).evaluate(data, outputs=folder.with_suffix(".jsonl"))
        path.write_text(json.dumps(asdict(found)))
    return json.loads(path.read_text())


def sample(folder: Path) -> list[tuple[str, str]]:
    """Return random acts among those that were answered, each with its best output."""
    lines = map(json.loads, folder.with_suffix(".jsonl").read_text("utf-8").splitlines())
    answered = sorted({(x["act"], x["outputs"][0]) for x in lines if x["outputs"][0]})
    return Random(0).sample(answered, SAMPLE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    given, table, verdicts = parser.parse_args(), [], []
    judge = Judge(given.out)
    for name in SETS:
        for kind in ("lookup", "sclstm"):
            found = scores(given.data / name, trained(given.data, name, kind, given.out))
            shares = (f"{100 * found[x] / found['rows']:.1f}" for x in ("composed", "unanswered"))
            table.append((name, kind, f"{found['bleu']:.3f}", f"{found['err']:.2f}", *shares))
    print_table("Scores", ("Data", "Model", "BLEU", "ERR", "Composed %", "Refused %"), table)
    for name in SETS:
        folder = trained(given.data, name, "sclstm", given.out)
        judged = [(judge.verdict(*pair), *pair) for pair in sample(folder)]
        folder.with_suffix(".tsv").write_text("".join("\t".join(x) + "\n" for x in judged), "utf-8")
        verdicts.append((name, *(sum(x[0] == each for x in judged) for each in VERDICTS)))
    print_table(f"The judge on {SAMPLE} outputs of the SC-LSTM", ("Data", *VERDICTS), verdicts)


if __name__ == "__main__":
    main()
