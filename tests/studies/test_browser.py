"""The pages in headless Chromium. JOINTNLG_SCREENSHOTS names a folder for pictures of them."""

import os
import re
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from itertools import combinations
from pathlib import Path

import pytest
from players import ACTIONS, TOWER, VAULT, Command, free_port, serving, turn_of
from playwright.sync_api import expect, sync_playwright

import jointnlg
from jointnlg.runs.run import agent_of, settings_of
from jointnlg.studies.games import Games
from jointnlg.studies.log import Log
from jointnlg.studies.records import read_records

KEYS = {
    "forward": "ArrowUp",
    "back": "s",
    "left": "ArrowLeft",
    "right": "d",
    "use": "e",
    "up": "u",
    "down": "j",
    "done": " ",
    "help": "h",
}
MARKUP = "<img src=x onerror=alert(1)>"
DEVICES = {
    "phone": {"viewport": {"width": 390, "height": 700}, "is_mobile": True, "has_touch": True},
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "landscape": {"viewport": {"width": 760, "height": 340}, "is_mobile": True},
}
SCREENSHOTS = os.environ.get("JOINTNLG_SCREENSHOTS")
both_widths = pytest.mark.parametrize("page", ["phone", "desktop"], indirect=True)
expect.set_options(timeout=30_000)

# Notes the box behind each label of the last picture, which begins by filling the whole canvas.
LABEL_BOXES = """
const pen = CanvasRenderingContext2D.prototype, { fillRect, roundRect } = pen;
pen.fillRect = function (...box) { window.boxes = []; fillRect.apply(this, box); };
pen.roundRect = function (...box) { window.boxes.push(box); roundRect.apply(this, box); };
"""
# The page's clock is slowed, so that a busy machine cannot pull a double click apart.
SLOW_SETTLING = """
const wait = setTimeout;
window.setTimeout = (act, ms) => wait(act, window.doubling && ms === 500 ? 20000 : ms);
"""


@pytest.fixture(scope="module")
def browser(program):
    # The shell has the same engine, and opens a page in a quarter of the time.
    path = program("chromium-headless-shell", "chromium", "chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def page(browser, request):
    """A page that keeps, in ``acknowledged``, each POST that the server accepted."""
    device = DEVICES[getattr(request, "param", "phone")]
    page = browser.new_page(**device, reduced_motion="reduce", ignore_https_errors=True)
    faults, asked, page.acknowledged = [], [], []
    page.add_init_script(LABEL_BOXES + SLOW_SETTLING)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: asked.append(request.url))
    page.on(
        "response",
        lambda response: (
            response.ok
            and response.request.method == "POST"
            and page.acknowledged.append(response.request.post_data_json)
        ),
    )
    yield page
    assert not faults
    assert all(re.match(r"https?://127\.0\.0\.1:", url) for url in asked)
    page.close()


def look(page, name):
    """Check that the screen fits the window, and that no label of the picture covers another."""
    width = page.viewport_size["width"]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for (x, y, wide, high, _), other in combinations(page.evaluate("window.boxes ?? []"), 2):
        assert not (-other[2] < other[0] - x < wide and abs(other[1] - y) < high)
    if name and SCREENSHOTS:
        page.wait_for_timeout(700)
        page.screenshot(path=Path(SCREENSHOTS, f"{name}-{width}.png"))


def button(page, name):
    return page.get_by_role("button", name=name)


def twice(page, press, sign):
    """Press once, wait for the next screen, which ``sign`` is part of, and press again."""
    page.evaluate("window.doubling = true")
    press()
    expect(sign).to_be_visible()
    press()
    page.wait_for_timeout(150)
    page.evaluate("window.doubling = false; document.body.classList.remove('settling')")


def double_click(page, target, sign):
    target.hover()
    twice(page, lambda: (page.mouse.down(), page.mouse.up()), sign)


def double_enter(page, sign):
    twice(page, lambda: page.keyboard.press("Enter"), sign)


def press(page, *actions):
    for action in actions:
        if action in ("done", "help", "use") and page.last == action:
            expect(page.locator("body.settling")).to_have_count(0)
        step, page.last = page.locator("body").get_attribute("data-step"), action
        page.keyboard.press(KEYS[action])
        expect(page.locator("body")).not_to_have_attribute("data-step", step)


