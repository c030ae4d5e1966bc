import json
import math
from collections import Counter
from dataclasses import replace

import pytest

from jointnlg.agents.episodes import held_out_episodes
from jointnlg.agents.learning import make_agent
from jointnlg.agents.settings import agent_settings
from jointnlg.corpora.tables import Counts, Tables, builtin_tables
from jointnlg.evaluation.naturalness import naturalness
from jointnlg.evaluation.samples import sample_of_dialogues

LEFT = ("direction", "turn", "none", "{side}", "none", "none")
PIVOT = ("direction", "pivot", "none", "{side}", "none", "none")


def saying(wording, count):
    return Counts(Counter({("direction", "parsed"): count}), Counter({wording: count}))


def test_two_speakers_worked_by_hand(grammar):
    speakers = {"one": saying(LEFT, 20), "other": saying(PIVOT, 50)}
    tables = Tables("", "", speakers, held_out=[*speakers])
    result = naturalness(saying(LEFT, 900), tables, grammar)
    apart = (20.1 - 0.1) / 20.2 * math.log2(20.1 / 0.1)  # samples of 20 with nothing in common
    assert (result.human_kl, result.kl, result.ratio) == pytest.approx((apart, apart / 2, 0.5))
    assert result.unscored_types == ["destination", "orientation", "path", "straight", "stop"]
    assert [(gap["pattern"], gap["human"]) for gap in (*result.overused, *result.underused)] == [
        ("turn <side>", 2 / 7),
        ("pivot <side>", 5 / 7),
    ]


def test_people_rank_ahead_of_greedy_and_of_random_wording(env, grammar):
    tables = builtin_tables("r2r")
    people = naturalness(tables.pooled(tables.fitting), tables, grammar)
    for policy in ("greedy", "random"):
        agent = make_agent(agent_settings({"policy": policy}), env)
        system = naturalness(
            sample_of_dialogues(held_out_episodes(env, agent, 100, 0)).counts, tables, grammar
        )
        assert system.kl > 1.2 * max(system.human_kl, people.kl)
        assert system.ratio_all > 1.2 * people.ratio_all


def test_fitting_speakers_are_never_the_reference(grammar):
    tables = builtin_tables("r2r")
    only = replace(tables, speakers={name: tables.speakers[name] for name in tables.held_out})
    whole, part = (naturalness(saying(LEFT, 99), each, grammar) for each in (tables, only))
    assert whole == part


def test_a_run_is_scored_by_type_with_intervals(cli, run_folder):
    result = json.loads(cli("naturalness", run_folder, "--json")[1])
    assert result["ratio"] == pytest.approx(result["kl"] / result["human_kl"])
    assert result["intervals"]["ratio"][0] < result["ratio"] < result["intervals"]["ratio"][1]
    assert min(result["ratio"], result["ratio_all"]) > result["people_ratio"]
    assert 0.55 < result["coverage"] < 1
    assert [row["sample"] >= 10 for row in result["by_type"].values()] == [True] * 6
    assert result["signature"] in cli("naturalness", run_folder)[1]


def test_another_systems_text_is_scored_and_what_does_not_parse_counts(cli, tmp_path):
    file, lines = tmp_path / "system.txt", ["Turn left.", "Okay, turn right 45 degrees"] * 40
    file.write_text("\n".join(lines))
    clean = json.loads(cli("naturalness", file, "--corpus", "scout", "--json")[1])
    file.write_text("\n".join(lines + ["turn left with gusto"] * 80))
    mixed = json.loads(cli("naturalness", file, "--corpus", "scout", "--json")[1])
    assert (clean["system_coverage"], mixed["system_coverage"]) == (1, 0.5)
    assert clean["ratio"] == mixed["ratio"]
    assert mixed["kl_all"] > clean["kl_all"] + 0.5


def test_text_of_which_nothing_parses_still_gets_the_figure_over_all(cli, tmp_path):
    (tmp_path / "system.txt").write_text("saunter along\n" * 30)
    result = json.loads(cli("naturalness", tmp_path / "system.txt", "--json")[1])
    assert result["ratio"] is None
    assert result["ratio_all"] > 1
    assert cli("naturalness", tmp_path / "system.txt")[0] == 0


def test_too_little_text_is_refused(cli, tmp_path):
    (tmp_path / "system.txt").write_text("turn left\n")
    status, _, message = cli("naturalness", tmp_path / "system.txt")
    assert status == 2
    assert "too few instructions" in message
