import csv
import json
import re
import sqlite3
from collections import Counter
from itertools import cycle
from random import Random

import pytest
from players import ACTIONS, TOWER, VAULT, last_dialogue, play_out, turn_of

import jointnlg
from jointnlg.corpora.loading import load_tables
from jointnlg.follower.reactions import fit_reactions
from jointnlg.runs.run import agent_of
from jointnlg.studies.records import read_records

ANSWERS = {"clear": 4, "natural": 3, "satisfied": 5}
TWO_ROOMS = (
    "map:\n...#K..\n.c.+...\n...#..d\n^..####\nlegend:\nK = room larder\nc = chair\nd = desk"
)


TRAP = "map:\n>!1$\n....\nlegend:\n! = alarm\n1 = red button\n$ = safe opened by 1"


class Warner:
    """An agent that gives a warning whenever it may."""

    def __init__(self, env):
        self.names = env.vocabulary.actions

    def begin(self, rng, learning):
        pass

    def act(self, observation, info):
        legal = info["legal"]
        return next((n for n in legal if self.names[n].endswith("warn")), legal[0])


def test_the_refit_recovers_a_scripts_rates_and_never_calls_it_people(
    make_games, tmp_path, cli, grammar
):
    games, script = make_games("a"), cycle("help" if n % 3 == 1 else "perform" for n in range(10))
    for _ in range(30):
        play_out(games, react=lambda: next(script))
    assert "There is no game and no rating by people" in cli("logs", "report", tmp_path)[1]
    assert "These are not human results" in cli("logs", "report", tmp_path, "--scripted")[1]
    cli("logs", "export", tmp_path, "--out", tmp_path / "none")
    cli("logs", "export", tmp_path, "--out", tmp_path / "out", "--scripted")
    assert not list(tmp_path.glob("none/*"))
    tables = load_tables(tmp_path / "out/corpus.csv")
    model = fit_reactions(tables, tuple(grammar.types), ("type", "specified"))
    rows = csv.DictReader((tmp_path / "out/corpus.csv").read_text("utf-8-sig").splitlines())
    heard = [row["observed"] for row in rows if row["observed"] != "unheard"]
    assert heard.count("help") / len(heard) == pytest.approx(0.3, abs=0.01)
    # The fit takes about 100 of them, so its standard error is 0.045.
    assert model.prior == pytest.approx([0.7, 0, 0, 0.3], abs=0.09)
    counts = tables.fitting_counts().reactions

    def naive_bayes(reaction):
        own = Counter({key: n for key, n in counts.items() if key[-1] == reaction})
        paths = sum(n for key, n in own.items() if key[0] == "path")
        full = sum(n for key, n in own.items() if key[1] == "full")
        total = own.total()
        return total * (paths + 1) / (total + len(grammar.types)) * (full + 1) / (total + 2)

    wanted = naive_bayes("help") / (naive_bayes("help") + naive_bayes("perform"))
    assert model.table["path", "full", "medium", "first"][3] == pytest.approx(wanted, abs=0.002)
    assert "reactions of a script" in tables.notes[0]
    assert tables.fitting_counts().wordings == load_tables(None).fitting_counts().wordings
    assert (
        jointnlg.train("hmm", corpus=tmp_path / "out/corpus.csv", episodes=2).naturalness(20).ratio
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
    assert ("without moving" in page["notice"]) == (reaction == "hesitate")


def test_a_hunt_is_played_to_the_trophy(make_games, run_hunt):
    page, _ = play_out(make_games("a", run=run_hunt))
    assert (page["hunt"], page["ending"]) == (True, "won")


def pages_after(games, moves):
    """Start a game, and give the page after each move."""
    page, token = games.start(None, True)
    return [page := games.act(token, page["step"], ACTIONS[move]) for move in moves]


def test_a_press_says_what_it_did(make_games, run_hunt):
    red, blue, green = "FFLU", "RFFLU", "RFFFRFLU"
    games = make_games("a", run=run_hunt, env={"map": VAULT, "turns_per_leg": 9})
    pages = pages_after(games, "U" + red + "U" + blue + green + "U")
    assert [(page["notice"], page.get("code")) for page in pages if page["notice"]] == [
        ("There is nothing to press here. Stand right in front of it, and face it.", None),
        ("You pressed the red button. That is 1 of 2 in the safe's code.", [1, 2]),
        ("You pressed the red button. That reset the safe's code, to 1 of 2.", [1, 2]),
        ("You pressed the blue button. The safe is open!", [2, 2]),
        *[("There is nothing to press here. Stand right in front of it, and face it.", [2, 2])] * 2,
    ]
    assert (pages[3]["lit"], pages[4]["lit"]) == ([], [[0, 0]])
    assert [page["notice"] for page in pages_after(games, red + "RFFFFFRFUU")[-2:]] == [
        "You pressed the green button. A door has opened. That reset the safe's code, to 0 of 2.",
        "You pressed the green button. Nothing happened.",
    ]


def test_done_after_a_press_is_ignored_once(make_games, run_hunt, tmp_path):
    games = make_games("a", run=run_hunt, env={"map": VAULT})
    page, token = games.start(None, True)
    actions = ["forward", "forward", "left", "use", "done"]
    *_, pressed, ignored = [page := games.act(token, page["step"], each) for each in actions]
    assert (ignored["turn"], ignored["words"]) == (2, pressed["words"])
    assert {each["turn"] for each in read_records(tmp_path, True).instructions} == {1}
    assert games.act(token, page["step"], "done")["turn"] == 3


@pytest.mark.parametrize("first", [[], ["help"], None])
def test_a_warning_is_not_performed_by_whoever_trips_its_alarm(make_games, tmp_path, first):
    """The player steps on the alarm at once, or a turn later, or never."""
    games = make_games("a", run=jointnlg.train("hmm", env={"map": TRAP}, agent=Warner, episodes=0))
    page, token = games.start(None, True)
    for action in [] if first is None else [*first, "forward"]:
        page = games.act(token, page["step"], action)
    page, _ = play_out(games, token)
    said = read_records(tmp_path, True).instructions
    warnings = {each["observed"] for each in said if each["type"] == "warn"}
    expected = ("won", {"perform"}) if first is None else ("alarm", {"undesired"})
    assert (page["ending"], warnings) == expected


def test_an_export_has_the_words_as_they_were_shown(make_games, tmp_path, cli):
    games, shown = make_games("a", env={"map": TOWER.replace("2.14", "Dr Ito's MRI lab")}), []
    page, token = games.start(None, True)
    for actions in (["left", "done"], ["forward", "back", "help"], None):
        shown.append(page["words"])
        for action in actions or turn_of(games):
            page = games.act(token, page["step"], action)
    cli("logs", "export", tmp_path, "--out", tmp_path / "out", "--scripted")
    rows = [*csv.DictReader((tmp_path / "out/corpus.csv").read_text("utf-8-sig").splitlines())]
    assert {row["place_in_turn"] for row in rows} == {"first", "later"}
    for turn, words in enumerate(shown, 1):
        own = [row for row in rows if row["turn"] == str(turn)]
        assert {row["shown"] for row in own} == {words}
        between = r"(?: and |, then |\. |\. Then )"
        assert re.search(between.join(re.escape(row["text"]) for row in own) + r"\.$", words)


def test_the_step_counter_takes_off_steps_back_and_begins_again_at_a_turn(make_games):
    pages = pages_after(make_games("a", env={"map": "map:\n>..\n...\n..*"}), "FFFBRBFBLB")
    assert [page["walked"] for page in pages] == [1, 2, 2, 1, 0, 0, 1, 0, 0, -1]
    assert [page["paces"] for page in pages] == [1, 2, 2, 3, 3, 3, 4, 5, 5, 6]
    assert [n for n, page in enumerate(pages) if "wall" in page["notice"]] == [2, 5]


def test_what_is_just_behind_is_shown_without_names(make_games):
    games = make_games("a", env={"map": "map:\nd.c>..*\nlegend:\nc = chair\nd = desk"})
    behind = games.start(None, True)[0]["behind"]
    assert [(cell["at"], sorted(cell["walls"])) for cell in behind["cells"]] == [
        ([-1, 0], [1, 3]),
        ([-2, 0], [1, 3]),
    ]
    assert behind["things"] == [{"at": [-1, 0]}]


@pytest.mark.parametrize(("env", "games_played"), [(None, 2), ({"map": TWO_ROOMS}, 1)])
def test_nobody_plays_a_drawn_world_twice(make_games, tmp_path, env, games_played):
    games = make_games("a", "b", env=env)
    _, token = play_out(games)
    assert games.answer(token, ANSWERS)["more"] == (env is None)
    games.start(token, True)
    assert len(read_records(tmp_path, True).games) == games_played


def test_players_are_spread_evenly_over_systems_and_the_same_worlds(make_games, tmp_path):
    games = make_games("a", "b", "c")
    for _ in range(9):
        games.start(None, True)
    found = Counter((game["system"], game["world"]) for game in read_records(tmp_path, True).games)
    assert found == {(system, world): 1 for system in "abc" for world in range(3)}


def test_the_page_gets_the_view_and_nothing_more(make_games):
    page, _ = make_games("secret", env={"map": TWO_ROOMS}).start(None, True)
    about = {
        "phase",
        "id",
        "person",
        "hunt",
        "compass",
        "turn",
        "limit",
        "step",
        "notice",
        "walked",
        "paces",
    }
    assert page.keys() == about | {"words", "view", "behind"}
    shown = json.dumps(page | {"words": ""})
    assert not any(word in shown for word in ("desk", "secret", "goal"))
    assert [cell["at"] for cell in page["view"]["cells"] if cell.get("sign")] == [[2, 3]]
    room = [[ahead, right] for ahead in range(4) for right in range(3)]
    assert [cell["at"] for cell in page["view"]["cells"]] == sorted([*room, [2, 3]])
    assert page["view"]["things"] == [
        {"at": [2, 1], "name": "chair", "wall": None, "joins": "", "leads": []}
    ]


def test_the_view_has_signs_and_only_what_is_in_the_line_of_sight(make_games):
    bent = "map:\nd..+K\n##.##\nc..+X\n..^#*\nlegend:\nK = room larder\nX = room X-ray room\n"
    env = {"map": bent + "c = TV\nd = desk"}
    view = make_games("a", env=env).start(None, True)[0]["view"]
    cells = {tuple(cell["at"]): cell.get("sign") for cell in view["cells"]}
    near = [(ahead, right) for ahead in (0, 1) for right in (-2, -1, 0)]
    doors = {(1, 1): "X-ray room", (3, 1): "larder"}
    assert cells == dict.fromkeys([*near, (2, 0), (3, 0)]) | doors
    assert [thing["name"] for thing in view["things"]] == ["TV"]
    assert ("facing" in view, view["floor"], view["climbs"]) == (False, "", {})


def test_a_player_has_a_compass_if_the_guide_assumes_one(make_games):
    games = make_games("a", env={"map": TOWER, "follower": {"compass": True}})
    assert games.current(None)["compass"]
    assert games.start(None, True)[0]["view"]["facing"] == "east"


def test_a_log_is_reported_exported_and_refitted(make_games, tmp_path, cli):
    games, rng = make_games("a"), Random(0)
    for _ in range(20):
        page, token = games.start(None, True)
        for action in ("back", "left", "done"):
            page = games.act(token, page["step"], action)
        play_out(games, token, lambda: "help" if rng.random() < 0.2 else "perform")
    said = read_records(tmp_path, True).instructions
    stays = [each for each in said if each.get("stays")]
    assert all(each["predicted"][0] == 1 for each in stays)
    cli("logs", "export", tmp_path, "--out", tmp_path / "out", "--scripted")
    rows = [*csv.DictReader((tmp_path / "out/corpus.csv").read_text("utf-8-sig").splitlines())]
    assert [row["text"] for row in rows] == [each["text"] for each in said]
    rated = [each for each in said if each not in stays and each["observed"] != "unheard"]
    report = json.loads(cli("logs", "report", tmp_path, "--scripted", "--json")[1])
    assert report["reactions"][0]["instructions"] == len(rated)
    # Each reaction is counted under the type and place that the simulated follower would hear.
    tables = load_tables(tmp_path / "out/corpus.csv")
    counted = Counter(
        (key[0], key[3]) for key in tables.pooled(tables.speakers).reactions.elements()
    )
    assert counted == Counter(tuple(e["features"][0][::3]) for e in rated if not e["beyond_span"])
    files = {"env": tmp_path / "out/env.toml", "corpus": tmp_path / "out/corpus.csv"}
    refit = agent_of(jointnlg.train("hmm", **files, episodes=2), None).env.simulation
    assert refit.reactions.prior[3] > 0.08
    assert refit.settings.follower.slip_scale == 1
    text = cli("logs", "report", tmp_path, "--scripted")[1]
    assert re.search(
        r"Players: 20\..*\na +scripts +20 +20 .*\n +simulated +[01]\.\d\d ", text, re.S
    )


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
