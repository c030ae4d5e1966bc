import json
import math
from collections import Counter
from dataclasses import replace

import pytest

import jointnlg
from jointnlg.agents.episodes import held_out_episodes, play
from jointnlg.agents.learning import make_agent
from jointnlg.agents.settings import agent_settings
from jointnlg.corpora.tables import Counts, Tables, builtin_tables
from jointnlg.evaluation.naturalness import naturalness, report, with_content_matched
from jointnlg.evaluation.samples import Sample, sample_of_dialogues
from jointnlg.runs.run import agent_of

LEFT = ("direction", "turn", "none", "{side}", "none", "none")
PIVOT = ("direction", "pivot", "none", "{side}", "none", "none")
AT_THE_SOFA = ("direction", "turn", "none", "{side}", "none", "at the {thing}")
STOP, WAIT = ("stop", "stop"), ("stop", "wait")


def saying(wording, count, *more):
    said = Counter(dict(zip((wording, *more[::2]), (count, *more[1::2]), strict=True)))
    return Counts(Counter((key[0], "parsed") for key in said.elements()), said)


def corpus(*speakers):
    named = {str(number): each for number, each in enumerate(speakers)}
    return Tables("", "", named, held_out=[*named])


def apart(size):
    """The KL between two samples that each repeat one pattern of their own."""
    return size / (size + 0.2) * math.log2((size + 0.1) / 0.1)


def test_two_speakers_worked_by_hand(grammar):
    speakers = {"one": saying(LEFT, 20), "other": saying(PIVOT, 50)}
    tables = Tables("", "", speakers, held_out=[*speakers])
    result = naturalness(saying(LEFT, 900), tables, grammar)
    assert (result.human_kl, result.kl, result.ratio) == pytest.approx(
        (apart(20), apart(20) / 2, 0.5)
    )
    assert result.unscored_types == ["destination", "orientation", "path", "straight", "stop"]
    assert [(gap["pattern"], gap["human"]) for gap in (*result.overused, *result.underused)] == [
        ("turn <side>", 2 / 7),
        ("pivot <side>", 5 / 7),
    ]


def test_the_corpus_alone_sets_the_sample_and_the_types(grammar):
    tables = corpus(saying(LEFT, 80, STOP, 30), saying(PIVOT, 90, WAIT, 40))
    much, little = (
        naturalness(saying(LEFT, count, STOP, count), tables, grammar) for count in (900, 12)
    )
    assert "|sample:30|types:direction,stop|" in much.signature
    assert (much.signature, much.human_kl) == (little.signature, little.human_kl)
    assert (much.human_kl, much.kl, little.kl) == pytest.approx(
        (apart(30), apart(30) / 2, apart(30) / 2)
    )
    assert not much.notes
    assert "gave 12 of direction, 12 of stop" in little.notes[0]


def test_a_type_that_is_never_said_counts_as_words_that_nobody_says(grammar):
    tables = corpus(*[saying(LEFT, 80, STOP, 60)] * 2)
    silent, odd = (
        naturalness(each, tables, grammar)
        for each in (saying(LEFT, 99), saying(LEFT, 99, WAIT, 99))
    )
    assert silent.kl == odd.kl == pytest.approx(apart(50) / 2)
    assert "gave 0 of stop" in silent.notes[0]


def test_unsaid_is_the_share_of_peoples_instructions_and_not_of_their_patterns(grammar):
    tables = corpus(saying(LEFT, 50, STOP, 20), saying(LEFT, 20, PIVOT, 10))
    assert naturalness(saying(LEFT, 99, WAIT, 5), tables, grammar).unsaid == 0.3
    assert naturalness(saying(LEFT, 99, STOP, 1), tables, grammar).unsaid == 0.1


def test_matching_leaves_each_side_as_many_of_each_type_and_detail(grammar):
    system = [[LEFT] * 5 + [AT_THE_SOFA], [AT_THE_SOFA] * 3 + [STOP]]
    people = [[PIVOT] * 2, [AT_THE_SOFA] * 9]
    assert with_content_matched([system, people], grammar, 0) == [
        [[LEFT] * 2 + [AT_THE_SOFA], [AT_THE_SOFA] * 3],
        [[PIVOT] * 2, [AT_THE_SOFA] * 4],
    ]


