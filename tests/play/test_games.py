import csv
import json
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from random import Random

import httpx
import pytest
from players import TOWER, last_dialogue, serving, turn_of

import jointnlg
from jointnlg.corpora.loading import load_tables
from jointnlg.follower.reactions import fit_reactions
from jointnlg.language.grammar import builtin_grammar
from jointnlg.play.findings import read_records
from jointnlg.runs.run import agent_of

ANSWERS = {"clear": 4, "natural": 3, "satisfied": 5}
TWO_ROOMS = (
    "map:\n...#K..\n.c.+...\n...#..d\n^..####\nlegend:\nK = room larder\nc = chair\nd = desk"
)


def play_out(games, token=None, react=lambda: "perform", scripted=True):
    page, token = games.start(token, scripted)
    while page["phase"] == "playing":
        for action in turn_of(games, react):
            page = games.act(token, page["step"], action)
    return page, token


@pytest.fixture
def client(make_games):
    with serving(make_games("secret-a", "secret-b")) as url, httpx.Client(base_url=url) as client:
        yield client


def test_the_refit_recovers_a_scripts_rates_and_never_calls_it_people(
    make_games, tmp_path, cli, grammar
):
    games, rng = make_games("a"), Random(0)
    for _ in range(110):
        play_out(games, react=lambda: "help" if rng.random() < 0.3 else "perform")
    assert "There is no game and no rating by people" in cli("logs", "report", tmp_path)[1]
    assert "These are not human results" in cli("logs", "report", tmp_path, "--scripted")[1]
    cli("logs", "export", tmp_path, "--out", tmp_path / "none")
    cli("logs", "export", tmp_path, "--out", tmp_path / "out", "--scripted")
    assert not list(tmp_path.glob("none/*"))
    tables = load_tables(tmp_path / "out/corpus.csv")
    model = fit_reactions(tables, tuple(grammar.types), ("type", "specified"))
    assert model.prior == pytest.approx([0.7, 0, 0, 0.3], abs=0.05)
    assert model.table["path", "full", "medium", "first"][3] == pytest.approx(0.3, abs=0.08)
    assert "reactions of a script" in tables.notes[0]
    assert tables.fitting_counts().wordings == load_tables(None).fitting_counts().wordings
    assert (
        jointnlg.train("hmm", corpus=tmp_path / "out/corpus.csv", episodes=2).naturalness(50).ratio
    )


@pytest.mark.parametrize(
    ("actions", "reaction"),
    [
        (["done"], "hesitate"),
        (["help"], "help"),
        (["left", "left", "left", "left", "back", "done"], "undesired"),
    ],
)
def test_what_a_player_does_is_read_as_a_reaction(make_games, tmp_path, actions, reaction):
    games = make_games("a", env={"map": TWO_ROOMS.replace("d = desk", "").replace("d\n", "*\n")})
    page, token = games.start(None, True)
    for action in actions:
        page = games.act(token, page["step"], action)
    first, *rest = (each["observed"] for each in read_records(tmp_path, True).instructions)
    assert (first, set(rest) - {"unheard"}, page["turn"]) == (reaction, set(), 2)
    assert last_dialogue(games).composer.draft.trouble == reaction


def test_a_hunt_is_played_to_the_trophy(make_games):
    run = jointnlg.train("hmm", env="treasure-hunt", episodes=40)
    page, _ = play_out(make_games("a", run=run))
    assert (page["hunt"], page["ending"]) == (True, "won")


def test_players_are_spread_evenly_over_systems_and_the_same_worlds(make_games, tmp_path):
    games = make_games("a", "b", "c")
    for _ in range(9):
        games.start(None, True)
    found = Counter((game["system"], game["world"]) for game in read_records(tmp_path, True).games)
    assert found == {(system, world): 1 for system in "abc" for world in range(3)}


def test_the_page_gets_the_view_and_nothing_more(make_games):
    page, _ = make_games("secret", env={"map": TWO_ROOMS}).start(None, True)
    assert page.keys() == {"phase", "hunt", "turn", "step", "words", "view"}
    shown = json.dumps(page["view"])
    assert not any(word in shown for word in ("desk", "larder", "secret", "goal"))
    room = [[ahead, right] for ahead in range(4) for right in range(3)]
    assert [cell["at"] for cell in page["view"]["cells"]] == sorted([*room, [2, 3]])
    assert page["view"]["things"] == [{"at": [2, 1], "name": "chair"}]


def test_version_1_shows_signs_and_only_what_is_in_the_line_of_sight(make_games, run_v1):
    bent = "map:\nd..+K\n##.##\nc..+X\n..^#*\nlegend:\nK = room larder\nX = room X-ray room\n"
    env = {"map": bent + "c = TV\nd = desk"}
    view = make_games("a", run=run_v1, env=env).start(None, True)[0]["view"]
    cells = {tuple(cell["at"]): cell.get("sign") for cell in view["cells"]}
    near = [(ahead, right) for ahead in (0, 1) for right in (-2, -1, 0)]
    doors = {(1, 1): "X-ray room", (3, 1): "larder"}
    assert cells == dict.fromkeys([*near, (2, 0), (3, 0)]) | doors
    assert [thing["name"] for thing in view["things"]] == ["TV"]
    assert ("facing" in view, view["floor"], view["climbs"]) == (False, "", {})


def test_a_player_has_a_compass_if_the_guide_assumes_one(make_games, run_v1):
    games = make_games("a", run=run_v1, env={"map": TOWER, "follower": {"compass": True}})
    assert games.current(None)["compass"]
    assert games.start(None, True)[0]["view"]["facing"] == "east"


