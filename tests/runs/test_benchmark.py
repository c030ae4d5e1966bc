import json
from statistics import fmean, stdev

import pytest

import jointnlg
from jointnlg.agents.episodes import play
from jointnlg.envs.free_text import FreeTextEnv
from jointnlg.evaluation.suites import SEED, SUITES, rules_digest, suite_named, worlds_digest
from jointnlg.runs.run import agent_of, settings_of

GIVERS = """
import sys

def reader(observation, info):
    print("thinking")
    move = info["scene"].route[0]
    return f"Walk {move.count} steps." if move.count else f"Turn {move.way}."

def tiring(observation, calls=[]):
    calls.append(observation)
    return 1 / (len(calls) < 60) and ""

def mute(observation): pass
def leaving(observation): sys.exit(0)
def greedy(one, two, three): pass
constant = 3
"""


@pytest.fixture
def givers(tmp_path, monkeypatch):
    (tmp_path / "own_givers.py").write_text(GIVERS)
    (tmp_path / "broken_givers.py").write_text("{}['key']")
    monkeypatch.chdir(tmp_path)


def transcripts(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize(
    ("suite", "digest"),
    list(zip(SUITES, ["c8e2fec3", "f4c72f07", "2e579ced"], strict=True)),
    ids=lambda x: x[0],
)
def test_a_suite_keeps_its_worlds(suite, digest):
    """Published scores depend on this. Other worlds need a suite of the next version."""
    env = suite.environment()
    assert worlds_digest(env, 15) == digest
    worlds = [env.simulation.episode(SEED, "test", n)[0].task for n in range(5)]
    assert {bool(each.puzzle) for each in worlds} == {suite.name == "hunts-v2"}
    floors = {bool(each.world.floor_names) for each in worlds}
    assert (
        floors == {"small-v2": {False}, "large-v2": {True}, "hunts-v2": {False, True}}[suite.name]
    )


def test_the_signature_changes_with_the_rules():
    changes = [{}, {"reward": {"cas_peak": 0.4}}, {"follower": {"span": 1}}]
    digests = [rules_digest(FreeTextEnv("bn", each)) for each in changes]
    assert len({*digests}) == len(changes)


def test_a_function_is_scored_and_its_dialogues_are_written(cli, givers, tmp_path):
    flags = "--episodes", 6, "--dialogues", "said.jsonl", "--json"
    status, out, _ = cli("benchmark", "own_givers:reader", *flags)
    scores, played = json.loads(out), transcripts(tmp_path / "said.jsonl")
    rewards = [sum(turn["reward"] for turn in each["turns"]) for each in played]
    half = 2.5706 * stdev(rewards) / 6**0.5  # Student's t with five degrees of freedom
    assert (status, scores["reward"]) == (0, pytest.approx(fmean(rewards)))
    assert scores["intervals"]["reward"][1] == pytest.approx(fmean(rewards) + half, abs=0.01)
    assert scores["turns"] == fmean(len(each["turns"]) for each in played)
    assert 0 < scores["success"] == fmean(each["success"] for each in played)
    silence = jointnlg.benchmark(lambda observation: "", "Small-v2", episodes=6)
    assert (silence.success, silence.reward) == (0, -8 * silence.turns)
    assert silence.intervals["success"] == pytest.approx((0, 1.96**2 / (6 + 1.96**2)), abs=1e-4)
    assert silence.signature == scores["signature"]
    assert silence.signature.startswith("suite:small-v2|dialogues:6|worlds:")


def test_a_run_speaks_as_at_home_and_is_judged_by_the_suites_realiser(tmp_path):
    run = jointnlg.train("hmm", episodes=0)
    scores = jointnlg.benchmark(run, "large", episodes=3, dialogues=tmp_path / "said")
    home = agent_of(run, settings_of(run, suite_named("large").settings))
    for n, each in enumerate(transcripts(tmp_path / "said")):
        episode = play(*home, SEED, "test", n)
        assert (each["success"], len(each["turns"])) == episode.outcome[1:3]
        assert episode.log[0].said.words in each["turns"][0]["words"].lower()
    assert scores.signature == jointnlg.benchmark("expert", "large", episodes=3).signature
    with pytest.raises(jointnlg.JointNLGError, match="not to hunt"):
        jointnlg.benchmark(run, "hunts")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("own_givers:mute", "returned None in turn 1 of dialogue 0"),
        ("own_givers:leaving", "raised SystemExit(0) in turn 1"),
        ("own_givers:greedy", "is no giver"),
        ("own_givers:constant", "is no giver"),
        ("own_givers:lacking", "cannot import"),
        ("own_givers.py:mute", "without .py, as own_givers:mute"),
        ("broken_givers:any", "raised KeyError('key')"),
        ("scriptd", "Did you mean 'scripted'?"),
        (".", "is not a finished run"),
        ("silence --suite hunt", "Did you mean 'hunts'?"),
        ("silence --suite Large-v1", "To run large-v1, install jointnlg 0.1.0 at commit af1f6a7"),
        ("silence --episodes 301", "at most 300"),
        ("silence --dialogues own_givers.py", "add --replace"),
    ],
)
def test_a_fault_gets_one_message(cli, givers, arguments, message):
    status, out, err = cli("benchmark", *arguments.split())
    assert (status, out, err.count("Error: ")) == (2, "", 1)
    assert message in err


def test_the_dialogues_before_a_fault_are_kept(cli, givers, tmp_path):
    status, _, err = cli("benchmark", "own_givers:tiring", "--dialogues", "said.jsonl")
    assert (status, "raised ZeroDivisionError" in err) == (2, True)
    assert f"of dialogue {len(transcripts(tmp_path / 'said.jsonl'))} (" in err
