"""Impossible contents of a run's files are refused when it is loaded, under the file's name."""

import json
import math
import shutil
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import pytest
from learners import TABULAR

import jointnlg
from jointnlg import JointNLGError

GONE = object()
FIRST = ...  # stands for the first key of a table
ROWS = ("types", FIRST, "constituents", FIRST, "rows")
Q = ("subtasks", FIRST, "rows", 0, "actions", FIRST)


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """A tabular run with its own words, and a default one that was stopped at its end."""
    folder = tmp_path_factory.mktemp("sound")
    (folder / "words.toml").write_text("[variants]\nstroll = 'walk'\n")
    (folder / "corpus.txt").write_text("turn left\nstroll forward two steps\n" * 30)
    own = {"corpus": folder / "corpus.txt", "words": folder / "words.toml", "episodes": 2}
    jointnlg.train("hmm", agent=TABULAR, out=folder / "run", **own)
    with (
        patch("jointnlg.runs.training.write_run", side_effect=KeyboardInterrupt),
        suppress(KeyboardInterrupt),
    ):
        jointnlg.train("hmm", out=folder / "unfinished", **own)
    return folder


@pytest.fixture(scope="module")
def neural(sound):
    realiser = {"kind": "sclstm", "hidden": 4, "embedding": 4, "epochs": 1}
    agent = {"kind": "ppo", "hidden": 4, "envs": 2, "steps": 32, "batch": 32}
    own = {"corpus": sound / "corpus.txt", "words": sound / "words.toml", "episodes": 0}
    jointnlg.train(realiser, agent=agent, out=sound / "neural", **own)
    return sound / "neural"


@pytest.fixture
def sample(sound, tmp_path):
    for name in ("run", "unfinished"):
        shutil.copytree(sound / name, tmp_path / name)
    return tmp_path


@pytest.mark.parametrize(
    ("name", "place", "value"),
    [
        *(("run/realiser.json", (*ROWS, FIRST, 0), bad) for bad in (math.nan, -0.1, 2, "1", GONE)),
        ("run/realiser.json", (*ROWS, FIRST), GONE),
        *(("run/follower.json", ("table", FIRST, FIRST), bad) for bad in (math.inf, -0.1, 7)),
        ("run/follower.json", ("table", FIRST), GONE),
        ("run/policy.json", (*Q, 0), math.nan),
        *(("run/policy.json", (*Q, 1), bad) for bad in (-1, 0.5)),
        ("run/corpus.json", ("speakers", FIRST, "lines", FIRST), -2),
        ("run/space.json", ("words", "variants", FIRST), -1),
        ("run/space.json", ("variants", FIRST, FIRST), -1),
        ("unfinished/checkpoint.json", ("tables", "speakers", FIRST, "lines", FIRST), -2),
        ("unfinished/checkpoint.json", ("history",), [[1.0, 1, -4, 0.5, 3, 9, 20]]),
        ("unfinished/checkpoint.json", ("history",), [[1.0, 1, 4, 0.5, 3, 9, 20]] * 9999),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_an_impossible_value_is_damage(sample, name, place, value):
    inner = body = json.loads((sample / name).read_text())
    for step in place:
        outer, key = inner, next(iter(inner)) if step is FIRST else step
        inner = outer[key]
    if value is GONE:
        del outer[key]
    else:
        outer[key] = value
    (sample / name).write_text(json.dumps(body))
    with pytest.raises(JointNLGError, match=f"{Path(name).name} is damaged"):
        jointnlg.train(out=(sample / name).parent, resume=True)


def test_a_networks_impossible_share_of_a_need_is_damage(neural, tmp_path):
    file = shutil.copytree(neural, tmp_path / "neural") / "realiser.json"
    body = json.loads(file.read_text())
    body["needs"]["path"]["low"] = -3
    file.write_text(json.dumps(body))
    with pytest.raises(JointNLGError, match=r"realiser\.json or .* is damaged \(needs\.path\.low"):
        jointnlg.train(out=file.parent, resume=True)


@pytest.mark.parametrize("name", ["policy.json", "realiser.json"])
def test_another_kinds_model_is_damage(sample, neural, name):
    shutil.copy(neural / name, sample / "run")
    with pytest.raises(JointNLGError, match=f"{name} is damaged"):
        jointnlg.load(sample / "run")


def test_an_hmm_does_not_pass_for_a_bayesian_network(sample):
    config = sample / "run/config.toml"
    before, _, rest = config.read_text().partition("[realiser]")
    config.write_text(f'{before}[realiser]\nkind = "bn"\n{rest[rest.index("[agent]") :]}')
    with pytest.raises(JointNLGError, match=r"realiser\.json is damaged.*not the bn"):
        jointnlg.load(sample / "run")


@pytest.mark.parametrize("row", ["1,nan,1,4,0.5,3,9,20", "1,2.0,5,4,0.5,3,9,20", "1,2.0,1"])
def test_an_impossible_episode_is_damage(sample, row):
    header, _, *rest = (sample / "run/progress.csv").read_text().splitlines()
    (sample / "run/progress.csv").write_text("\n".join([header, row, *rest]))
    with pytest.raises(JointNLGError, match=r"progress\.csv is damaged"):
        jointnlg.load(sample / "run")
