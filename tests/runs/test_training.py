import json
import os
import shutil
import subprocess
import sys
import tomllib
from dataclasses import asdict
from functools import cache
from pathlib import Path

import pytest

import jointnlg
from jointnlg.agents.episodes import held_out_episodes, score
from jointnlg.agents.learning import make_agent
from jointnlg.agents.scripted import ScriptedInstructor
from jointnlg.agents.settings import agent_settings
from jointnlg.core.storage import claim
from jointnlg.corpora.tables import builtin_tables
from jointnlg.evaluation.behaviour import behaviour
from jointnlg.runs.folders import read_run

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted(
    path
    for name in ("envs", "agents", "realisers")
    for path in (ROOT / name).glob("*.toml")
    if not path.name.startswith("acts-")
)
QUICK = {"sclstm": {"epochs": 1}}  # on both sides of a comparison


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def dialogues(run_folder, env):
    trained = read_run(run_folder).restore().agent
    agents = {
        "trained": trained,
        "untrained": make_agent(agent_settings({}), env),
        "scripted": ScriptedInstructor(env.vocabulary),
    }
    return {name: list(held_out_episodes(env, agent, 200, 0)) for name, agent in agents.items()}


def test_the_hmm_policy_arrives_sooner_than_untrained_and_says_less_than_full_detail(dialogues):
    trained, untrained, scripted = map(score, dialogues.values())
    assert trained.success >= 0.95
    assert trained.turns <= 0.9 * untrained.turns
    assert trained.words_per_instruction < scripted.words_per_instruction


def test_it_learns_when_to_give_detail_and_names(dialogues, grammar):
    learnt, before = (
        behaviour(dialogues[name], grammar.types) for name in ("trained", "untrained")
    )
    plain = learnt["detail: one reading, familiar follower"]
    for case in ("detail: several readings", "detail: one reading, unfamiliar follower"):
        assert learnt[case] > max(plain, before[case]) + 0.1
    assert learnt["room name: familiar follower"] > 0.25
    # A stranger is told only the names that it can read on a door.
    assert learnt["room name: familiar follower"] > learnt["room name: unfamiliar follower"] + 0.1
    assert min(learnt[f"type: {name}"] for name in grammar.types) > 0


