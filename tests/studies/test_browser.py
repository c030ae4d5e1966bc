"""The pages in headless Chromium and Firefox. JOINTNLG_SCREENSHOTS names a folder for pictures."""

import json
import math
import os
import re
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from itertools import combinations
from pathlib import Path

import browsers
import pytest
from players import ACTIONS, TOWER, VAULT, Command, free_port, serving

from jointnlg.agents.episodes import play
from jointnlg.runs.run import agent_of, settings_of
from jointnlg.studies.records import read_records
from jointnlg.studies.scene import behind, seen
from jointnlg.world.grid import Pose, cell_at
from jointnlg.world.reading import read_map_file
from jointnlg.world.view import View

ROOT = Path(__file__).parents[2]
KEYS = {"forward": "ArrowUp", "back": "s", "left": "ArrowLeft", "right": "d", "use": "e"}
KEYS |= {"up": "u", "down": "j", "done": " ", "help": "h"}
MARKUP = "<img src=x onerror=alert(1)>"
PHONE, LANDSCAPE, DESKTOP = (320, 568), (760, 340), (1000, 700)
SCREENSHOTS = os.environ.get("JOINTNLG_SCREENSHOTS")
# What lies beyond the window's sides, or has more in it than it shows.
CUT_OFF = """visible("main :is(button, p, li, code, .meaning):not(.spoken)").filter((each) => {
  const { left, right } = each.getBoundingClientRect();
  const hides =
    each.scrollHeight > each.clientHeight + 3 || each.scrollWidth > each.clientWidth + 1;
  return left < 0 || right > innerWidth || (each.clientWidth && hides);
}).map((each) => each.innerText)"""


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def tab(request, program, tmp_path_factory):
    if request.param == "firefox":
        opened = browsers.firefox(program("firefox-esr", "firefox"), tmp_path_factory.mktemp("ff"))
    else:  # The shell has the same engine, and opens a page in a quarter of the time.
        opened = browsers.chromium(
            program("chromium-headless-shell", "chromium", "chromium-browser")
        )
    with opened as page:
        yield page


@pytest.fixture
def page(tab):
    """The tests share a tab. Each has a port and a cookie of its own, so none sees another's."""
    tab.resize(*PHONE)
    yield tab
    assert tab.js("noted('faults')") == []
    tab.js("sessionStorage.clear()")


def look(page, name=None):
    """Check that nothing is cut off, and that no label of the picture covers another."""
    assert page.js(CUT_OFF) == []
    assert_apart(page.js("window.labels ?? []"))
    if name and SCREENSHOTS:
        name = f"{name}-{type(page).__name__}-{page.js('innerWidth')}.png"
        page.js("Promise.all(document.getAnimations().map((each) => each.finished)).then(() => 0)")
        page.screenshot(path=Path(SCREENSHOTS, name))


def assert_apart(labels):
    for (x, y, wide, high), other in combinations((each["box"] for each in labels), 2):
        assert not (-other[2] < other[0] - x < wide and abs(other[1] - y) < high)


def gap(label, dot):
    """Return how many pixels lie between a label and the dot on what it names."""
    (left, top, wide, high), (x, y) = label["box"], dot
    return math.hypot(max(left - x, 0, x - left - wide), max(top - y, 0, y - top - high))


def twice(page, press, sign):
    """Press once, wait for the next screen, which has the text ``sign``, and press again."""
    page.until("!$('.settling')")
    page.js("window.doubling = true")
    press()
    page.shows(sign)
    press()
    page.js("[window.doubling = false, document.body.classList.remove('settling')]")


def double_click(page, name, sign):
    place = page.middle_of(name)
    twice(page, lambda: page.mouse(*place), sign)


def double_enter(page, sign):
    twice(page, lambda: page.keys("Enter"), sign)


def press(page, *actions):
    for action in actions:
        step = page.js("until(() => !$('.settling')).then(() => document.body.dataset.step)")
        page.keys(KEYS[action])
        page.until(f"document.body.dataset.step !== '{step}'")


def begin(page, url):
    page.goto(url)
    page.click("Start")
    page.shows("Participant")


