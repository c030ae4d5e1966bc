import json
from contextlib import closing

import pytest

import jointnlg
from jointnlg.play import games
from jointnlg.play.log import Log
from jointnlg.play.ratings import Ratings, pairs_of
from jointnlg.runs.run import agent_of


@pytest.fixture
def log(tmp_path):
    with closing(Log(tmp_path, create=True)) as opened:
        opened._db.execute("PRAGMA synchronous = OFF")  # only a power cut would show the difference
        yield opened


@pytest.fixture(scope="session")
def run_v1():
    return jointnlg.train("hmm", env="navigate", episodes=300)


@pytest.fixture
def make_games(log, run_folder, monkeypatch):
    monkeypatch.setattr(games, "_SIMULATED", 10)

    def make(*names, env=None, run=None):
        agent = agent_of(run or jointnlg.load(run_folder), env)
        return games.Games(log, dict.fromkeys(names, agent), dict.fromkeys(names, ""))

    return make


@pytest.fixture
def make_ratings(log, tmp_path):
    def make(outputs, per_round):
        files = {name: tmp_path / f"{name}.jsonl" for name in outputs}
        for name, rows in outputs.items():
            lines = (json.dumps({"act": act, "outputs": texts}) for act, texts in rows.items())
            files[name].write_text("\n".join(lines))
        return Ratings(log, files, pairs_of(files), per_round)

    return make
