"""A command that the first release began goes on as v0, though its plain names now mean v1."""

import json
import shutil
import sqlite3
import tomllib
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from readings import COMPARISON

import jointnlg
from jointnlg.agents import settings as agents
from jointnlg.comparison import study
from jointnlg.dialogue.settings import env_settings
from jointnlg.play.log import Log
from jointnlg.play.systems import system_checksum
from jointnlg.runs.folders import read_run

CAFE = "map:\n^.K+..d\nlegend:\nK = room caf\u00e9\nd = desk\n"


@pytest.fixture(autouse=True)
def samples(tmp_path, monkeypatch):
    for name, folder in (("version-1.zip", "."), ("interrupted-1.zip", "games")):
        with zipfile.ZipFile(Path(__file__).with_name(name)) as file:
            file.extractall(tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(agents.V1, "hsmq", {"temperature": 9.0})  # which v0 must never get


@pytest.mark.parametrize("env", [None, "navigate", "navigate-v0", "env.toml", {}], ids=str)
def test_training_goes_on_with_its_flags_as_it_does_without(env):
    Path("env.toml").write_text('kind = "navigate"\n[follower]\nfamiliar = 0.5')
    jointnlg.train(out=shutil.copytree("unfinished", "bare"), resume=True)
    flags = {"agent": "hsmq", "corpus": "corpus.txt", "words": "words.toml", "episodes": 10}
    jointnlg.train("hmm", env=env, **flags, out="unfinished", resume=True)
    config = tomllib.loads(Path("unfinished/config.toml").read_text())
    assert (config["version"], config["env"]["kind"]) == (2, "navigate-v0")
    for path in Path("bare").iterdir():
        assert path.read_bytes() == Path("unfinished", path.name).read_bytes()


def test_a_setting_that_a_stored_run_lacks_has_v0s_value():
    assert "compass" not in Path("hunt/config.toml").read_text()
    assert read_run(Path("hunt")).settings.env == env_settings("treasure-hunt-v0")


def test_a_comparison_keeps_its_trials_and_adds_those_of_v0(monkeypatch):
    real, ran = study.run_trial, []
    monkeypatch.setattr(
        study, "run_trial", lambda record, *rest: ran.append(record) or real(record, *rest)
    )
    lost = Path("comparison/trials/5-scripted-seed0.json")
    signature = json.loads(lost.read_text())["signature"]
    lost.unlink()
    assert not jointnlg.compare(**COMPARISON, env="navigate")["failures"]
    assert [record.settings.env.kind for record in ran] == ["navigate-v0"]
    assert json.loads(lost.read_text())["signature"] == signature


@pytest.mark.parametrize(
    ("name", "env", "released"),
    [
        ("walk", None, "45868cdb39da8973"),
        ("hunt", None, "e5e635160b8ebb9a"),
        ("hunt", "navigate", "8c1564d6e0e54bb3"),
        ("walk", {"follower": {"familiar": 1e-7}, "map": CAFE}, "e68f49e1405d168c"),
    ],
)
def test_play_knows_a_system_by_the_checksum_that_the_release_gave_it(name, env, released):
    own = read_run(folder := Path("games", name)).settings.env
    settings = own if env is None else env_settings(env, own)
    assert system_checksum(folder, settings, 0).startswith(released)
    for other in (
        settings.changed(kind=settings.game),
        settings.changed(follower=settings.follower.changed(compass=False)),
    ):
        assert not system_checksum(folder, other, 0).startswith(released)


def test_a_log_takes_the_new_format_only_when_it_is_written_to():
    for create, version in ((False, 1), (True, 2)):
        Log(Path("log"), create).close()
        with closing(sqlite3.connect("log/log.sqlite")) as db:
            assert db.execute("PRAGMA user_version").fetchone() == (version,)