def begin(page):
    button(page, "Start").click()
    expect(page.locator("#words")).not_to_be_empty()
    page.last = "done"


def leave_and_come_back(page, url):
    page.goto(f"{url}pages/icon.svg")
    page.go_back()


def table(folder, query):
    with closing(sqlite3.connect(Path(folder, "log.sqlite"))) as db:
        return db.execute(query).fetchall()


@both_widths
def test_a_game_study_loses_nothing_and_adds_nothing(page, run_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("hall.world").write_text("map:\n>.....d\n.......\n.......\nlegend:\nd = desk")
    Path("env.toml").write_text("map = 'hall.world'\nturns_per_leg = 9")
    with Command("play", run_folder, "--env", "env.toml") as server:
        folder = Path(server.printed["log"])
        page.goto(server.url)
        expect(page.get_by_text("Your task is to reach a place")).to_be_visible()
        look(page, "welcome")
        double_click(page, button(page, "Start"), page.get_by_text("Turn 1 of 9: 8 left"))
        page.last = None
        press(page, "forward", "forward", "forward", "back")
        for again in (page.reload, lambda: leave_and_come_back(page, server.url)):
            again()
            expect(page.locator("#steps")).to_have_text("2 steps")
        look(page, "game")
        double_click(page, button(page, "Done"), page.get_by_text("Turn 2 of"))
        button(page, "Step back").click()
        expect(page.locator("#steps")).to_have_text("1 step back")
        double_enter(page, page.get_by_text("Turn 3 of"))
        with server.killed():
            expect(page.get_by_text("The server does not answer")).to_be_visible()  # unasked
            for key in ("ArrowUp", "ArrowUp", "h", " "):
                page.keyboard.press(key)
            expect(button(page, "Done")).to_be_disabled()
            look(page, "away")
        expect(page.locator("#trouble")).to_be_hidden()
        button(page, "Help").click()
        expect(page.locator("#notice")).to_contain_text("cost a turn")
        with closing(Log(folder)) as log:
            run = jointnlg.load(run_folder)
            agents = {"hmm": agent_of(run, settings_of(run, "env.toml"))}
            while page.locator("#playing").is_visible():
                checksums = {"hmm": log.systems()["hmm"].checksum}
                press(page, *turn_of(Games(log, agents, checksums)))
        expect(page.locator("#ending")).to_have_text("You have arrived!")
        for key in ["Tab", "ArrowRight"] * 3 + ["Tab"]:
            page.keyboard.press(key)
        page.keyboard.insert_text(MARKUP)
        for again in (lambda: leave_and_come_back(page, server.url), page.reload):
            again()
            expect(page.get_by_role("textbox")).to_have_value(MARKUP)
        look(page, "questions")
        button(page, "Send").focus()
        double_enter(page, page.get_by_text("That was all"))
        expect(button(page, "Play again")).to_be_hidden()  # as it is the same building
        look(page, "thanks")
        double_click(
            page, button(page, "Next participant"), page.get_by_text("Your task is to reach")
        )
        button(page, "Start").focus()
        double_enter(page, page.get_by_text("Participant 2"))
        button(page, "Not you?").click()
        look(page, "handover")
        button(page, "Yes, a new participant").click()
        expect(button(page, "Start")).to_be_visible()
    actions = [body["action"] for body in page.acknowledged if "action" in body]
    assert actions[:8] == [*["forward"] * 3, "back", "done", "back", "done", "help"]
    assert table(folder, "SELECT game, action FROM actions") == [(1, each) for each in actions]
    first, second = read_records(folder, scripted=True).games
    assert (first["ending"], first["clear"], first["comment"]) == ("won", 2, MARKUP)
    assert (second["player"], len(table(folder, "SELECT * FROM people"))) == (2, 2)
    assert [*Path("runs").iterdir()] == [folder]


def choose(page, place):
    """Check the radio button at this place in every group, by the keyboard."""
    for group in page.locator(".scale:visible").all():
        group.get_by_role("radio").nth(place).press(" ")


@both_widths
def test_a_rating_study_loses_nothing_and_adds_nothing(page, write_outputs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    typed, arabic = f"Rooms  from 30 s:\n- {MARKUP}\n- suite", "هل تريد فندقًا قريبًا؟"
    acts = [f"?confirm(name=Inn {n};pricerange=dont_care;dogsallowed=no;area)" for n in range(9)]
    files = write_outputs({"x": {a: [typed] for a in acts}, "y": {a: [arabic] for a in acts}})
    with Command("rate", *files.values(), "--pairs", 3) as server:
        page.goto(server.url)
        expect(button(page, "Start")).to_be_focused()
        look(page, "rate-welcome")
        double_click(page, button(page, "Start"), page.get_by_text("3 to go"))
        shown = page.locator("#rating .sentence")
        assert {*shown.all_inner_texts()} == {typed, arabic}
        assert page.get_by_text(arabic).evaluate("e => getComputedStyle(e).direction") == "rtl"
        look(page, "rating")
        choose(page, -1)
        for again in (page.reload, lambda: leave_and_come_back(page, server.url)):
            again()
            expect(page.locator(":checked")).to_have_count(5)
        button(page, "Next").scroll_into_view_if_needed()
        expect(page.get_by_text("price range: any will do")).to_be_in_viewport(ratio=1)
        look(page, "rating-choice")
        double_click(page, button(page, "Next"), page.get_by_text("2 to go"))
        expect(page.locator(":checked")).to_have_count(0)
        choose(page, -1)
        with server.killed():
            page.keyboard.press("Enter")
            expect(page.get_by_text("The server does not answer")).to_be_visible()
            choose(page, 0)  # a correction
            look(page, "rating-away")
        button(page, "Next").click()
        expect(page.get_by_text("1 to go")).to_be_visible()
        choose(page, 1)
        double_enter(page, page.get_by_text("Your ratings are saved"))
        look(page, "rate-thanks")
        page.goto(f"{server.url}?")  # as the next participant would
        expect(button(page, "I have taken part here before")).to_be_visible()
        look(page, "rate-returning")
        double_click(page, button(page, "Start"), page.get_by_text("Participant 2"))
        assert not page.locator("img").count()
    folder = Path(server.printed["log"])
    sent = [body["naturalness"] for body in page.acknowledged if "naturalness" in body]
    stored = [row["naturalness"] for row in read_records(folder, True).ratings]
    assert stored == sent == [[3, 3], [1, 1], [2, 2]]
    assert table(folder, "SELECT person, count(*) FROM ratings GROUP BY person") == [(1, 3), (2, 3)]


def test_an_answer_that_is_stored_but_not_acknowledged_counts_once(page, make_ratings, tmp_path):
    rows = {"x": {"a()": [""], "b()": [" "]}, "y": {"a()": ["Hi."], "b()": ["Bye."]}}
    with serving(make_ratings(rows, 1)) as url:
        page.goto(url)
        button(page, "Start").click()
        expect(page.get_by_text("the system said nothing")).to_be_visible()
        choose(page, 0)
        page.route("**/api/rating", lambda route: (route.fetch(), route.abort()))
        page.keyboard.press("Enter")
        button(page, "Rate more").click()
        expect(page.get_by_text("1 to go")).to_be_visible()
    assert table(tmp_path, "SELECT person, answers IS NULL FROM ratings") == [(1, 0), (1, 1)]


@pytest.mark.parametrize("page", DEVICES if SCREENSHOTS else ["phone"], indirect=True)
def test_a_game_over_three_floors(page, make_games):
    games, views = make_games("a", env={"map": TOWER}), []
    with serving(games) as url:
        page.goto(url)
        expect(page.get_by_text("You have no compass")).to_be_visible()
        look(page, "welcome-v1")
        begin(page)
        page.keyboard.press("u")  # which is not sent, away from the lift
        for move in "FFFAAFFFFF":
            view = page.locator("#scene").get_attribute("aria-label")
            views.append(
                (view, [*map(str.split, page.locator(".climb:visible").all_inner_texts())])
            )
            look(page, {3: "lift", 6: "signs"}.get(len(views) - 1))
            if move == "A" and view.startswith("first floor"):
                button(page, "Go up: second floor").click()
                expect(page.locator("#scene")).to_have_attribute(
                    "aria-label", re.compile("^second")
                )
            else:
                press(page, ACTIONS[move])
        press(page, *(ACTIONS[move] for move in "FFFFLFF"), "done")
        expect(page.locator("#ending")).to_have_text("You have arrived!")
    offered = {(view.split(".")[0], *(b[0] for b in buttons)) for view, buttons in views if buttons}
    assert offered == {
        ("ground floor", "Up"),
        ("first floor", "Up", "Down"),
        ("second floor", "Down"),
    }
    assert all(bool(buttons) == ("lift 0 ahead" in view) for view, buttons in views)
    assert any("doorway to X-ray room 5 ahead, 1 left" in view for view, _ in views)
    assert not any("You face" in view for view, _ in views)


@pytest.mark.parametrize("page", DEVICES if SCREENSHOTS else ["landscape"], indirect=True)
def test_a_hunt_shows_what_a_press_did(page, make_games, run_hunt):
    with serving(make_games("a", run=run_hunt, env={"map": VAULT})) as url:
        page.goto(url)
        expect(page.get_by_text("Your task is to take a trophy")).to_be_visible()
        look(page, "welcome-hunt")
        begin(page)
        for part in ("#words", "#scene", "#pads"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        look(page, "hunt")
        button(page, "How to play").click()
        look(page, "rules")
        page.keyboard.press("Escape")
        press(page, "forward", "forward", "left")
        twice(page, lambda: page.keyboard.press("e"), page.get_by_text("That is 1 of 2"))
        page.reload()
        expect(page.locator("#notice")).to_contain_text("red button. That is 1 of 2")
        look(page, "pressed")
        press(page, *(ACTIONS[move] for move in "RFFLURFFL"))
        look(page, "trophy")
        button(page, "Take").click()
        expect(page.locator("#ending")).to_have_text("The trophy is yours!")


def test_labels_keep_apart_and_a_name_is_text(page, make_games):
    crowded = (
        f"map:\n>....x\n.....y\n.....z\nlegend:\nx = {MARKUP}\ny = filing cabinet\nz = coat stand"
    )
    with serving(make_games("a", env={"map": crowded})) as url:
        page.goto(url)
        begin(page)
        assert f"{MARKUP} 5 ahead" in page.locator("#scene").get_attribute("aria-label")
        assert len(page.evaluate("boxes")) == 3
        look(page, "crowded")
        assert not page.locator("img").count()


@contextmanager
def behind_nginx(program, folder, url):
    """Start nginx on loopback with the manual's lines and a new certificate, and give its URL."""
    manual = (Path(__file__).parents[2] / "docs/people.md").read_text()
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


def test_both_pages_work_behind_nginx(page, program, run_folder, write_outputs, tmp_path):
    files = write_outputs({"x": {"f()": ["Hi."]}, "y": {"f()": ["Hello."]}})
    for arguments in (("play", run_folder), ("rate", *files.values())):
        folder = tmp_path / arguments[0]
        with (
            Command(*arguments, "--log", folder) as server,
            behind_nginx(program, tmp_path, server.url.rstrip("/")) as url,
        ):
            page.goto(url)  # without its last slash
            button(page, "Start").click()
            expect(page.get_by_text("Participant 1")).to_be_visible()
            if arguments[0] == "play":
                with server.killed():  # nginx now answers in the server's place
                    page.keyboard.press("d")
                    expect(page.get_by_text("The server does not answer")).to_be_visible()
                button(page, "Turn left").click()
                expect(page.locator("body")).to_have_attribute("data-step", "1")
            else:
                choose(page, 0)
                page.keyboard.press("Enter")
                expect(page.get_by_text("That was all")).to_be_visible()
    assert [cookie["secure"] for cookie in page.context.cookies()] == [True, True]
    assert table(tmp_path / "play", "SELECT action FROM actions") == [("left",)]
    assert len(read_records(tmp_path / "rate", True).ratings) == 1
