"""Writes a comparison's figures, tables and self-contained page."""

import base64
from collections.abc import Sequence
from pathlib import Path

import tomli_w
from jinja2 import Environment, PackageLoader, StrictUndefined

from jointnlg.agents.hsmq_settings import HSMQSettings
from jointnlg.comparison import report_tables
from jointnlg.comparison.claims import RULE
from jointnlg.comparison.conditions import MODES, PAPER, PAPER_DIFFERS, Condition
from jointnlg.comparison.paired_results import Trials
from jointnlg.plotting import image
from jointnlg.runs.figures import Curve, draw_curves, draw_tradeoff
from jointnlg.storage import Json, write_atomically, write_json

VERSION = 1  # of results.json


def describe_settings(results: Json, condition: Condition) -> str:
    agent, reward = condition.agent, condition.env.reward
    assert isinstance(agent, HSMQSettings)  # the first condition is the joint hierarchy
    heat = f" at temperature {agent.temperature:g}" if agent.policy == "anchored" else ""
    return (
        f"{'the preset ' + results['preset'] + ': ' if results['preset'] else ''}"
        f"{agent.policy} wording{heat}, {reward.probability} P(words), a reward weight of "
        f"{reward.weight:g}, {agent.episodes} training episodes and {results['test_episodes']} "
        f"unseen worlds for each of {results['seeds']} seed{'s' * (results['seeds'] != 1)}, on "
        f"{results['corpus']['name']} ({results['corpus']['checksum'][:8]})"
    )


def _drift(curve: Curve) -> float | None:
    """Return the relative change in mean reward between the last two fifths of training."""
    fifth = len(curve.episodes) // 5
    if not fifth:
        return None
    before, last = (
        curve.values[:, -2 * fifth : -fifth, 0].mean(),
        curve.values[:, -fifth:, 0].mean(),
    )
    return float((last - before) / abs(last)) if last else None


def write_report(
    folder: Path, results: Json, conditions: Sequence[Condition], trials: Trials
) -> None:
    finished = [each for each in conditions if trials[each.name]]
    curves = [
        Curve.of(each.label, each.mode, [trial["curve"] for trial in trials[each.name].values()])
        for each in finished
    ]
    figures = {
        "curves": draw_curves([curve for curve in curves if len(curve.episodes)]),
        "curves-joint-isolated": draw_curves([curve for curve in curves if curve.mode in MODES]),
        "tradeoff": draw_tradeoff(results["conditions"]),
    }
    pictures = {}
    for name, drawn in figures.items():
        write_atomically(folder / f"{name}.png", image(drawn, "png"))
        write_atomically(folder / f"{name}.svg", svg := image(drawn, "svg"))
        pictures[name] = "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
    tables = {
        "results": report_tables.conditions_table(results),
        "tests": report_tables.tests_table(results),
        "claims": report_tables.claims_table(results),
    }
    for name, table in tables.items():
        records = results["conditions" if name == "results" else name]
        write_atomically(folder / f"{name}.csv", report_tables.as_csv(records))
        write_atomically(folder / f"{name}.tex", report_tables.as_latex(table))
    write_json(folder / "results.json", "results", VERSION, results)
    first = conditions[0]
    settings = first.model_dump(mode="json", include={"agent", "env"}, exclude_none=True)
    settings["realisers"] = {
        each.label: each.realiser.model_dump(mode="json") for each in conditions
    }
    others = {c.mode: c.agent.model_dump(mode="json") for c in conditions if c.agent.kind != "hsmq"}
    settings |= {"other_agents": others} if others else {}
    pages = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    page = pages.get_template("report.html.jinja").render(
        results=results,
        summary=describe_settings(results, first),
        rule=RULE,
        differences=PAPER_DIFFERS if results["preset"] == PAPER else (),
        tables=tables,
        pictures=pictures,
        drifts={f"{c.realiser} {c.mode}": d for c in curves if (d := _drift(c)) is not None},
        samples={
            each.name: next(iter(trials[each.name].values()))["dialogues"] for each in finished
        },
        settings=tomli_w.dumps(settings),
    )
    write_atomically(folder / "report.html", page)
