"""A log keeps all its answers, and never pools games that were played under other rules.

The releases wrote the logs in released.zip, with scripts as players. In `first-log` the first
release played six games of `walk`, and left one unfinished. `mixed-log` is that log after the
second release finished that game and played five more. It then played fourteen of `newer`, left
one unfinished and one without its questionnaire.
"""

import csv
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from players import Command, play_out

from jointnlg import JointNLGError
from jointnlg.core.errors import RequestError
from jointnlg.core.rules import rules
from jointnlg.runs.run import agent_of, settings_of
from jointnlg.studies import games
from jointnlg.studies.findings import report
from jointnlg.studies.log import Log, System
from jointnlg.studies.records import read_records
from jointnlg.studies.systems import name_systems, study_of, system_of

ANSWERS = {"clear": 4, "natural": 3, "satisfied": 5}
TODAYS = f"walk (rules {rules()})"


@pytest.fixture(autouse=True)
def released(tmp_path, monkeypatch):
    with zipfile.ZipFile(Path(__file__).with_name("released.zip")) as file:
        file.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(games, "_SIMULATED", 2)


def column(folder, query):
    with closing(sqlite3.connect(f"{folder}/log.sqlite")) as db:
        return [row[0] for row in db.execute(query)]


def test_each_releases_games_are_another_systems_and_the_file_is_left_as_it_is(cli):
    before = Path("mixed-log/log.sqlite").read_bytes()
    records = read_records(Path("mixed-log"), True)
    assert [(game["system"], game["rules"]) for game in records.games] == [
        *[("walk", "release-1")] * 6,
        ("walk (rules releases-1-and-2)", "releases-1-and-2"),
        *[("walk (rules release-2-v0)", "release-2-v0")] * 5,
        *[("newer", "release-2")] * 16,
    ]
    stored = column("mixed-log", "SELECT answers ->> 'comment' FROM games")
    assert [game.get("comment") for game in records.games] == stored
    found, first = report(records), report(read_records(Path("first-log"), True))
    rows = {row["system"]: row for row in found["games"]}
    assert rows["walk"] == first["games"][0] | {"unfinished": 0}
    # The strangers that the first release simulated stand beside its own players alone.
    assert rows["walk (rules release-2-v0)"]["simulated"] is None
    assert (found["rules"], found["other_rules"][-1]["rules"]) == ("release-2", "release-1")
    heard = [e for e in records.instructions if e["game"] > 12 and e["observed"] != "unheard"]
    assert found["reactions"][0]["instructions"] == sum(not each.get("stays") for each in heard)
    text = cli("logs", "report", "mixed-log", "--scripted")[1]
    assert "under the rules release-1" in text
    assert Path("mixed-log/log.sqlite").read_bytes() == before


def test_an_export_has_every_game_and_a_corpus_for_each_set_of_rules(cli):
    assert cli("logs", "export", "mixed-log", "--out", "out", "--scripted")[0] == 0
    tables = {
        path.name: [*csv.DictReader(path.read_text("utf-8-sig").splitlines())]
        for path in Path("out").glob("*.csv")
    }
    assert len(tables.pop("games.csv")) == 28
    assert {name: {row["system"] for row in rows} for name, rows in tables.items()} == {
        "corpus.csv": {"newer"},
        "corpus-release-1.csv": {"walk"},
        "corpus-releases-1-and-2.csv": {"walk (rules releases-1-and-2)"},
        "corpus-release-2-v0.csv": {"walk (rules release-2-v0)"},
    }
    stored = column("mixed-log", "SELECT facts ->> 'text' FROM instructions")
    rows = [row for rows in tables.values() for row in rows]
    assert not any(row["text"].startswith("then ") for row in rows)  # It was only a mark.
    later = sum(row["place_in_turn"] == "later" for row in rows)
    assert later == sum(text.startswith("then ") for text in stored) > 0
    assert sum(map(len, tables.values())) == len(column("mixed-log", "SELECT 1 FROM instructions"))


@pytest.mark.parametrize("env", [None, {"map": "map:\n>..*"}])
def test_a_study_goes_on_with_its_players_and_deals_games_afresh(run_walk, env):
    before, tokens = (
        read_records(Path("mixed-log"), True),
        json.loads(Path("tokens.json").read_text()),
    )
    agent = agent_of(run_walk, settings_of(run_walk, env))
    with closing(Log(Path("mixed-log"), create=True)) as log:
        assert read_records(Path("mixed-log"), True) == before
        (name,) = name_systems([Path("walk")], [System("x", rules())], log.systems())
        study = games.Games(log, {name: agent}, {name: "x"})
        assert study.current(tokens["unasked"])["phase"] == "questions"
        assert study.answer(tokens["unasked"], ANSWERS)["phase"] == "thanks"
        # An unfinished game takes no more moves. Its player knows a drawn world by now.
        assert study.current(tokens["second half"])["phase"] == ("thanks" if env else "welcome")
        with pytest.raises(RequestError):
            study.act(tokens["second half"], 1, "left")
        play_out(study)
    *old, new = read_records(Path("mixed-log"), True).games
    assert (old[:-1], old[-1]["satisfied"]) == (before.games[:-1], 5)
    assert (new["system"], new["rules"], new["world"]) == (TODAYS, rules(), 0)


def test_the_same_command_finds_its_study_across_rules(run_folder):
    folder = shutil.copytree("first-log", Path("runs/20260101-120000-people"))
    shutil.copytree(run_folder, "walk")
    assert study_of([Path("other")], [System("x", rules())]) is None
    for _ in range(2):
        with Command("play", "walk") as server:
            assert (server.printed["log"], server.printed["systems"]) == (str(folder), [TODAYS])
    assert column(folder, "SELECT name FROM systems ORDER BY rowid") == ["walk", TODAYS]
    assert study_of([Path("walk")], [System("retrained", rules())]) is None


def test_a_checksum_follows_every_setting_and_no_folder(run_folder, run_walk):
    env = agent_of(run_walk, None).env.simulation.settings
    own, moved = system_of(run_folder, env, 0), Path(shutil.copytree(run_folder, "moved"))
    assert system_of(moved, env, 0) == own
    other = env.changed(follower=env.follower.changed(compass=True))
    assert own not in (system_of(moved, other, 0), system_of(moved, env, 1))
    with (moved / "config.toml").open("a") as file:
        file.write("# edited")
    assert system_of(moved, env, 0) != own


def test_a_damaged_answer_is_named():
    with closing(sqlite3.connect("first-log/log.sqlite")) as db, db:
        db.execute("UPDATE games SET outcome = json_set(outcome, '$.turns', 'two') WHERE id = 1")
    with pytest.raises(JointNLGError, match=r"log\.sqlite is damaged \(turns: .* integer"):
        read_records(Path("first-log"), True)