def test_a_log_of_version_1_is_reported_exported_and_refitted(make_games, run_v1, tmp_path, cli):
    games, rng, heard = make_games("a", run=run_v1), Random(0), ""
    for _ in range(20):
        page, token = games.start(None, True)
        for action in ("back", "left", "done"):
            page = games.act(token, page["step"], action)
        heard += page.get("words", "")
        play_out(games, token, lambda: "help" if rng.random() < 0.2 else "perform")
    assert "That is" in heard
    said = read_records(tmp_path, True).instructions
    stays = [each for each in said if each.get("stays")]
    assert {each["type"] for each in stays} == {"stop"}
    cli("logs", "export", tmp_path, "--out", tmp_path / "out", "--scripted")
    rows = [*csv.DictReader((tmp_path / "out/corpus.csv").read_text().splitlines())]
    assert len(rows) == len(said)
    assert not any("that is" in row["text"].lower() for row in rows)
    rated = [each for each in said if each not in stays and each["observed"] != "unheard"]
    report = json.loads(cli("logs", "report", tmp_path, "--scripted", "--json")[1])
    assert report["reactions"][0]["instructions"] == len(rated)
    # Each reaction is counted under the type that the simulated follower would hear.
    tables = load_tables(tmp_path / "out/corpus.csv", builtin_grammar(1))
    counted = Counter(key[0] for key in tables.pooled(tables.speakers).reactions.elements())
    assert counted == Counter(e["type"].replace("stop", "destination") for e in rated)
    refit = jointnlg.train("hmm", env="navigate", corpus=tmp_path / "out/corpus.csv", episodes=2)
    assert agent_of(refit, None).env.simulation.reactions.prior[3] > 0.08


def test_a_player_reaches_only_their_own_game(client):
    page = client.post("/api/start", json={}).json()
    with httpx.Client(
        base_url=client.base_url, cookies=dict.fromkeys(client.cookies, "guess")
    ) as other:
        assert other.get("/api/state").json() == {"phase": "welcome"}
        assert other.post("/api/action", json={"step": 0, "action": "left"}).status_code == 404
        other.post("/api/start", json={})
        other.post("/api/action", json={"step": 0, "action": "left"})
    assert client.get("/api/state").json() == client.post("/api/start", json={}).json() == page
    twice = [client.post("/api/action", json={"step": 0, "action": "left"}) for _ in range(2)]
    assert [each.status_code for each in twice] == [200, 409]
    assert "secret" not in twice[0].text + str(twice[0].headers)


@pytest.mark.parametrize(
    ("path", "request_", "status"),
    [
        ("start", {"json": {}, "headers": {"Origin": "http://other.example"}}, 403),
        ("start", {"json": {}, "headers": {"Sec-Fetch-Site": "same-site"}}, 403),
        ("start", {"json": {}, "headers": {"Host": "other.example"}}, 403),
        ("start", {"content": "{}", "headers": {"Content-Type": "text/plain"}}, 415),
        ("start", {"json": {"scripted": "x" * 20_000}}, 413),
        ("start", {"content": b"{\xff", "headers": {"Content-Type": "application/json"}}, 400),
        ("start", {"content": "[" * 16000, "headers": {"Content-Type": "application/json"}}, 400),
        ("action", {"json": {"step": 0, "action": "fly"}}, 422),
        ("action", {"json": {"step": 10**30, "action": "left"}}, 422),
        ("action", {"json": []}, 422),
        ("questionnaire", {"json": ANSWERS | {"clear": 6}}, 422),
        ("questionnaire", {"json": ANSWERS}, 404),
    ],
    ids=range(12),
)
def test_a_bad_request_gets_a_reason(client, path, request_, status):
    response = client.post(f"/api/{path}", **request_)
    assert response.status_code == status
    assert response.json()["error"]


def test_a_comment_exports_as_text_and_nothing_identifies_the_player(make_games, tmp_path, cli):
    games = make_games("a")
    _, token = play_out(games)
    games.answer(token, ANSWERS | {"comment": "=1+1\r=2"})
    out = cli("logs", "export", tmp_path, "--out", tmp_path / "out", "--scripted")[1]
    (row,) = csv.DictReader((tmp_path / "out/games.csv").read_text().splitlines(keepends=True))
    assert (row["comment"], row["follower"]) == ("'=1+1\n=2", "script")
    assert "Too little data" in out
    assert not (tmp_path / "out/env.toml").exists()
    assert token not in "".join(sqlite3.connect(games.log.path).iterdump())


def test_acknowledged_moves_survive_a_kill(run_folder, tmp_path):
    @contextmanager
    def server():
        flags = run_folder, "--log", tmp_path, "--port", "0", "--json"
        with subprocess.Popen(
            [sys.executable, "-m", "jointnlg", "play", *flags], stdout=subprocess.PIPE
        ) as process:
            try:
                yield json.loads(process.stdout.readline())["url"]
            finally:
                process.kill()

    with httpx.Client() as client:
        with server() as url:
            assert url.startswith("http://127.0.0.1:")
            client.post(f"{url}api/start", json={})
            for step, action in enumerate(["left", "forward", "help", "right"]):
                page = client.post(f"{url}api/action", json={"step": step, "action": action}).json()
        with server() as url:
            assert client.get(f"{url}api/state").json() == page
    assert "127.0.0.1" not in "".join(sqlite3.connect(tmp_path / "log.sqlite").iterdump())
