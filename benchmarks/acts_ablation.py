"""Turns off one of the SC-LSTM's checks at a time, on a sample of validation acts.

    python benchmarks/acts_ablation.py DATA --out DIR

DATA and DIR are as for acts_data_sets.py. FewShotWOZ has five validation rows, so its sample is
filled up with its training acts, each without one slot. DIR gets the outputs that change.
"""

import argparse
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from random import Random
from unittest.mock import patch

from acts_data_sets import SETS, trained
from printing import print_table

from jointnlg import acts
from jointnlg.acts.bleu import sacre_bleu
from jointnlg.acts.classifier import ValueReader
from jointnlg.acts.models.inventory import Inventory
from jointnlg.acts.models.phrasebook import Phrasebook
from jointnlg.acts.polarity import PolarityJudge
from jointnlg.acts.readers import read_data

SAMPLE = 80
# By name: decoding settings, and the methods that are replaced with what they then return.
ABLATIONS = {
    "nothing": ({}, []),
    "verify": ({"verify": False}, []),
    "widen": ({"widen": 1}, []),
    "composing": ({}, [(Phrasebook, "compose", None)]),
    "reader": ({}, [(ValueReader, "errors", set())]),
    "polarity": ({}, [(PolarityJudge, "doubts", set())]),
    "soundness": ({}, [(Inventory, "is_sound", True)]),
    "cues": ({}, []),
}


def validation(data: Path) -> dict:
    """Return acts with their references. An act that was made by dropping a slot has none."""
    parts, references = read_data(data, "standard").parts, defaultdict(list)
    for row in parts["valid"]:
        references[row.act].append(row.text)
    chosen = Random(0).sample([*references], min(SAMPLE, len(references)))
    shorter = (
        replace(row.act, slots=row.act.slots[:at] + row.act.slots[at + 1 :])
        for at in range(3)
        for row in parts["train"]
        if len(row.act.slots) > 2 and len(row.act.names) == 1
    )
    more = [*dict.fromkeys(shorter)] if len(references) < SAMPLE / 2 else []
    return {act: references[act] for act in (*chosen, *more)}


def outputs(folder: Path, some: list, name: str) -> list[tuple[str, bool]]:
    """Return each act's best sentence, and whether it was composed."""
    model, (changes, methods) = acts.load(folder), ABLATIONS[name]
    if name == "cues":
        model._parts.inventory.lexicon.cues.clear()
    with ExitStack() as stack:
        for owner, method, result in methods:
            stack.enter_context(patch.object(owner, method, lambda *_, x=result, **__: x))
        found = model._search(some, model._parts.settings.decoding.changed(**changes), 0)
        return [(model._text(x[0]), x[0].is_composed) if x else ("", False) for x in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    given, table, changes = parser.parse_args(), [], []
    for data in SETS:
        folder = trained(given.data, data, "sclstm", given.out)
        references = validation(given.data / data)
        said = {name: outputs(folder, [*references], name) for name in ABLATIONS}
        for name, found in said.items():
            texts, composed = zip(*found, strict=True)
            scored = [pair for pair in zip(texts, references.values(), strict=True) if pair[1]]
            bleu, _ = sacre_bleu(*zip(*scored, strict=True))
            lines = [
                f"{data}\t{name}\t{act.name} {sorted(act.meanings)}\t{usual}\t{text}\n"
                for act, (usual, _), text in zip(references, said["nothing"], texts, strict=True)
                if text != usual
            ]
            changes += lines
            counts = len(texts), len(lines), sum(composed), texts.count("")
            table.append((data, name, f"{bleu:.3f}", *counts))
    (given.out / "ablation.tsv").write_text("".join(changes), "utf-8")
    header = "Data", "Without", "BLEU", "Acts", "Changed", "Composed", "Refused"
    print_table("Validation acts", header, table)


if __name__ == "__main__":
    main()
