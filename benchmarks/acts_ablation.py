"""Turns off one of a model's heuristics at a time, on the validation acts.

    python benchmarks/acts_ablation.py DATA --out DIR [--model lookup]

DATA and DIR are as for acts_data_sets.py. FewShotWOZ has five validation rows, so its training
acts are added, each without one slot. DIR gets the outputs that change, to be read.

Without each, the SC-LSTM has this BLEU. Brackets count the acts whose best sentence changes,
of 75, 238 and 97. FewShotWOZ's BLEU rests on five rows.

Without                   E2E         ViGGO        FewShotWOZ  What then happens
Nothing                   0.716       0.537        0.404
Every check               0.754 (18)  0.537 (10)   0.290 (92)  Slots are left out
The wider search          0.680 (16)  0.534 (4)    (0)         More is composed
Composing                 0.720 (2)   (0)          0 (95)      These acts are refused
Known runs of four words  (0)         (0)          0.323 (84)  Unchecked sentences pass
The check of subjects     (0)         0.537 (4)    (0)         A developer is called a game
The reader of values      (0)         0.537 (3)    0.374 (10)  The wrong question is asked
Polarity                  (0)         0.536 (3)    (0)         Yes is said for no
Cues                      (0)         (0)          (0)         14 look-ups change
Agreement                 0.712 (5)   0.534 (9)    (0)         "a average"
Style                     (0)         0.537 (50)   0.404 (97)  Capitals and spacing are wrong
Hints                     0.691 (40)  0.536 (166)
Lists                                 0.515 (201)
"""

import argparse
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from acts_data_sets import SETS, trained
from printing import print_table

from jointnlg import acts
from jointnlg.acts import corpus, lexicon
from jointnlg.acts import model as models
from jointnlg.acts.bleu import sacre_bleu
from jointnlg.acts.classifier import ValueReader
from jointnlg.acts.lexicon import Lexicon
from jointnlg.acts.models import inventory
from jointnlg.acts.models.phrasebook import Phrasebook
from jointnlg.acts.outputs import TOP
from jointnlg.acts.polarity import PolarityJudge
from jointnlg.acts.readers import read_data
from jointnlg.acts.style import Style

FEW = 40  # validation acts


def always(result):
    return lambda *_, **__: result


def unstyled(style, template, act, write=Style.write):
    return write(replace(style, spellings={}, endings={}, spaced=()), template, act)


# By name: decoding settings, and the functions that are replaced, each with its stand-in.
ABLATIONS = {
    "nothing": ({}, []),
    "every check": ({"verify": False}, []),
    "widening": ({"widen": 1}, []),
    "composing": ({}, [(Phrasebook, "compose", always(None))]),
    "known runs": ({}, [(inventory, "runs", always(set()))]),
    "kind of act": ({}, [(ValueReader, "shows_kind", always(True))]),
    "asides": ({}, [(inventory, "_asides", always(set()))]),
    "reader": ({}, [(Lexicon, "misread", always(set()))]),
    "reader's names": ({}, [(ValueReader, "_misnamed", always(()))]),
    "reader's own words": ({}, [(ValueReader, "has_word_for", always(True))]),
    "polarity": ({}, [(PolarityJudge, "doubts", always(set()))]),
    "cues": ({}, [(Lexicon, "is_foreign", always(False))]),
    "habits of acts": ({}, [(lexicon, "_place", always(""))]),
    "agreement": ({}, [(models, "agreed", lambda template, *_: template)]),
    "style": ({}, [(Style, "write", unstyled)]),
}
# Those that need a model of their own: the data that has such values, and what is replaced.
RETRAINED = {
    "hints": (("e2e", "viggo"), (lexicon, "_HINTS", 0)),
    "lists": (("viggo",), (corpus, "list_slots", always([]))),
}


class Remembering:
    """A model whose candidates are proposed once, and then serve every ablation."""

    def __init__(self, proposer) -> None:
        self._proposer, self._found = proposer, defaultdict(dict)

    def propose(self, some, decoding, rng):
        found = self._found[decoding.candidates]
        new = [act for act in some if act not in found]
        found.update(zip(new, self._proposer.propose(new, decoding, rng), strict=True))
        return [found[act] for act in some]


def validation(data: Path) -> dict:
    """Return acts with their references. An act that was made by dropping a slot has none."""
    parts, references = read_data(data, "standard").parts, defaultdict(list)
    for row in parts["valid"]:
        references[row.act].append(row.text)
    shorter = (
        replace(act, slots=act.slots[:at] + act.slots[at + 1 :])
        for act in (row.act for row in parts["train"])
        for at, slot in enumerate(act.slots)
        if sum(other.act == slot.act for other in act.slots) > 1
    )
    more = shorter if len(references) < FEW else ()
    return {act: references[act] for act in (*references, *more)}


def outputs(model: acts.Model, some: list, name: str) -> list[tuple[list[str], bool]]:
    """Return each act's best sentences, and whether they were composed."""
    changes, functions = ABLATIONS[name]
    with ExitStack() as stack:
        for each in functions:
            stack.enter_context(patch.object(*each))
        found = model._search(some, model._parts.settings.decoding.changed(**changes), 0)
        return [([*map(model._text, x[:TOP])], any(y.is_composed for y in x)) for x in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--model", default="sclstm")
    given, table, changes = parser.parse_args(), [], []
    for data in SETS:
        model = acts.load(trained(given.data, data, given.model, given.out))
        model._proposer = Remembering(model._proposer)
        references = validation(given.data / data)
        said = {name: outputs(model, [*references], name) for name in ABLATIONS}
        for name, (sets, replaced) in RETRAINED.items():
            if data in sets:
                with patch.object(*replaced):
                    folder = trained(given.data, data, given.model, given.out, f"-no-{name}")
                said[name] = outputs(acts.load(folder), [*references], "nothing")
        usual = [texts for texts, _ in said["nothing"]]
        for name, found in said.items():
            lists, composed = zip(*found, strict=True)
            best = ["".join(texts[:1]) for texts in lists]
            scored = [pair for pair in zip(best, references.values(), strict=True) if pair[1]]
            bleu, _ = sacre_bleu(*zip(*scored, strict=True))
            new = [
                (rank, f"{act.name} {sorted(act.meanings)}", text)
                for act, before, texts in zip(references, usual, lists, strict=True)
                for rank, text in enumerate(texts, 1)
                if name == "nothing" or text not in before[:rank]
            ]
            changes += ["\t".join(map(str, (data, name, *each))) + "\n" for each in new]
            changed = sum(x[:1] != y[:1] for x, y in zip(lists, usual, strict=True))
            counts = len(best), changed, sum(composed), best.count("")
            table.append((data, name, f"{bleu:.3f}", *counts))
    (given.out / f"ablation-{given.model}.tsv").write_text("".join(changes), "utf-8")
    header = "Data", "Without", "BLEU", "Acts", "Changed", "Composed", "Refused"
    print_table("Validation acts", header, table)


if __name__ == "__main__":
    main()
