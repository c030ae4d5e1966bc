"""CPU seconds to read a table, learn a look-up and fill its sentences, with values that all differ.

    python benchmarks/acts_scale.py ViGGO/train.csv

Each row's name, developer, year, date and specifier get a number of their own, in the act and in
the sentence. The table is repeated up to a tenth of, once and ten times the rows of ViGGO.
"""

import argparse
import csv
import re
import tempfile
import time
from itertools import cycle, islice, pairwise
from pathlib import Path

from printing import print_table

from jointnlg import acts
from jointnlg.acts.readers import read_data
from jointnlg.acts.style import Style

OPEN = re.compile(r"\b(?:name|developer|release_year|exp_release_date|specifier)\[([^]]+)\]")


def renamed(act: str, text: str, number: int) -> tuple[str, str]:
    for value in OPEN.findall(act):
        act = act.replace(f"[{value}]", f"[{value} x{number}]")
        text = text.replace(value, f"{value} x{number}")
    return act, text


def seconds(path: Path) -> list[float]:
    times = [time.process_time()]
    corpus = read_data(path, "standard")
    pairs = [pair for part in corpus.parts for pair in corpus.aligned(part)]
    times.append(time.process_time())
    style = Style.of(corpus)
    for act, template in pairs:
        style.write(template, act)
    times.append(time.process_time())
    acts.train(path, "lookup")
    times.append(time.process_time())
    return [after - before for before, after in pairwise(times)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--rows", type=int, nargs="+", default=(690, 6900, 69_000))
    given, table = parser.parse_args(), []
    with given.table.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    with tempfile.TemporaryDirectory() as folder:
        for size in given.rows:
            with (path := Path(folder, "acts.csv")).open("w", encoding="utf-8", newline="") as file:
                some = (renamed(*row, n) for n, row in enumerate(islice(cycle(rows), size)))
                csv.writer(file).writerows([header, *some])
            table.append((size, *(f"{each:.2f}" for each in seconds(path))))
    print_table("CPU seconds", ("Rows", "Reading", "Filling", "Training a look-up"), table)


if __name__ == "__main__":
    main()
