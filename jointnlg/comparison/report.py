"""Writes a comparison's figures, tables and self-contained page."""

import base64
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import tomli_w
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from jointnlg.comparison import findings, report_tables
from jointnlg.comparison.claims import tally
from jointnlg.comparison.closed import RESULTS_FORMATS, RESULTS_VERSION
from jointnlg.comparison.conditions import PAPER, PAPER_DIFFERS
from jointnlg.comparison.figures import draw_learning, draw_tradeoff
from jointnlg.comparison.paired_results import Trials, headline
from jointnlg.comparison.plans import Entry
from jointnlg.comparison.portable import portable
from jointnlg.comparison.report_tables import BESIDE, NATURAL, SCORES, Table, scores_table
from jointnlg.core.plotting import image
from jointnlg.core.rules import rules
from jointnlg.core.storage import Json, write_atomically, write_json
from jointnlg.dialogue.product import SCALE

_FIRST = (
    findings.ISOLATION,
    findings.GREEDY,
    findings.SCRIPT,
    findings.UNNATURAL,
    findings.SETTLED,
)


def _write_figures(folder: Path, results: Json, trials: Trials) -> Json:
    """Write each figure that has data, and return it for the page: wide, and narrow for a phone."""
    labels = list(dict.fromkeys(row["realiser"] for row in results["conditions"]))
    figures: dict[str, Callable[[bool], Figure | None]] = {
        "curves": partial(draw_learning, labels, trials),
        "tradeoff": partial(draw_tradeoff, results["conditions"]),
    }
    pictures = {}
    for name, draw in figures.items():
        if (wide := draw(False)) and (narrow := draw(True)):
            write_atomically(folder / f"{name}.png", image(wide, "png"))
            write_atomically(folder / f"{name}.svg", svg := image(wide, "svg"))
            pictures[name] = [
                "data:image/svg+xml;base64," + base64.b64encode(each).decode()
                for each in (svg, image(narrow, "svg"))
            ]
    return pictures


def _write_tables(folder: Path, results: Json) -> dict[str, Table]:
    """Write the tables that have files, and return those of the page."""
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
    rows = report_tables.ranked(results)
    apart = {f"{r['realiser']} {r['mode']}, {r['rules']}": r for r in results["other_rules"]}
    more = [f"{kind} {measure}" for measure in ("success", "turns") for kind in ("familiar", "all")]
    return tables | {
        "scores": scores_table("Guide", rows, (*SCORES, *BESIDE)),
        "more": scores_table("Guide", rows, ("unaided", *more)),
        "natural": scores_table("Guide", rows, NATURAL),
        "other_rules": scores_table("Guide and rules", apart, SCORES),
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
    firsts = {each.name: next(iter(trials[each.name].values())) for each in finished}
    answers = findings.by_question(findings.judge_findings(conditions, headline(trials)))
    pages = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    page = pages.get_template("report.html.jinja").render(
        results=results,
        first=conditions[0],
        leg=SCALE * conditions[0].env.reward.weight,
        is_open=results["rules"] == rules(),
        realisers={each.label: each.realiser.kind for each in conditions},
        modes=list(dict.fromkeys(each.mode for each in finished)),
        answers=answers,
        main=[each.text for each in _FIRST if each.text in answers],
        tally=tally(results["claims"]),
        differences=PAPER_DIFFERS if results["preset"] == PAPER else (),
        tables=_write_tables(folder, results),
        pictures=_write_figures(folder, results, trials),
        has_fixed_worlds=any(trial.get("progress") for trial in firsts.values()),
        samples={name: trial["dialogues"] for name, trial in firsts.items()},
        notes={name: trial["notes"] for name, trial in firsts.items() if trial.get("notes")},
        settings=_all_settings(conditions),
    )
    write_atomically(folder / "report.html", page)
