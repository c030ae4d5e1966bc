"""Writes a comparison's figures, tables and self-contained page."""

import base64
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import tomli_w
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from jointnlg.comparison import claims, controls, findings, report_tables
from jointnlg.comparison.analysis import SATURATED
from jointnlg.comparison.closed import RESULTS_FORMATS, RESULTS_VERSION
from jointnlg.comparison.conditions import MODES, PAPER, PAPER_DIFFERS
from jointnlg.comparison.paired_results import Trials
from jointnlg.comparison.plans import Entry
from jointnlg.comparison.portable import portable
from jointnlg.core.plotting import image
from jointnlg.core.rules import rules
from jointnlg.core.storage import Json, write_atomically, write_json
from jointnlg.evaluation.statistics import Estimate, estimate
from jointnlg.runs.figures import Curve, draw_curves, draw_tradeoff


def describe_settings(results: Json, condition: Entry) -> str:
    agent, reward = condition.agent, condition.env.reward
    heat = f" at temperature {agent.temperature:g}" if agent.policy == "anchored" else ""
    return (
        f"{'the preset ' + results['preset'] + ': ' if results['preset'] else ''}"
        f"{agent.policy} wording{heat}, {reward.probability} P(words), a reward weight of "
        f"{reward.weight:g}, {agent.episodes} training episodes and {results['test_episodes']} "
        f"unseen worlds for each seed, in the task {condition.env.kind}, on the corpus "
        f"{results['corpus']['name']} ({results['corpus']['checksum'][:8]}), under the rules "
        f"{results['rules']}"
    )


def _drift(curve: Curve) -> Estimate | None:
    """Estimate the change in reward between the last two fifths of training, in per cent."""
    fifth, rewards = len(curve.episodes) // 5, curve.values[:, :, 0]
    if not fifth:
        return None
    before, last = rewards[:, -2 * fifth : -fifth].mean(axis=1), rewards[:, -fifth:].mean(axis=1)
    return estimate(100 * (last - before) / abs(last.mean())) if last.mean() else None


def _write_figures(folder: Path, results: Json, curves: Sequence[Curve]) -> Json:
    """Write each figure, and return it for the page, both as it is and stacked for a phone."""
    figures: dict[str, Callable[[bool], Figure]] = {
        "curves": partial(draw_curves, curves),
        "curves-joint-isolated": partial(draw_curves, [c for c in curves if c.mode in MODES]),
        "tradeoff": partial(draw_tradeoff, results["conditions"]),
    }
    pictures = {}
    for name, draw in figures.items():
        write_atomically(folder / f"{name}.png", image(wide := draw(False), "png"))
        write_atomically(folder / f"{name}.svg", svg := image(wide, "svg"))
        pictures[name] = [
            "data:image/svg+xml;base64," + base64.b64encode(each).decode()
            for each in (svg, image(draw(True), "svg"))
        ]
    return pictures


def _write_tables(folder: Path, results: Json) -> dict[str, report_tables.Table]:
    tables = {
        "results": report_tables.conditions_table(results),
        "tests": report_tables.tests_table(results),
        "claims": report_tables.claims_table(results),
        "findings": report_tables.findings_table(results),
        "controls": report_tables.controls_table(results),
    }
    for name, table in tables.items():
        records = results["conditions" if name == "results" else name]
        write_atomically(folder / f"{name}.csv", report_tables.as_csv(records))
        write_atomically(folder / f"{name}.tex", report_tables.as_latex(table))
    return tables | {
        "ranking": report_tables.ranking_table(results),
        "other_rules": report_tables.other_rules_table(results),
    }


def _all_settings(conditions: Sequence[Entry]) -> str:
    first = conditions[0]
    settings = {"agent": first.agent.to_json(), "env": first.env.to_json()}
    settings["realisers"] = {each.label: each.realiser.to_json() for each in conditions}
    others = {c.mode: c.agent.to_json() for c in conditions if c.agent.kind != first.agent.kind}
    return tomli_w.dumps(_without_none(portable(settings | {"other_agents": others or None})))


def _without_none(table: Json) -> Json:
    """TOML has no word for a missing value."""
    given = {key: value for key, value in table.items() if value is not None}
    return {key: _without_none(x) if isinstance(x, dict) else x for key, x in given.items()}


def write_report(folder: Path, results: Json, conditions: Sequence[Entry], trials: Trials) -> None:
    """Write results.json, the tables, the figures and report.html."""
    write_json(folder / "results.json", RESULTS_FORMATS["comparison"], RESULTS_VERSION, results)
    finished = [each for each in conditions if trials[each.name] and not each.control]
    curves = [
        Curve.of(each.label, each.mode, [trial["curve"] for trial in trials[each.name].values()])
        for each in finished
    ]
    curves = [curve for curve in curves if len(curve.episodes)]
    notes = (n for c in finished for t in trials[c.name].values() for n in t.get("notes", ()))
    pages = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    page = pages.get_template("report.html.jinja").render(
        results=results,
        env=conditions[0].env,
        is_open=results["rules"] == rules(),
        realisers={each.label: each.realiser.kind for each in conditions},
        modes={each.mode for each in conditions},
        controls=controls.DESCRIPTIONS,
        summary=describe_settings(results, conditions[0]),
        rules={"claims": claims.RULE, "findings": findings.RULE},
        saturated=SATURATED,
        differences=PAPER_DIFFERS if results["preset"] == PAPER else (),
        tables=_write_tables(folder, results),
        pictures=_write_figures(folder, results, curves),
        drifts={
            f"{curve.realiser} {curve.mode}": report_tables.figure(*drift, 1, "+")
            for curve in curves
            if (drift := _drift(curve))
        },
        samples={
            each.name: next(iter(trials[each.name].values()))["dialogues"] for each in finished
        },
        note=next(notes, ""),
        settings=_all_settings(conditions),
    )
    write_atomically(folder / "report.html", page)
