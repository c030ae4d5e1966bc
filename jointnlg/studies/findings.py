"""What a log shows. People's games are never pooled with scripts', nor any under other rules."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from warnings import catch_warnings

import numpy as np
from scipy import stats
from statsmodels.regression.linear_model import OLS

from jointnlg.core.storage import Json
from jointnlg.corpora.records import REACTIONS
from jointnlg.evaluation.statistics import estimate, holm
from jointnlg.studies.records import Records
from jointnlg.studies.refit import FEWEST_REACTIONS

QUESTIONS = ("clear", "natural", "satisfied")
MEASURES = ("success", "turns", "satisfaction")
QUALITIES = ("informativeness", "naturalness")
TERMS = ("intercept", "success", "brevity")
FEWEST_GAMES, FEWEST_ANSWERS, FEWEST_RATINGS = 5, 20, 10


def reaction_of(instruction: Json) -> str | None:
    """As the simulator counts it: any reading is a performance. None if it was not heard.

    An instruction to stay where one is asks for no act, so it has no reaction either.
    """
    if instruction.get("stays"):
        return None
    observed: str = instruction["observed"]
    return "perform" if observed == "astray" else observed if observed in REACTIONS else None


def report(records: Records) -> Json:
    """Return the tables of `logs report`, and under ``notes`` what they leave out."""
    notes: list[str] = []
    if records.lacks_wal:
        notes.append(
            "The first release wrote this log. Unless its server was stopped by Ctrl-C, the last "
            "answers are in a file whose name ends in -wal. If there is one, put it beside the log."
        )
    if records.left_out:
        others = "scripts (see --scripted)" if records.who == "people" else "people"
        notes.append(f"{records.left_out} games or ratings by {others} are left out.")
    found: Json = {
        "who": records.who,
        "players": len({game["player"] for game in records.games}),
        "raters": len({rating["person"] for rating in records.ratings}),
        "games": [],
        "rules": None,
        "reactions": [],
        "paradise": None,
        "other_rules": [],
        "quality": [],
        "preferences": [],
    }
    if records.games:
        found["games"] = _games(records, notes)
        latest, *earlier = (_under(rules, records, notes) for rules in records.rules())
        found |= latest | {"other_rules": earlier}
        if earlier:
            notes.append(
                "The games were played under several rules, which are never pooled. "
                f"The latest game's are {latest['rules']}."
            )
    if records.ratings:
        found |= {
            "quality": _quality(records.ratings),
            "preferences": _preferences(records.ratings, notes),
        }
    if not (records.games or records.ratings):
        notes.append(f"There is no game and no rating by {records.who}.")
    return found | {"notes": notes}


def _under(rules: str, records: Records, notes: list[str]) -> Json:
    """Return the findings that pool the systems, from the games under one set of rules."""
    said = [each for each in records.instructions if each["rules"] == rules]
    answered = [each for each in records.games if each["rules"] == rules and "satisfied" in each]
    own: list[str] = []
    found = {
        "rules": rules,
        "reactions": _reactions(said, own),
        "paradise": paradise(answered, own),
    }
    where = f"Under the rules {rules}: " if len(records.rules()) > 1 else ""
    notes += [where + note for note in own]
    return found


def _games(records: Records, notes: list[str]) -> list[Json]:
    rows = []
    for system, simulated in records.simulated.items():
        begun = [game for game in records.games if game["system"] == system]
        games = [game | {"success": game["ending"] == "won"} for game in begun if "turns" in game]
        if len(games) < FEWEST_GAMES:
            notes.append(
                f"Too little data: {system} has {len(games)} finished games "
                f"of the {FEWEST_GAMES} needed."
            )
            continue
        observed = {name: estimate([game[name] for game in games])._asdict() for name in MEASURES}
        bounds = stats.binomtest(sum(g["success"] for g in games), len(games)).proportion_ci(
            method="wilson"
        )
        observed["success"] |= {"low": float(bounds.low), "high": float(bounds.high)}
        answered = [game for game in games if "satisfied" in game]
        rows.append(
            {
                "system": system,
                "rules": games[0]["rules"],
                "players": len({game["player"] for game in games}),
                "games": len(games),
                "unfinished": len(begun) - len(games),
                "simulated": simulated,
                "observed": observed,
            }
            | {
                name: fmean(game[name] for game in answered) if answered else None
                for name in QUESTIONS
            }
        )
    return rows


def _reactions(instructions: Sequence[Json], notes: list[str]) -> list[Json]:
    groups: dict[str, list[Json]] = defaultdict(list)
    for each in instructions:
        if reaction_of(each) and each["type"] != "warn":
            groups["all"].append(each)
            groups[each["type"]].append(each)
    if few := [name for name, each in groups.items() if len(each) < FEWEST_REACTIONS]:
        notes.append(f"Too little data: under {FEWEST_REACTIONS} reactions for {', '.join(few)}.")
    return [
        {
            "type": name,
            "instructions": len(group),
            "simulated": {
                r: fmean(each["predicted"][n] for each in group) for n, r in enumerate(REACTIONS)
            },
            "observed": {r: fmean(reaction_of(each) == r for each in group) for r in REACTIONS},
        }
        for name, group in sorted(groups.items())
        if name not in few
    ]


def paradise(games: Sequence[Json], notes: list[str]) -> Json | None:
    """Least squares of the mean answer on graded success and brevity, as in PARADISE."""
    design = np.array([[1, game["graded_success"], game["brevity"]] for game in games])
    if len(games) < FEWEST_ANSWERS:
        notes.append(
            f"Too little data: the satisfaction weights need {FEWEST_ANSWERS} questionnaires, "
            f"and there are {len(games)}."
        )
        return None
    answers = np.array([(fmean(game[name] for name in QUESTIONS) - 1) / 4 for game in games])
    if np.linalg.matrix_rank(design) < 3 or not np.ptp(answers):
        notes.append(
            "Too little data: the satisfaction weights need games that differ "
            "in success, turns and answers."
        )
        return None
    fit = OLS(answers, design).fit()
    bounds, (success, brevity) = fit.conf_int(), np.maximum(fit.params[1:], 0)
    usable = bool((bounds[1:, 0] > 0).any())
    if not usable:
        notes.append(
            "Neither success nor brevity raises the answers measurably, "
            "so the weights are not refitted."
        )
    return {
        "questionnaires": len(games),
        "r_squared": float(fit.rsquared),
        "df": int(fit.df_resid),
        "t": {name: _finite(t) for name, t in zip(TERMS, fit.tvalues, strict=True)},
        "p": {name: _finite(p) for name, p in zip(TERMS, fit.pvalues, strict=True)},
        "coefficients": {
            name: {"mean": float(w), "low": float(low), "high": float(high)}
            for name, w, (low, high) in zip(TERMS, fit.params, bounds, strict=True)
        },
        "success_weight": float(success / (success + brevity)) if usable else None,
    }


def _quality(ratings: Sequence[Json]) -> list[Json]:
    """Table 3: means, and two-tailed Student's t-tests against the system with the best mean."""
    scores: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for rating in ratings:
        for side, system in enumerate((rating["first"], rating["second"])):
            for quality in QUALITIES:
                scores[system][quality].append(rating[quality][side])
    best = max(sorted(scores), key=lambda system: sum(map(fmean, scores[system].values())))
    rows = []
    for system in sorted(scores, key=lambda system: (system != best, system)):
        row: Json = {
            "system": system,
            "against": best,
            "raters": len({r["person"] for r in ratings if system in (r["first"], r["second"])}),
            "sentences": len(scores[system][QUALITIES[0]]),
        }
        for quality, own in scores[system].items():
            other = scores[best][quality]
            tested = system != best and min(len(own), len(other)) >= FEWEST_RATINGS
            t, df, p = _t_test(own, other) if tested else (None, None, None)
            row |= {quality: fmean(own), f"{quality}_t": t, f"{quality}_df": df, f"{quality}_p": p}
        rows.append(row)
    return rows


