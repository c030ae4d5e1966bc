"""A comparison's tables, for people, for spreadsheets and for LaTeX."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from jointnlg.comparison.gaps import REMOVED, WITHHELD
from jointnlg.comparison.measures import MEASURES
from jointnlg.core.storage import Json

SHOWN = ("success", "turns", "satisfaction", "reward", "kl_ratio", "unaided", "auc")
_OF_CONTROLS = (
    "success",
    "turns",
    "satisfaction",
    "probability",
    "cas",
    "reward",
    "kl_ratio",
    "auc",
)
_VERDICTS = {REMOVED: "removed by its control", WITHHELD: "withheld"}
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
    heading: str, rows: Mapping[str, Json], measures: Sequence[str], intervals: bool = True
) -> Table:
    """Tabulate these measures, given the summary of the trials behind each row by its name."""

    def cell(row: Json, measure: str) -> str:
        low, high = row["intervals"][measure] if intervals else (None, None)
        return figure(row[measure], low, high, MEASURES[measure].digits)

    return Table(
        [heading, "Seeds", *(MEASURES[each].heading for each in measures)],
        [[name, str(r["seeds"]), *(cell(r, m) for m in measures)] for name, r in rows.items()],
    )


def _by_name(rows: Iterable[Json]) -> dict[str, Json]:
    return {f"{row['realiser']} {row['mode']}": row for row in rows}


def conditions_table(results: Json, intervals: bool = True) -> Table:
    """Tabulate each realiser's conditions, from the highest reward to the lowest."""
    realisers = [row["realiser"] for row in results["conditions"]]
    rows = sorted(
        results["conditions"], key=lambda r: (realisers.index(r["realiser"]), -r["reward"])
    )
    return scores_table("Condition", _by_name(rows), SHOWN, intervals)


def controls_table(results: Json) -> Table:
    """Tabulate each realiser's controls below its joint policy."""
    realisers = [row["realiser"] for row in results["conditions"] + results["controls"]]
    rows = [row for row in results["conditions"] if row["mode"] == "joint"] + results["controls"]
    rows.sort(key=lambda row: realisers.index(row["realiser"]))
    return scores_table("Control", _by_name(rows), _OF_CONTROLS)


def other_rules_table(results: Json) -> Table:
    """Tabulate the trials that a folder holds under other rules than its main ones."""
    rows = {f"{r['realiser']} {r['mode']}, {r['rules']}": r for r in results["other_rules"]}
    return scores_table("Condition and rules", rows, SHOWN)


def sweep_table(results: Json, intervals: bool = True) -> Table:
    """Tabulate the points of a sweep."""
    keys = results["keys"]
    rows = {", ".join(as_text(point[key]) for key in keys): point for point in results["points"]}
    return scores_table(", ".join(keys), rows, SHOWN, intervals)


def as_text(value: object) -> str:
    """Write a setting's value as a settings file would, but text without quotes."""
    return value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)


def ranking_table(results: Json) -> Table:
    rows = [
        [
            f"{MEASURES[row['measure']].heading} under {row['realiser']}",
            ", ".join(row["order"]) or "saturated, so it ranks nothing",
        ]
        for row in results["ranking"]
    ]
    return Table(["Measure", "Best first"], rows)


def tests_table(results: Json) -> Table:
    rows = []
    for test in results["tests"]:
        heading, digits, *_ = MEASURES[test["measure"]]
        difference = figure(test["difference"], test["low"], test["high"], digits, "+")
        r = figure(test["r"], None, None, 2)
        rows.append([test["one"], test["other"], heading, difference, r, _p(test["p_holm"])])
    return Table(["Condition", "Against", "Measure", "Difference", "r", "p (Holm)"], rows)


def _gap(row: Json, prefix: str = "") -> str:
    return figure(row[f"{prefix}percent"], row[f"{prefix}low"], row[f"{prefix}high"], 1, "+")


def _verdict(row: Json) -> str:
    return _VERDICTS.get(row["control"], str(row["verdict"]))


def claims_table(results: Json) -> Table:
    rows = [
        [c["claim"], c["paper"], _gap(c), c["range"], _gap(c, "control_"), _verdict(c)]
        for c in results["claims"]
    ]
    return Table(["Claim", "Paper", "Measured (%)", "Range", "Control (%)", "Verdict"], rows)


def findings_table(results: Json) -> Table:
    rows = [
        [
            f["finding"],
            f["figure"],
            str(f["seeds"]),
            _gap(f),
            f["range"],
            _gap(f, "control_"),
            _verdict(f),
        ]
        for f in results["findings"]
    ]
    header = ["Finding", "Gap in", "Seeds", "Measured (%)", "Range", "Control (%)", "Verdict"]
    return Table(header, rows)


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
