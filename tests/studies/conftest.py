import json
import os
import shutil
from contextlib import closing

import pytest

import jointnlg
from jointnlg.runs.run import agent_of, settings_of
from jointnlg.studies import games
from jointnlg.studies.log import Log
from jointnlg.studies.pairs import pairs_of
from jointnlg.studies.ratings import Ratings
from jointnlg.studies.submissions import read_submissions


@pytest.fixture
def log(tmp_path):
    with closing(Log(tmp_path, create=True)) as opened:
        opened._db.execute("PRAGMA synchronous = OFF")  # only a power cut would show the difference
        yield opened


@pytest.fixture(scope="session")
def run_hunt():
    return jointnlg.train("hmm", env="treasure-hunt", episodes=40)


@pytest.fixture(scope="session")
def program():
    def find(*names):
        path = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
        for name in names:
            if found := shutil.which(name, path=path):
                return found
        stop = pytest.fail if os.environ.get("JOINTNLG_REQUIRE_DATA") else pytest.skip
        return stop(f"no {names[0]} on PATH")

    return find


@pytest.fixture(scope="session")
def run_walk(run_folder):
    return jointnlg.load(run_folder)


@pytest.fixture
def make_games(log, run_walk, monkeypatch):
    monkeypatch.setattr(games, "_SIMULATED", 2)

    def make(*names, env=None, run=None):
        run = run or run_walk
        agent = agent_of(run, None if env is None else settings_of(run, env))
        return games.Games(log, dict.fromkeys(names, agent), dict.fromkeys(names, ""))

    return make


@pytest.fixture
def write_outputs(tmp_path):
    """Writes each system's rows, which are pairs of an act and its outputs, and gives the files."""

    def write(outputs):
        files = {name: tmp_path / f"{name}.jsonl" for name in outputs}
        for name, rows in outputs.items():
            rows = rows.items() if isinstance(rows, dict) else rows
            files[name].parent.mkdir(exist_ok=True)
            files[name].write_text("\n".join(json.dumps({"act": a, "outputs": t}) for a, t in rows))
        return files

    return write


@pytest.fixture
def make_pairs(write_outputs):
    def make(outputs, notes=None, tokenised=False):
        files = write_outputs(outputs)
        systems = dict(zip(files, read_submissions(files.values()), strict=True))
        return pairs_of(systems, notes, tokenised)

    return make


@pytest.fixture
def make_ratings(log, make_pairs):
    def make(outputs, per_round, tokenised=False):
        pairs = make_pairs(outputs, tokenised=tokenised)
        return Ratings(log, {name: name for name in outputs}, pairs, per_round)

    return make