def _t_test(own: Sequence[int], other: Sequence[int]) -> tuple[float | None, int, float]:
    """Return Student's t, its degrees of freedom and p. Marks that never vary have no t."""
    df = len(own) + len(other) - 2
    if not (np.ptp(own) or np.ptp(other)):
        return None, df, float(own[0] == other[0])
    with catch_warnings(action="ignore", category=RuntimeWarning):  # of one side that is constant
        found = stats.ttest_ind(own, other)
    return float(found.statistic), df, float(found.pvalue)


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def _preferences(ratings: Sequence[Json], notes: list[str]) -> list[Json]:
    """Table 4: two-tailed binomial tests."""
    choices = [(r["first"], r["second"])[:: -1 if r["preferred"] else 1] for r in ratings]
    rows = []
    for one, other in combinations(sorted({system for each in choices for system in each}), 2):
        won, count = (
            choices.count((one, other)),
            choices.count((one, other)) + choices.count((other, one)),
        )
        if count < FEWEST_RATINGS:
            notes.append(
                f"Too little data: {one} and {other} met {count} times "
                f"of the {FEWEST_RATINGS} needed."
            )
        else:
            p = float(stats.binomtest(won, count).pvalue)
            rows.append(
                {"one": one, "other": other, "pairs": count, "preferred": won / count, "p": p}
            )
    return [
        row | {"p_holm": p} for row, p in zip(rows, holm([row["p"] for row in rows]), strict=True)
    ]