def tab_to(page, name):
    """Press Tab until the button of this name has the focus."""
    for _ in range(15):
        if page.js(f"document.activeElement === button({json.dumps(name)})"):
            return
        page.keys("Tab")
    pytest.fail(f"the keyboard does not reach {name}")


def leave_and_come_back(page, url):
    page.goto(f"{url}pages/icon.svg")
    page.back()


def picture(page):
    return page.js("$('#scene').ariaLabel")


def table(folder, query):
    with closing(sqlite3.connect(Path(folder, "log.sqlite"))) as db:
        return db.execute(query).fetchall()


def test_a_game_study_loses_nothing_and_adds_nothing(page, run_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("hall.world").write_text("map:\n>.....d\n.......\n.......\nlegend:\nd = desk")
    Path("env.toml").write_text("map = 'hall.world'\nturns_per_leg = 9")
    with Command("play", run_folder, "--env", "env.toml") as server:
        folder = Path(server.printed["log"])
        page.goto(server.url)
        page.shows("Your task is to reach a place")
        look(page, "welcome")
        double_click(page, "Start", "Turn 1 of 9")
        press(page, "forward", "forward", "forward", "back")
        for again in (page.reload, lambda: leave_and_come_back(page, server.url)):
            again()
            page.shows("2 steps straight, 4 in all")
        look(page, "game")
        double_click(page, "Done", "Turn 2 of")
        page.click("Step back")
        page.shows("1 step back, 5 in all")
        double_enter(page, "Turn 3 of")
        with server.killed():
            page.shows("The server does not answer")  # unasked
            page.keys("ArrowUp", "ArrowUp", "h", " ")
            assert page.js("button('Done').disabled")
            look(page, "away")
        page.click("Help")
        page.shows("You asked for help, which cost a turn")
        page.resize(*DESKTOP)
        press(page, "done")
        page.shows("You pressed Done without moving")
        look(page, "game")
        press(page, *["forward"] * 5, "done")
        page.shows("You were led to: desk. You used 5 turns.")
        assert "desk 0 ahead" in page.js("visible('canvas').map((each) => each.ariaLabel)")[0]
        page.resize(*PHONE)
        page.keys(*["Tab", "ArrowRight"] * 3, "Tab")
        page.type(MARKUP)
        for again in (lambda: leave_and_come_back(page, server.url), page.reload):
            again()
            page.until(f"$('textarea')?.value === {json.dumps(MARKUP)}")
        look(page, "questions")
        tab_to(page, "Send")
        double_enter(page, "That was all")
        assert not page.js("!!button('Play again')")  # as it is the same building
        look(page, "thanks")
        double_click(page, "Next participant", "Your task is to reach")
        tab_to(page, "Start")
        double_enter(page, "Participant 2")
        page.click("Not you?")
        look(page, "handover")
        page.click("Yes, a new participant")
        page.shows("Your task is to reach")
    actions = [body["action"] for body in page.js("noted('acknowledged')") if "action" in body]
    assert actions[:9] == [*["forward"] * 3, "back", "done", "back", "done", "help", "done"]
    assert table(folder, "SELECT game, action FROM actions") == [(1, each) for each in actions]
    first, second = read_records(folder, scripted=True).games
    assert (first["ending"], first["clear"], first["comment"]) == ("won", 2, MARKUP)
    assert (second["player"], len(table(folder, "SELECT * FROM people"))) == (2, 2)
    assert [*Path("runs").iterdir()] == [folder]


def choose(page, place):
    """From the top of the page, check the radio button at this place in each group, by keyboard."""
    page.js("$('#title').focus()")
    for options in (3, 3, 3, 3, 2):
        page.keys("Tab", " ")
        now = page.js("Number(document.activeElement.value)") - 1
        page.keys(*["ArrowRight"] * ((place - now) % options))


def test_a_rating_study_loses_nothing_and_adds_nothing(page, write_outputs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    typed, arabic = f"Rooms  from 30 s:\n- {MARKUP}\n- suite", "هل تريد فندقًا قريبًا؟"
    acts = [f"?confirm(name=Inn {n};pricerange=dont_care;dogsallowed=no;area)" for n in range(9)]
    Path("x.csv").write_text("mr,output\n" + "".join(f'{act},"{typed}"\n' for act in acts))
    Path("y.txt").write_text(f"{arabic}\n" * 9, "utf-8")
    with Command("rate", "x.csv", "y.txt", "--acts", "x.csv", "--pairs", 3) as server:
        page.goto(server.url)
        page.until("document.activeElement === button('Start')")
        look(page, "rate-welcome")
        double_click(page, "Start", "3 to go")
        shown = "visible('.sentence').map((e) => [e.innerText, getComputedStyle(e).direction])"
        assert dict(page.js(shown)) == {typed: "ltr", arabic: "rtl"}
        assert page.text("#act") in acts
        look(page, "rating")
        choose(page, -1)
        for again in (page.reload, lambda: leave_and_come_back(page, server.url)):
            again()
            page.until("visible(':checked').length === 5")
        page.middle_of("Next")
        assert "price range: any will do" in page.text("#meaning")
        page.until("scrollY > 0 && Math.abs($('#meaning').getBoundingClientRect().top) < 1")
        look(page, "rating-choice")
        double_click(page, "Next", "2 to go")
        assert page.js("visible(':checked').length") == 0
        choose(page, -1)
        with server.killed():
            page.keys("Enter")
            page.shows("The server does not answer")
            choose(page, 0)  # a correction
            look(page, "rating-away")
        page.click("Next")
        page.shows("1 to go")
        page.resize(*DESKTOP)
        choose(page, 1)
        look(page, "rating")
        double_enter(page, "Your ratings are saved")
        page.resize(*PHONE)
        for number, (answer, sign) in enumerate(
            (("No", "Participant 1"), ("Yes", "Participant 2"))
        ):
            page.goto(f"{server.url}?{number}")  # The link is opened again.
            page.until("document.activeElement === button('Start')")
            double_enter(page, "Are you new here?")
            look(page, "rate-returning")
            tab_to(page, answer)
            double_enter(page, sign)
        assert not page.js("!!$('img')")
    folder = Path(server.printed["log"])
    sent = [x["naturalness"] for x in page.js("noted('acknowledged')") if "naturalness" in x]
    stored = [row["naturalness"] for row in read_records(folder, True).ratings]
    assert stored == sent == [[3, 3], [1, 1], [2, 2]]
    assert table(folder, "SELECT person, count(*) FROM ratings GROUP BY person") == [(1, 3), (2, 3)]


def test_a_meaning_is_shown_whole_and_a_cut_off_answer_counts_once(page, make_ratings, tmp_path):
    long = f"inform({';'.join(f'feature_{n}=value number {n}' for n in range(24))})"
    acts = {"Bergen  Airport (Norway)", long}
    rows = {"x": dict.fromkeys(acts, (" ",)), "y": dict.fromkeys(acts, ("Hi.",))}
    with serving(make_ratings(rows, 1)) as url:
        begin(page, url)
        page.shows("the system said nothing")
        assert [page.count("group", f"Sentence {side}") for side in "AB"] == [1, 1]
        assert (page.count("radio", "Partly"), page.count("button", "Next")) == (2, 1)
        shown = "visible('#act, #plain > bdi').map((each) => each.innerText)"
        first = page.js(shown)
        look(page, "meaning-1")
        choose(page, 0)
        page.js("window.cutOff = true")  # The answer is stored, and the page is not told.
        page.keys("Enter")
        page.click("Rate more")
        page.shows("1 to go")
        assert {*first, *page.js(shown)} == acts
        look(page, "meaning-2")
    assert table(tmp_path, "SELECT person, answers IS NULL FROM ratings") == [(1, 0), (1, 1)]


def test_a_game_over_three_floors_by_keyboard_and_screen_reader(page, make_games):
    with serving(make_games("a", env={"map": TOWER})) as url:
        page.goto(url)
        page.shows("You have no compass")
        page.keys("Enter")
        page.shows("Turn 1")
        assert page.js("document.activeElement.id") == "guide"
        assert (
            page.text("#way")
            == "4 steps free ahead, up to a wall, wall to the left, wall to the right"
        )
        assert page.count("button", "Step forward") == page.count("group", "Your guide") == 1
        page.js(  # A screen reader would say the words again at each change.
            "new MutationObserver(() => (window.repeated = true))"
            ".observe($('#guide [aria-live]'), {subtree: true, childList: true})"
        )
        page.keys("u")  # which is not sent, away from the lift
        press(page, "forward", "forward", "forward")
        assert page.text("#way").endswith("you can go up")
        climbs = "visible('.climb').map((each) => each.ariaLabel)"
        assert page.js(climbs) == ["Go up: first floor"]
        tab_to(page, "Go up")
        page.keys("Enter")
        page.until("$('#scene').ariaLabel.startsWith('first floor')")
        assert page.js(climbs) == ["Go up: second floor", "Go down: ground floor"]
        look(page, "lift")
        page.keys("Enter")
        page.until("$('#scene').ariaLabel.startsWith('second floor')")
        assert page.js(climbs) == ["Go down: first floor"]
        assert page.js("document.activeElement.id") == "guide"  # and not a button that is gone
        assert "doorway to X-ray room 5 ahead, 1 left" in picture(page)
        assert "You face" not in picture(page)
        look(page, "signs")
        press(page, *(ACTIONS[move] for move in "FFFFFFFFFLFF"))
        assert (page.js(climbs), page.js("window.repeated")) == ([], None)
        press(page, "done")
        page.shows("You were led to: 2.14.")
        assert page.js("document.activeElement.innerText") == "You have arrived!"


def test_a_hunt_shows_what_a_press_did(page, make_games, run_hunt, tmp_path):
    with serving(make_games("a", run=run_hunt, env={"map": VAULT})) as url:
        begin(page, url)
        for size in (LANDSCAPE, PHONE):
            page.resize(*size)
            page.until("$('#pads').getBoundingClientRect().bottom <= innerHeight")
            look(page, "hunt")
        page.click("How to play")
        page.shows("unless you have just pressed a button")
        look(page, "rules")
        page.keys("Escape")
        press(page, "forward", "forward", "left")
        twice(page, lambda: page.keys("e"), "That is 1 of 2")
        page.reload()
        page.shows("red button. That is 1 of 2")
        twice(page, lambda: page.keys(" "), "Done was ignored")
        page.shows("Turn 2 of")
        look(page, "pressed")
        page.reload()
        page.shows("Turn 2 of")
        press(page, *(ACTIONS[move] for move in "RFFLURFFL"))
        look(page, "trophy")
        page.click("Take")
        page.shows("The trophy is yours!")
    said = read_records(tmp_path, True).instructions
    assert ({e["turn"] for e in said}, "hesitate" in {e["observed"] for e in said}) == (
        {1, 2, 3},
        False,
    )


def test_a_label_is_by_what_it_names_and_a_name_is_text(page, make_games):
    rows = [
        "#K#########",
        "#+#########",
        "#t...s...x#",
        "#........y#",
        "#........z#",
        "#.....^..*#",
    ]
    legend = (
        f"K = room kitchen\nt = table\ns = stairs\nx = {MARKUP}\ny = filing cabinet\nz = coat stand"
    )
    upstairs = "map first floor:\n" + "\n".join(["#" * 11] * 2 + ["#####s.####"])
    world = "map ground floor:\n" + "\n".join(rows) + f"\n\n{upstairs}\n\nlegend:\n{legend}"
    with serving(make_games("a", env={"map": world})) as url:
        begin(page, url)
        assert f"{MARKUP} 3 ahead" in picture(page)
        assert not page.js("!!$('img')")
        look(page, "crowded")
        _, *labels = page.js("labels")  # The first is the floor's name.
        gaps = {
            each["text"]: gap(each, dot) for each, dot in zip(labels, page.js("dots"), strict=True)
        }
    assert gaps.keys() == {"kitchen", "table", "stairs ↑", MARKUP, "filing cabinet", "coat stand"}
    assert max(gaps["kitchen"], gaps["table"]) < 35


@pytest.fixture(scope="module")
def named_in_views(run_walk):
    """The words' landmarks and rooms, each with the view in which the player is to find them."""
    run, found = run_walk, []
    for env in (None, ROOT / "envs/clinic.world", ROOT / "envs/institute.world"):
        instructor = agent_of(run, env and settings_of(run, env))
        for number in range(4):
            play(*instructor, 0, "test", number, familiar=False)
            world = instructor.env.dialogue.game.world
            known = {name for names in world.names() for name in names}
            for said in (exchange.said for exchange in instructor.env.dialogue.log):
                for slot, name in said.instruction.values.items():
                    if name in known and "behind" not in said.words:
                        turned = slot == "faced" or "towards" in said.words.partition("turn")[2]
                        view = View(world, said.end if turned else said.start, frozenset())
                        state = {"view": seen(view, False), "behind": behind(view)}
                        found.append((world.spelling(name), state | {"words": said.words}))
    # In a long corridor, the door that is named is the last of forty.
    rooms = [*"abcdefghijklmnopqrstABCDEFGHIJKLMNOPQRST"]
    rows = [
        "#".join(rooms[:20]),
        "#".join("+" * 20),
        "." * 39,
        "#".join("+" * 20),
        "#".join(rooms[20:]),
    ]
    legend = [f"{mark} = room 3.{number}" for number, mark in enumerate(rooms, 10)]
    world = read_map_file("\n".join(["map:", *rows, "legend:", *legend]), "long").world
    view = View(world, Pose(cell_at(0, 2), 1), frozenset())
    state = {"view": seen(view, False), "behind": behind(view), "words": "Go to room 3.49."}
    return [*found, ("3.49", state)]


def test_each_landmark_in_the_words_has_its_label_on_a_phone(page, make_games, named_in_views):
    assert len(named_in_views) > 40
    with serving(make_games("a")) as url:
        begin(page, url)
        drawn = page.js(
            f"import('{url}/pages/scene.js').then(({{ Scene }}) => "
            f"{json.dumps([state for _, state in named_in_views])}.map((state) => "
            "(new Scene($('#scene')).show(state), [labels, dots])))"
        )
        width, height = page.js("[$('#scene').clientWidth, $('#scene').clientHeight]")
    for (name, state), (labels, dots) in zip(named_in_views, drawn, strict=True):
        assert_apart(labels)
        texts = [each["text"].rstrip(" ↑↓").removeprefix("You are in: ") for each in labels]
        assert name in texts, state["words"]
        for label, (x, y) in zip(labels[len(labels) - len(dots) :], dots, strict=True):
            assert (0 <= x <= width, 0 <= y <= height, gap(label, (x, y)) < 70) == (True,) * 3, (
                label
            )


@contextmanager
def behind_nginx(program, folder, url):
    """Start nginx on loopback with the manual's lines and a new certificate, and give its URL."""
    manual = (ROOT / "docs/people.md").read_text()
    lines, port = re.search(r"```nginx\n(.*?)```", manual, re.S)[1], free_port()
    lines = lines.replace("8443", f"127.0.0.1:{port}").replace("/etc/ssl", str(folder))
    lines = lines.replace("http://127.0.0.1:8000", url)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    main = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{main} http {{ {paths} {lines} }}")
    certificate = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 "
    certificate += "-subj /CN=test -keyout study.key -out study.crt"
    subprocess.run([program("openssl"), *certificate.split()], cwd=folder, check=True)
    command = [program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]
    with subprocess.Popen(command) as nginx:
        try:
            while nginx.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.02)
            yield f"https://127.0.0.1:{port}/study"
        finally:
            nginx.terminate()


def test_both_pages_work_behind_nginx(page, program, make_games, make_ratings, tmp_path):
    with serving(make_games("a")) as own, behind_nginx(program, tmp_path, own) as url:
        begin(page, url)  # without its last slash
        page.click("Turn left")
        page.until("document.body.dataset.step === '1'")
    ratings, port = make_ratings({"x": {"f()": ["Hi."]}, "y": {"f()": ["Hello."]}}, 1), free_port()
    with behind_nginx(program, tmp_path, f"http://127.0.0.1:{port}") as url:
        with serving(ratings, port=port):
            begin(page, url)
            choose(page, 0)
        page.shows("The server does not answer")  # nginx now answers in the server's place
        with serving(ratings, port=port):
            page.click("Next")
            page.shows("That was all")
    assert page.secure_cookies() == 1
    assert table(tmp_path, "SELECT action FROM actions") == [("left",)]
    assert len(read_records(tmp_path, True).ratings) == 1