@pytest.mark.parametrize(("bare", "auc", "auc_wording"), [(LEFT, 0.75, 0.5), (PIVOT, 0.906, 0.875)])
def test_the_auc_of_wording_is_blind_to_content_alone(bare, auc, auc_wording, grammar):
    """A quarter of people's turns are bare, and three quarters of the system's.

    With the same bare words the AUC is 0.5 + (0.75 - 0.25) / 2, and matching removes all of it.
    With its own, only its landmarks tie with people's: 1 - 0.25 * 0.75 / 2. Matched, half of each
    side has a landmark: 1 - 0.5 * 0.5 / 2.
    """
    tables = corpus(*[saying(LEFT, 50, AT_THE_SOFA, 150)] * 10)
    said = Sample(saying(bare, 1500, AT_THE_SOFA, 500), [[bare] * 3 + [AT_THE_SOFA]] * 500)
    found = report(said, tables, grammar)
    assert (found.auc, found.auc_wording) == pytest.approx((auc, auc_wording), abs=0.02)


def test_a_run_is_heard_by_strangers_only(run_folder):
    run = jointnlg.load(run_folder)
    played = [play(*agent_of(run), 0, "test", n, familiar=False) for n in range(8)]
    assert run.naturalness(8).instructions == sum(len(each.log) for each in played)


def test_people_rank_ahead_of_greedy_and_of_random_wording(env, grammar):
    tables = builtin_tables("r2r")
    people = naturalness(tables.pooled(tables.fitting), tables, grammar)
    for policy in ("greedy", "random"):
        agent = make_agent(agent_settings({"policy": policy}), env)
        system = naturalness(
            sample_of_dialogues(held_out_episodes(env, agent, 50, 0)).counts, tables, grammar
        )
        assert system.kl > 1.2 * max(system.human_kl, people.kl)
        assert system.ratio_all > 1.2 * people.ratio_all


def test_fitting_speakers_are_never_the_reference(grammar):
    tables = builtin_tables("r2r")
    only = replace(tables, speakers={name: tables.speakers[name] for name in tables.held_out})
    whole, part = (naturalness(saying(LEFT, 99), each, grammar) for each in (tables, only))
    assert replace(whole, people_ratio=None) == part


def test_a_run_is_scored_by_type_with_intervals(cli, run_folder):
    result = json.loads(cli("naturalness", run_folder, "--episodes=100", "--json")[1])
    assert result["ratio"] == pytest.approx(result["kl"] / result["human_kl"])
    assert result["intervals"]["ratio"][0] < result["ratio"] < result["intervals"]["ratio"][1]
    assert min(result["ratio"], result["ratio_all"]) > result["people_ratio"]
    assert 0.55 < result["coverage"] < 1
    assert [row["sample"] >= 10 for row in result["by_type"].values()] == [True] * 6
    assert f"{result['human_kl']:.2f}" in (
        text := cli("naturalness", run_folder, "--episodes=5")[1]
    )
    assert result["signature"] in text


def test_another_systems_text_is_scored_and_what_does_not_parse_counts(cli, tmp_path):
    file, lines = tmp_path / "system.txt", ["Turn left.", "Okay, turn right 45 degrees"] * 40
    file.write_text("\n".join(lines))
    clean = json.loads(cli("naturalness", file, "--corpus", "scout", "--json")[1])
    file.write_text("\n".join(lines + ["turn left with gusto"] * 80))
    mixed = json.loads(cli("naturalness", file, "--corpus", "scout", "--json")[1])
    assert (clean["system_coverage"], mixed["system_coverage"]) == (1, 0.5)
    assert clean["ratio"] == mixed["ratio"]
    assert mixed["kl_all"] > clean["kl_all"] + 0.1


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
