"""A log's report as text."""

from collections.abc import Sequence

from jointnlg.cli.options import percent, print_table
from jointnlg.comparison.report_tables import figure
from jointnlg.core.storage import Json
from jointnlg.corpora.records import REACTIONS
from jointnlg.studies.findings import MEASURES, QUALITIES, QUESTIONS


def _table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    if rows:
        print(title)
        print_table([header, *rows])
        print()


def _p(p: float | None) -> str:
    return "" if p is None else "p < 0.0001" if p < 1e-4 else f"p = {p:.4f}"


def _test(t: float | None, df: int | None, p: float | None) -> str:
    statistic = "" if t is None else f"t({df}) = {t:.2f}, "
    return "" if p is None else f" ({statistic}{_p(p)})"


def print_findings(found: Json) -> None:
    """Print what ``play.findings.report`` returns."""
    who = found["who"]
    print(
        "What people did." if who == "people" else "What scripts did. These are not human results."
    )
    print(f"Players: {found['players']}. Raters: {found['raters']}.\n")
    _print_games(found["games"], who)
    for part in (found, *found["other_rules"]):
        where = f", under the rules {part['rules']}" if found["other_rules"] else ""
        _print_reactions(part["reactions"], who, where)
        _print_regression(part["paradise"], where)
    _print_ratings(found)
    print(*found["notes"], sep="\n")


def _print_regression(fit: Json | None, where: str) -> None:
    if fit:
        rows = [
            (name, figure(**each, digits=2) + _test(fit["t"][name], fit["df"], fit["p"][name]))
            for name, each in fit["coefficients"].items()
        ]
        rows += [(key, figure(fit[key], None, None, 2)) for key in ("r_squared", "success_weight")]
        title = f"The mean answer of {fit['questionnaires']} questionnaires, regressed (PARADISE)"
        _table(title + where, ("term", "weight [95% interval]"), rows)


def _print_games(systems: Sequence[Json], who: str) -> None:
    counts, rows = ("players", "games"), []
    for row in systems:
        observed = (figure(**row["observed"][name], digits=2) for name in MEASURES)
        rows.append((row["system"], who, *(str(row[key]) for key in counts), *observed))
        if simulated := row["simulated"]:
            rows.append(("", "simulated", "", "", *(f"{simulated[name]:.2f}" for name in MEASURES)))
    _table("Finished games, with 95% intervals", ("system", "follower", *counts, *MEASURES), rows)
    _table(
        "Games that were left unfinished, and the answers out of 5",
        ("system", "unfinished", *QUESTIONS),
        [
            (
                row["system"],
                str(row["unfinished"]),
                *(figure(row[q], None, None, 2) for q in QUESTIONS),
            )
            for row in systems
        ],
    )


def _print_reactions(types: Sequence[Json], who: str, where: str) -> None:
    rows = []
    for row in types:
        observed, simulated = (
            [percent(row[k][r]) for r in REACTIONS] for k in ("observed", "simulated")
        )
        rows.append((row["type"], who, str(row["instructions"]), *observed))
        rows.append(("", "simulated", "", *simulated))
    _table(
        f"Reactions to the same instructions{where}",
        ("type", "follower", "heard", *REACTIONS),
        rows,
    )


def _print_ratings(found: Json) -> None:
    _table(
        "Marks out of 3, with Student's t-tests against the first system",
        ("system", "raters", "sentences", *QUALITIES),
        [
            (
                *(str(row[key]) for key in ("system", "raters", "sentences")),
                *(
                    f"{row[q]:.2f}{_test(row[f'{q}_t'], row[f'{q}_df'], row[f'{q}_p'])}"
                    for q in QUALITIES
                ),
            )
            for row in found["quality"]
        ],
    )
    _table(
        "Preferences, with binomial tests",
        ("systems", "pairs", "first preferred", "with Holm's correction"),
        [
            (
                f"{row['one']}, {row['other']}",
                str(row["pairs"]),
                f"{percent(row['preferred'])} ({_p(row['p'])})",
                _p(row["p_holm"]),
            )
            for row in found["preferences"]
        ],
    )