def test_train_ends_with_scores_a_dialogue_and_the_curve(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, err = cli("train", "--realiser", "bn", "--episodes", 60, "--test-episodes", 3)
    (folder,) = Path("runs").iterdir()
    assert status == 0
    assert all(
        text in out for text in ("In 3 unseen", "success", " 1. ", str(folder / "curve.png"))
    )
    assert "60/60" in err
    assert (folder / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert len((folder / "progress.csv").read_text().splitlines()) == 61
    config = tomllib.loads((folder / "config.toml").read_text())
    assert (config["version"], config["agent"]["episodes"], config["realiser"]["kind"]) == (
        3,
        60,
        "bn",
    )
    assert config["corpus"]["checksum"] == builtin_tables("r2r").checksum
    assert {"pgmpy", "hmmlearn", "gymnasium"} <= config["libraries"].keys()


def test_train_scores_in_500_worlds_unless_told_otherwise(cli, tmp_path, plain_curves):
    (tmp_path / "step.world").write_text("map:\n>*")
    flags = "--realiser=hmm", "--episodes=0", "--env", tmp_path / "step.world", "--json"
    assert json.loads(cli("train", *flags, "--out", tmp_path / "run")[1])["episodes"] == 500


def test_a_saved_run_loads_whole(cli, tmp_path, plain_curves):
    run = jointnlg.train("hmm", mode="isolated", policy="argmax", episodes=50, out=tmp_path / "a")
    loaded = jointnlg.load(tmp_path / "a")
    scores = run.evaluate(30, seed=4)
    assert (loaded.evaluate(30, seed=4), loaded.demo(2)) == (scores, run.demo(2))
    loaded.save(tmp_path / "b")
    assert snapshot(tmp_path / "a") == snapshot(tmp_path / "b")
    result = json.loads(cli("evaluate", tmp_path / "a", "--episodes", 30, "--seed", 4, "--json")[1])
    assert result == asdict(scores)
    assert cli("demo", tmp_path / "a", "--seed", 2)[1] == run.demo(2) + "\n"


def test_evaluating_in_another_environment_keeps_the_policy(run_folder):
    run = jointnlg.load(run_folder)
    assert run.evaluate(40, env="navigate") == (usual := run.evaluate(40))
    assert run.evaluate(40, env=ROOT / "envs/strangers.toml").turns > usual.turns


def test_the_same_seed_gives_the_same_run_in_any_process(tmp_path):
    jointnlg.train("bn", episodes=40, seed=7, out=tmp_path / "here")
    jointnlg.train("bn", episodes=40, seed=8, out=tmp_path / "other")
    command = [sys.executable, "-m", "jointnlg", "train", "--episodes=40", "--seed=7", "--json"]
    done = subprocess.run(
        [*command, "--test-episodes=2", "--out", tmp_path / "there"],
        env=os.environ | {"PYTHONHASHSEED": "1"},
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout)["episodes"] == 2
    assert snapshot(tmp_path / "here") == snapshot(tmp_path / "there")
    assert snapshot(tmp_path / "here")["policy.json"] != snapshot(tmp_path / "other")["policy.json"]


def test_it_fits_on_a_scout_clone(scout, tmp_path, plain_curves):
    jointnlg.train("hmm", corpus=scout / "data", episodes=0, out=tmp_path)
    speakers = read_run(tmp_path).restore().tables.speakers
    assert speakers.keys() >= builtin_tables("scout").speakers.keys()


@cache
def usual_scores(kind, n):
    return jointnlg.train({"kind": kind} | QUICK.get(kind, {}), episodes=n).evaluate(n)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_every_example_file_changes_the_run(path):
    argument, values = {path.parent.name.removesuffix("s"): path}, tomllib.loads(path.read_text())
    kind = values.get("kind", "bn") if "realiser" in argument else "hmm"
    if kind in QUICK:
        argument = {"realiser": values | QUICK[kind]}
    n = 30 if "isolate" in values else 5  # A planner's view matters only after a repair.
    scores = jointnlg.train(**({"realiser": kind} | argument), episodes=n).evaluate(n)
    assert scores != usual_scores(kind, n)


@pytest.mark.parametrize(
    ("flag", "content", "message"),
    [
        ("--realiser=gpt", None, "unknown realiser 'gpt'"),
        ("--corpus=nowhere", None, "no corpus at nowhere"),
        ("--mode=both", None, "'joint' or 'isolated', not 'both'"),
        (
            "--agent=my.toml",
            "temprature = 1",
            "my.toml: unknown setting 'temprature'. Did you mean 'temperature'?",
        ),
        ("--env=my.toml", "[reward]\nwieght = 1", "my.toml: reward: unknown setting 'wieght'"),
        ("--env=my.toml", "[world]\nrooms = [5, 2]", "world.rooms"),
        ("--env=my.toml", "[world", "my.toml is not valid TOML"),
        ("--realiser=my.toml", "smoothing = 1", "kind is missing"),
        ("--realiser=my.toml", "kind = 'hmm'\nsmoothing = -1", "greater than 0"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(
    cli, tmp_path, monkeypatch, flag, content, message
):
    monkeypatch.chdir(tmp_path)
    Path("my.toml").write_text(content or "")
    status, out, err = cli("train", flag)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert message in err
    assert list(snapshot(tmp_path)) == ["my.toml"]


def test_another_run_is_never_overwritten(cli, run_folder):
    before = snapshot(run_folder)
    status, _, err = cli("train", "--realiser=hmm", "--episodes=1", "--out", run_folder)
    assert (status, err) == (
        2,
        f"Error: {run_folder} already holds another run. Choose another --out.\n",
    )
    assert snapshot(run_folder) == before


def test_a_folder_that_is_being_written_is_refused(tmp_path):
    with claim(tmp_path), pytest.raises(jointnlg.JointNLGError, match="another process"):
        jointnlg.train("hmm", episodes=1, out=tmp_path)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("config.toml", "version = 3", "version = 99", "Upgrade jointnlg"),
        ("config.toml", '"joint"', '"isolated"', "does not match config.toml"),
        ("config.toml", 'map = ""', 'map = "odd"', "config.toml: the setting `map` has no grid"),
        ("policy.json", "say:go", "say:flounce", "policy.json is damaged"),
        ("realiser.json", "}\n", "", "realiser.json is damaged"),
    ],
)
def test_a_damaged_or_newer_run_is_named(cli, run_folder, tmp_path, name, old, new, message):
    file = Path(shutil.copytree(run_folder, tmp_path / "run"), name)
    file.write_text(file.read_text().replace(old, new))
    status, _, err = cli("evaluate", file.parent)
    assert status == 2
    assert message in err
