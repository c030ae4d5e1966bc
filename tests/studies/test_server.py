"""The routes, the guard, and a study's life over restarts and copies."""

import asyncio
import json
import mimetypes
import shutil
import sqlite3
import zipfile
from contextlib import closing
from functools import partial
from pathlib import Path

import httpx
import pytest
from players import Command, serving

from jointnlg import JointNLGError
from jointnlg.core.errors import RequestError
from jointnlg.studies.commits import GroupCommit
from jointnlg.studies.log import Log, System
from jointnlg.studies.records import read_records
from jointnlg.studies.systems import name_systems

ANSWERS = {"clear": 4, "natural": 3, "satisfied": 5}
MARKS = {"informativeness": [1, 3], "naturalness": [2, 2], "preferred": 1}
Client = partial(httpx.Client, timeout=60)  # A busy machine may need more than the usual 5 s.
JSON = {"Content-Type": "application/json"}


def outputs(*names):
    return {name: {f"f(a={n})": [name] for n in range(4)} for name in names}


@pytest.fixture
def client(make_games):
    games = make_games("secret-a", "secret-b")
    with serving(games, "Lab.example:8443") as url, Client(base_url=url) as client:
        yield client


def test_a_player_reaches_only_their_own_game(client):
    page = client.post("/api/start", json={}).json()
    guess = dict.fromkeys(client.cookies, "guess")
    with Client(base_url=client.base_url, cookies=guess) as other:
        assert other.get("/api/state").json() == {
            "phase": "welcome",
            "hunt": False,
            "compass": False,
        }
        assert other.post("/api/action", json={"step": 0, "action": "left"}).status_code == 404
        theirs = other.post("/api/start", json={}).json()
    stale = {"step": 0, "action": "left", "id": theirs["id"]}
    assert client.post("/api/action", json=stale).status_code == 409
    assert client.get("/api/state").json() == client.post("/api/start", json={}).json() == page
    twice = [client.post("/api/action", json={"step": 0, "action": "left"}) for _ in range(2)]
    assert [each.status_code for each in twice] == [200, 409]
    assert "secret" not in twice[0].text + str(twice[0].headers)


def test_a_bad_request_gets_a_reason(client):
    for path, request, status in [
        ("start", {"json": {}, "headers": {"Origin": "http://other.example"}}, 403),
        ("start", {"json": {}, "headers": {"Origin": "http://127.0.0.1:1"}}, 403),
        ("start", {"json": {}, "headers": {"Origin": "null"}}, 403),
        ("start", {"json": {}, "headers": {"Sec-Fetch-Site": "same-site"}}, 403),
        ("leave", {"json": {}, "headers": {"Sec-Fetch-Site": "cross-site"}}, 403),
        ("start", {"json": {}, "headers": {"Host": "other.example"}}, 403),
        ("start", {"content": "{}", "headers": {"Content-Type": "text/plain"}}, 415),
        ("start", {"json": {"scripted": "x" * 20_000}}, 413),
        ("start", {"content": b"{\xff", "headers": JSON}, 400),
        ("start", {"content": "[" * 16000, "headers": JSON}, 400),
        ("action", {"json": {"step": 0, "action": "fly"}}, 422),
        ("action", {"json": {"step": 10**30, "action": "left"}}, 422),
        ("action", {"json": []}, 422),
        ("questionnaire", {"json": ANSWERS | {"clear": 6}}, 422),
        ("questionnaire", {"json": ANSWERS}, 404),
    ]:
        response = client.post(f"/api/{path}", **request)
        assert (response.status_code, bool(response.json()["error"])) == (status, True), request


def test_a_proxy_may_rewrite_the_host_or_drop_its_port(client):
    for headers in [
        {"Origin": "https://any.example:8443", "Sec-Fetch-Site": "same-origin"},
        {"Origin": "https://any.example:8443", "X-Forwarded-Host": "any.example:8443"},
        {"Origin": "https://lab.example:8443", "Host": "lab.example"},
    ]:
        response = client.post("/api/leave", json={}, headers=headers)
        assert (response.status_code, "Secure" in response.headers["set-cookie"]) == (200, True)
    assert "Secure" not in client.post("/api/leave", json={}).headers["set-cookie"]


