"""Training and browser games that the first release left half finished go on.

The sample holds two checkpoints, and two logs whose player stopped in the middle of a turn.
"""

import csv
import json
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from players import turn_of

import jointnlg
from jointnlg.play.games import Games
from jointnlg.play.log import Log
from jointnlg.runs.run import agent_of


@pytest.fixture(autouse=True)
def sample(tmp_path, monkeypatch):
    with zipfile.ZipFile(Path(__file__).with_name("interrupted-1.zip")) as file:
        file.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["hierarchy", "ppo"])
def test_a_half_finished_checkpoint_resumes(name):
    done = json.loads(Path(name, "checkpoint.json").read_text())["history"]
    jointnlg.train(out=name, resume=True)
    with Path(name, "progress.csv").open() as file:
        history = [[float(cell) for cell in row[1:]] for row in list(csv.reader(file))[1:]]
    assert 0 < len(done) < len(history) == 20
    assert history[: len(done)] == done


@pytest.mark.parametrize("name", ["walk", "hunt"])
def test_a_half_finished_game_is_played_to_its_end(name):
    left = json.loads(Path("games.json").read_text())[name]
    with closing(Log(Path(f"{name}-log"), create=True)) as log:
        games = Games(log, {name: agent_of(jointnlg.load(name), None)}, {name: ""})
        page = games.current(left["token"])
        assert left["page"].items() <= page.items()
        page = games.act(left["token"], page["step"], "done")
        while page["phase"] == "playing":
            for action in turn_of(games):
                page = games.act(left["token"], page["step"], action)
                if page["phase"] != "playing":
                    break
        assert page["phase"] == "questions"
