"""Controls of the naturalness measures: real directions must pass, and spoilt ones must fail.

python benchmarks/naturalness_controls.py R2R_FOLDER [--sail FOLDER] [--fitting] [--seeds N]

The texts come from R2R's fitting buildings, and the reference is the held-out ones. With --fitting,
11 of the fitting buildings are the reference instead, so that a design can be tried without
touching the held-out ones. --sail adds the routes of SAIL's writers, who are people too but
describe another world.
"""

import argparse
import random
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from printing import print_table

from jointnlg.core.pseudonyms import pseudonym
from jointnlg.corpora.phrases import CorpusParser
from jointnlg.corpora.r2r import clauses, read_r2r
from jointnlg.corpora.sail import read_examples
from jointnlg.corpora.tables import builtin_tables, tabulate
from jointnlg.evaluation.naturalness import report
from jointnlg.evaluation.samples import sample_of_lines
from jointnlg.language.grammar import builtin_grammar

MEASURES = ("ratio", "people_ratio", "auc", "auc_wording", "auc_all", "unsaid")


def controls(directions: list[str], rng: random.Random) -> dict[str, list[str]]:
    def shuffled(text: str) -> str:
        return " ".join(rng.sample(text.split(), len(text.split())))

    cut = [[text for text, _ in clauses(each)] for each in directions]
    lines = [text for each in cut for text in each]
    common, weights = zip(*Counter(lines).most_common(25), strict=True)
    return {
        "Real directions": directions,
        "Their clauses, one on a line": lines,
        "Their 25 commonest clauses": rng.choices(common, weights, k=len(lines)),
        "Every second direction's words shuffled": [
            shuffled(each) if n % 2 else each for n, each in enumerate(directions)
        ],
        "Every second clause's words shuffled": [
            shuffled(each) if n % 2 else each for n, each in enumerate(lines)
        ],
    }


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("r2r", type=Path)
    options.add_argument("--sail", type=Path)
    options.add_argument("--fitting", action="store_true")
    options.add_argument("--seeds", type=int, default=5)
    options.add_argument("--directions", type=int, default=1000)
    given = options.parse_args()
    corpus, grammar, tables = read_r2r(given.r2r), builtin_grammar(), builtin_tables("r2r")
    if given.fitting:
        speakers = sorted({each.speaker for each in corpus.records})
        fitting = [name for name in speakers if pseudonym(name) in tables.fitting]
        records = tuple(each for each in corpus.records if each.speaker in fitting)
        tables = tabulate(replace(corpus, records=records, held_out=(*fitting[::5][:11],)), grammar)
    others, parser = set(tables.fitting), CorpusParser(grammar)
    directions = [text for speaker, text in corpus.directions if pseudonym(speaker) in others]
    found, others_text = defaultdict(list), {}
    if given.sail:
        routes = read_examples(given.sail / "data/Paragraph.xml")
        others_text[f"SAIL's {len(routes)} routes"] = [each.text for each in routes]
    for seed in range(given.seeds):
        rng = random.Random(seed)
        texts = controls(rng.sample(directions, given.directions), rng) | others_text
        for name, lines in texts.items():
            found[name].append(
                report(sample_of_lines(lines, tables, parser), tables, grammar, seed)
            )

    def cell(values: list[float | None]) -> str:
        known = [each for each in values if each is not None]
        return f"{fmean(known):.2f} ({min(known):.2f} to {max(known):.2f})" if known else "none"

    print_table(
        f"{given.directions} directions: the mean and the range of {given.seeds} seeds",
        ("Text", *MEASURES),
        [
            (name, *(cell([getattr(each, key) for each in results]) for key in MEASURES))
            for name, results in found.items()
        ],
    )


if __name__ == "__main__":
    main()