def test_a_script_is_served_as_one_whatever_the_system_calls_it(client, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert client.get("/pages/play.js").headers["content-type"].startswith("text/javascript")
    assert client.get("/pages/absent.js").status_code == 404


def test_a_start_counts_once_however_often_and_however_late_it_is_sent(make_ratings, log):
    with serving(make_ratings(outputs("x", "y"), 1)) as url, Client(base_url=url) as client:
        cookie = client.get("/api/state").headers["set-cookie"].partition(";")[0]

        def start(shown):
            body, headers = {"id": shown}, {"Cookie": cookie}
            return client.post("/api/start", json=body, headers=headers).json()

        assert start("") == start("")
        thanks = client.post("/api/rating", json=MARKS | {"number": 0}).json()
        assert start("") == thanks
        assert start(thanks["id"])["number"] == 1
        client.post("/api/rating", json=MARKS | {"number": 1})
        assert start(thanks["id"])["phase"] == "thanks"
    with log.transaction() as db:
        assert [
            len(db.execute(f"SELECT * FROM {t}").fetchall()) for t in ("people", "ratings")
        ] == [1, 2]


def test_requests_that_arrive_together_share_a_commit_and_fail_alone(log):
    statements, commits = [], GroupCommit(log)
    log._db.set_trace_callback(statements.append)

    def work(name, fault=None):
        def add():
            with log.transaction() as db:
                db.execute("INSERT INTO systems VALUES (?, '', NULL, NULL)", [name])
                if fault:
                    raise fault
            return name

        return commits.run(add)

    async def together(*works):
        return await asyncio.gather(*works, return_exceptions=True)

    refusal = RequestError(409, "no")
    assert asyncio.run(together(work("a"), work("b", refusal), work("c"))) == ["a", refusal, "c"]
    assert statements.count("COMMIT") == 1
    # A fault of the disk is another matter: nobody is told that their request was stored.
    full = sqlite3.OperationalError("database or disk is full")
    assert all("disk is full" in str(e) for e in asyncio.run(together(work("d"), work("e", full))))
    assert [*log.systems()] == ["a", "c"]


def test_only_an_outside_reader_holds_play_up_and_nothing_is_half_stored(client, log, capsys):
    log._db.execute("PRAGMA busy_timeout = 0")
    client.post("/api/start", json={})

    def move(step):
        return client.post("/api/action", json={"step": step, "action": "left"}).status_code

    with closing(Log(log.path)) as ours, ours.transaction() as db:  # as `logs` reads it
        db.execute("SELECT * FROM systems").fetchone()
        assert move(0) == 200
    with closing(sqlite3.connect(log.path)) as theirs:
        (cursor := theirs.execute("SELECT * FROM systems")).fetchone()
        assert move(1) == 503
        cursor.close()
    assert "Close any other program that has it open" in capsys.readouterr().err
    assert move(1) == 200


def test_the_same_command_goes_on_and_a_copy_of_the_log_has_every_answer(
    write_outputs, tmp_path, monkeypatch, cli
):
    monkeypatch.chdir(tmp_path)
    files = write_outputs(outputs("base", "v1/out", "v2/out"))
    with Client() as client, Command("rate", files["base"], files["v1/out"]) as server:
        client.post(f"{server.url}api/start", json={})
        page = client.post(f"{server.url}api/rating", json=MARKS | {"number": 0}).json()
        folder = Path(server.printed["log"])
        shutil.copy(folder / "log.sqlite", "backup.db")
        status, _, error = cli("rate", files["base"], files["v1/out"], "--port", 0)
        assert (status, "--log" in error, "--out" in error) == (2, True, False)
        with server.killed():
            assert {path.name for path in folder.iterdir()} == {"log.sqlite", ".lock"}
            files["base"].write_text(f"\n{files['base'].read_text()}\n\n")  # The same outputs.
        assert client.get(f"{server.url}api/state").json() == page
    assert [*Path("runs").iterdir()] == [folder]
    reports = [
        cli("logs", "report", each, "--scripted", "--json")[1] for each in (folder, "backup.db")
    ]
    assert reports[0] == reports[1]
    assert json.loads(reports[0])["raters"] == 1
    assert "127.0.0.1" not in "".join(sqlite3.connect("backup.db").iterdump())
    with Command("rate", *reversed(files.values()), "--log", folder) as server:
        assert server.printed["systems"] == ["v2/out", "out", "base"]
    with Command("rate", files["base"], files["v2/out"]) as server:
        assert Path(server.printed["log"]) != folder


@pytest.mark.parametrize(
    ("given", "stored", "names"),
    [
        ({"a/x": "1", "b/x": "2", "b/y": "3"}, {}, ["a/x", "b/x", "b/y"]),
        ({"a/x": "1", "b/y": "3"}, {"a/x": "1", "b/x": "2", "b/y": "3"}, ["a/x", "b/y"]),
        ({"moved": "1", "new": "2"}, {"x": "1"}, ["x", "new"]),
        ({"copy": "1", "x": "1"}, {"x": "1"}, ["copy", "x"]),
        ({"a.csv": "1", "b.txt": "2", "b.tsv": "3"}, {}, ["a", "b.txt", "b.tsv"]),
        ({"x": "changed"}, {"x": "1"}, "another system called 'x'"),
        ({"x": "1", "a/../x": "1"}, {}, "given twice"),
    ],
)
def test_a_system_keeps_its_name(given, stored, names):
    arguments = (
        [*map(Path, given)],
        [*map(System, given.values())],
        {n: System(x) for n, x in stored.items()},
    )
    if isinstance(names, list):
        assert name_systems(*arguments) == names
    else:
        with pytest.raises(JointNLGError, match=names):
            name_systems(*arguments)


def test_a_log_of_the_first_release_opens_with_its_wal_file(tmp_path, monkeypatch, cli):
    """The release's server was killed after three ratings, which are all in the -wal file."""
    with zipfile.ZipFile(Path(__file__).with_name("wal-1.zip")) as file:
        file.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    (folder,), left = Path("runs").iterdir(), json.loads(Path("left.json").read_text())
    before = {path: path.read_bytes() for path in folder.iterdir()}
    marks = [[1, 3], [2, 3], [3, 3]]
    assert [row["informativeness"] for row in read_records(folder, True).ratings] == marks
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    alone = cli("logs", "report", shutil.copy(folder / "log.sqlite", "alone"), "--scripted")[1]
    assert ("Raters: 0" in alone, "ends in -wal" in alone) == (True, True)
    with closing(Log(folder)) as log:
        cookies = {f"jointnlg-{log.id}": left["token"]}
    Path("one.jsonl").write_text(Path("one.jsonl").read_text() + "\n\n")
    with (
        Command("rate", "one.jsonl", "two.jsonl") as server,
        Client(cookies=cookies) as client,
    ):
        assert left["page"].items() <= client.get(f"{server.url}api/state").json().items()
        client.post(f"{server.url}api/rating", json=MARKS | {"number": 3})
        assert {path.name for path in folder.iterdir()} == {"log.sqlite", ".lock"}
        found = read_records(folder, True)
    assert ([row["informativeness"] for row in found.ratings], found.lacks_wal) == (
        [*marks, [1, 3]],
        False,
    )


def test_a_player_of_the_first_release_begins_anew_under_todays_rules(
    run_folder, tmp_path, monkeypatch
):
    """The release's server was killed in the middle of a turn."""
    with zipfile.ZipFile(Path(__file__).with_name("wal-game-1.zip")) as file:
        file.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    (folder,), left = Path("runs").iterdir(), json.loads(Path("left.json").read_text())
    with closing(Log(folder)) as log:
        cookies = {f"jointnlg-{log.id}": left["token"]}
    run = shutil.copytree(run_folder, "today/run")
    with Command("play", run) as server, Client(cookies=cookies) as client:
        assert client.get(f"{server.url}api/state").json()["phase"] == "welcome"
        assert client.post(f"{server.url}api/start", json={}).json()["step"] == 0
    old, new = read_records(folder, True).games
    assert (old["system"], old["ending"], old["player"]) == ("run", "unfinished", new["player"])
    assert new["system"].startswith("run (rules ")


@pytest.mark.parametrize("content", [b"x", b"my own notes, long enough to be looked at" * 9, None])
def test_a_file_that_is_no_log_is_never_written_to(write_outputs, tmp_path, cli, content):
    files, own = write_outputs(outputs("x", "y")), tmp_path / "log.sqlite"
    if content is None:
        with closing(sqlite3.connect(own)) as db:
            db.execute("CREATE TABLE mine (a)")
    else:
        own.write_bytes(content)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for target in (tmp_path, own, files["x"]):
        status, _, error = cli("rate", *files.values(), "--log", target, "--port", 0)
        assert (status, "--out" in error) == (2, False)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
