"""A log's report as text."""

from collections.abc import Sequence

from jointnlg.cli.options import percent, print_table
from jointnlg.comparison.report_tables import figure
from jointnlg.corpora.records import REACTIONS
from jointnlg.play.findings import QUALITIES, QUESTIONS
from jointnlg.storage import Json


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    if rows:
        print_table([header, *rows])
        print()


def _p(p: float | None) -> str:
    return "" if p is None else " (p < 0.0001)" if p < 1e-4 else f" (p = {p:.4f})"


def print_findings(found: Json) -> None:
    who = found["who"]
    print(
        "What people did.\n"
        if who == "people"
        else "What scripts did. These are not human results.\n"
    )
    measures = ("success", "turns", "satisfaction")
    _table(
        (
            "system",
            "games",
            "unfinished",
            *(f"{m}: simulated, {who}" for m in measures),
            *QUESTIONS,
        ),
        [
            (
                *(str(row[key]) for key in ("system", "games", "unfinished")),
                *(
                    f"{row['simulated'][m]:.2f}, {figure(**row['observed'][m], digits=2)}"
                    for m in measures
                ),
                *(figure(row[name], None, None, 2) for name in QUESTIONS),
            )
            for row in found["games"]
        ],
    )
    _table(
        (f"reactions: simulated, {who}", "instructions", *REACTIONS),
        [
            (
                row["type"],
                str(row["instructions"]),
                *(
                    f"{percent(row['simulated'][r])}, {percent(row['observed'][r])}"
                    for r in REACTIONS
                ),
            )
            for row in found["reactions"]
        ],
    )
    if fit := found["paradise"]:
        rows = [(name, figure(**each, digits=2)) for name, each in fit["coefficients"].items()]
        rows += [
            (name, figure(fit[name], None, None, 2)) for name in ("r_squared", "success_weight")
        ]
        _table((f"PARADISE, {fit['questionnaires']} questionnaires", ""), rows)
    _table(
        ("out of 3; t-tests against the first", "sentences", *QUALITIES),
        [
            (
                row["system"],
                str(row["sentences"]),
                *(f"{row[q]:.2f}{_p(row[f'{q}_p'])}" for q in QUALITIES),
            )
            for row in found["quality"]
        ],
    )
    _table(
        ("binomial tests", "pairs", "first preferred", "with Holm's correction"),
        [
            (
                f"{row['one']}, {row['other']}",
                str(row["pairs"]),
                percent(row["preferred"]) + _p(row["p"]),
                _p(row["p_holm"]),
            )
            for row in found["preferences"]
        ],
    )
    print(*found["notes"], sep="\n")
