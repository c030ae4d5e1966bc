"""A comparison's three tables, for people, for spreadsheets and for LaTeX."""

import csv
import io
from collections.abc import Sequence
from typing import NamedTuple

from jointnlg.storage import Json

# For each measure that the tables show: its heading, and its number of decimals.
HEADINGS = {
    "success": ("Success", 3),
    "turns": ("Turns", 2),
    "satisfaction": ("Satisfaction", 3),
    "reward": ("Reward", 1),
    "kl_ratio": ("KL ratio", 2),
}
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "\u00b1": r"$\pm$"}
)


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def figure(
    mean: float | None, low: float | None, high: float | None, digits: int, sign: str = ""
) -> str:
    """Format a mean with its interval, or a dash if there is none."""
    if mean is None:
        return "-"
    bounds = (
        "" if low is None or high is None else f" [{low:{sign}.{digits}f}, {high:{sign}.{digits}f}]"
    )
    return f"{mean:{sign}.{digits}f}{bounds}"


def _p(p: float | None) -> str:
    return "-" if p is None else "<0.0001" if p < 0.0001 else f"{p:.4f}"


def conditions_table(results: Json, intervals: bool = True) -> Table:
    def cell(row: Json, measure: str) -> str:
        low, high = row["intervals"][measure] if intervals else (None, None)
        return figure(row[measure], low, high, HEADINGS[measure][1])

    return Table(
        ["Condition", "Seeds", *(heading for heading, _ in HEADINGS.values())],
        [
            [
                f"{row['realiser']} {row['mode']}",
                str(row["seeds"]),
                *(cell(row, m) for m in HEADINGS),
            ]
            for row in results["conditions"]
        ],
    )


def tests_table(results: Json) -> Table:
    rows = []
    for test in results["tests"]:
        heading, digits = HEADINGS[test["measure"]]
        difference = figure(test["difference"], test["low"], test["high"], digits, "+")
        r = figure(test["r"], None, None, 2)
        rows.append([test["one"], test["other"], heading, difference, r, _p(test["p_holm"])])
    return Table(["Condition", "Against", "Measure", "Difference", "r", "p (Holm)"], rows)


def claims_table(results: Json) -> Table:
    rows = [
        [
            c["claim"],
            c["paper"],
            figure(c["percent"], c["low"], c["high"], 1, "+"),
            c["range"],
            c["verdict"],
        ]
        for c in results["claims"]
    ]
    return Table(["Claim", "Paper", "Measured (%)", "Range", "Verdict"], rows)


def as_csv(records: Sequence[Json]) -> str:
    """Return CSV at full precision. Text that looks like a formula gets an apostrophe."""
    flat = []
    for record in records:
        row = {key: value for key, value in record.items() if not isinstance(value, dict | list)}
        for measure, (low, high) in record.get("intervals", {}).items():
            row |= {f"{measure}_low": low, f"{measure}_high": high}
        flat.append(row)
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerows([list(row) for row in flat[:1]])
    for row in flat:
        writer.writerow(
            f"'{cell}"
            if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
            else cell
            for each in row.values()
            for cell in [each.replace("\r", "\n") if isinstance(each, str) else each]
        )
    return file.getvalue()


def as_latex(table: Table) -> str:
    """Return a LaTeX tabular for the booktabs package."""

    def line(cells: Sequence[str]) -> str:
        # The braces keep a cell that begins with "[" or "*" from joining the line break above.
        return " & ".join("{" + cell.translate(_LATEX) + "}" for cell in cells) + r" \\"

    top = [rf"\begin{{tabular}}{{{'l' * len(table.header)}}}", r"\toprule", line(table.header)]
    return "\n".join(
        [*top, r"\midrule", *map(line, table.rows), r"\bottomrule", "\\end{tabular}\n"]
    )
