"""A comparison's tables, for people, for spreadsheets and for LaTeX."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jointnlg.comparison.claims import NOT_REPRODUCED, REPRODUCED
from jointnlg.comparison.controls import DESCRIPTIONS
from jointnlg.comparison.findings import REMOVED, WITHHELD
from jointnlg.comparison.measures import FOLLOWERS, MEASURES
from jointnlg.core.storage import Json
from jointnlg.evaluation.statistics import Estimate

# A column is a measure, or a kind of follower and a measure. "all" is the mean of both kinds.
SCORES = ("success", "turns", "reward")
BESIDE = ("familiar reward", "all reward")
NATURAL = ("kl", "human_kl", "auc", "auc_wording", "unsaid")
_VERDICTS = {REPRODUCED: "Reproduced", NOT_REPRODUCED: "Contradicted"}
_WHY = {REMOVED: "Unclear: a control removes the gap", WITHHELD: "Unclear: no control was run"}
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


def scores_table(
    heading: str, rows: Mapping[str, Json], columns: Sequence[str], intervals: bool = True
) -> Table:
    """Tabulate the summaries of trials by their names, leaving out columns that nothing fills.

    A plain measure is the strangers', if they were scored apart in it.
    """

    def cell(row: Json, column: str) -> str:
        kind, _, measure = column.rpartition(" ")
        if not kind:
            scores = row["strangers"] if measure in (row["strangers"] or ()) else row
        else:
            scores = row["familiar"] and row["strangers"] and row.get(kind, row)
        if not scores or scores[measure] is None:
            return ""
        low, high = scores["intervals"][measure] if intervals else (None, None)
        return Estimate(scores[measure], low, high).text(MEASURES[measure].digits)

    def title(column: str) -> str:
        kind, _, measure = column.rpartition(" ")
        return MEASURES[measure].heading + (f", {kind}" if kind else "")

    filled = [each for each in columns if any(cell(row, each) for row in rows.values())]
    return Table(
        [heading, "Seeds", *map(title, filled)],
        [[name, str(r["seeds"]), *(cell(r, c) or "-" for c in filled)] for name, r in rows.items()],
    )


def ranked(results: Json) -> dict[str, Json]:
    """Return each realiser's conditions by name, from the highest reward to the lowest."""
    realisers = [row["realiser"] for row in results["conditions"]]
    rows = sorted(
        results["conditions"],
        key=lambda row: (realisers.index(row["realiser"]), -(row["strangers"] or row)["reward"]),
    )
    return {f"{row['realiser']} {row['mode']}": row for row in rows}


def conditions_table(results: Json, intervals: bool = True) -> Table:
    columns = (*SCORES, *BESIDE, "unaided", "kl", "human_kl", "auc")
    return scores_table("Condition", ranked(results), columns, intervals)


def controls_table(results: Json) -> Table:
    """Tabulate each realiser's controls below its joint learner."""
    joint = [row for row in results["conditions"] if row["mode"] == "joint"]
    rows = sorted(joint + results["controls"], key=lambda row: row["realiser"])
    named = {f"{r['realiser']}, {DESCRIPTIONS.get(r['mode'], r['mode'])}": r for r in rows}
    return scores_table("Control", named, SCORES)


def sweep_table(results: Json, intervals: bool = True) -> Table:
    keys = results["keys"]
    rows = {", ".join(as_text(point[key]) for key in keys): point for point in results["points"]}
    columns = (*SCORES, *BESIDE, "unaided", "kl_ratio", "auc")
    return scores_table(", ".join(keys), rows, columns, intervals)


def as_text(value: object) -> str:
    """Write a setting's value as a settings file would, but text without quotes."""
    return value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)


def tests_table(results: Json) -> Table:
    rows = []
    for test in results["tests"]:
        heading, digits, *_ = MEASURES[test["measure"]]
        difference = figure(test["difference"], test["low"], test["high"], digits, "+")
        r = figure(test["r"], None, None, 2)
        rows.append([test["one"], test["other"], heading, difference, r, _p(test["p_holm"])])
    return Table(["Condition", "Against", "Measure", "Difference", "r", "p (Holm)"], rows)


def _percent(row: Json) -> str:
    ours = Estimate(row["percent"], row["low"], row["high"])
    return "-" if row["percent"] is None else ours.text(1, "+", "%")


def claims_table(results: Json) -> Table:
    """Tabulate the claims that were tested."""
    rows = [
        [
            each["claim"],
            _VERDICTS.get(each["verdict"]) or _WHY.get(each.get("control"), "Unclear"),
            each["paper"],
            _percent(each),
        ]
        for each in results["claims"]
        if each["seeds"]
    ]
    return Table(["Claim", "Verdict", "Paper's gap", "Our gap"], rows)


def findings_table(results: Json) -> Table:
    rows = [
        [each["question"], each["realiser"], _percent(each), each["verdict"]]
        for each in results["findings"]
        if each["seeds"]
    ]
    return Table(["Question", "Realiser", "Gap", "Verdict"], rows)


def _flat(record: Json) -> Json:
    """Give a column to each end of an interval, and to each score of each kind of follower."""
    row = {key: value for key, value in record.items() if not isinstance(value, dict | list)}
    for measure, (low, high) in record.get("intervals", {}).items():
        row |= {f"{measure}_low": low, f"{measure}_high": high}
    for kind in (each for each in FOLLOWERS if each in record):
        row.pop(kind, None)
        row |= {f"{kind}_{key}": value for key, value in _flat(record[kind] or {}).items()}
    return row


def as_csv(records: Sequence[Json]) -> str:
    """Return CSV at full precision. Text that looks like a formula gets an apostrophe."""
    flat = [_flat(record) for record in records]
    columns = list(dict.fromkeys(key for row in flat for key in row))
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerows([columns] if flat else [])
    for row in flat:
        writer.writerow(
            f"'{cell}"
            if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
            else cell
            for each in map(row.get, columns)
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
