"""The pages in headless Chromium. JOINTNLG_SCREENSHOTS names a folder for pictures of them."""

import os
import shutil
from itertools import combinations
from pathlib import Path

import pytest
from players import TOWER, serving, turn_of
from playwright.sync_api import expect, sync_playwright

from jointnlg.play.findings import read_records

KEYS = {
    "forward": "ArrowUp",
    "back": "s",
    "left": "ArrowLeft",
    "right": "d",
    "use": "e",
    "up": "u",
    "done": " ",
    "help": "h",
}
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("JOINTNLG_REQUIRE_DATA") else pytest.skip)(
            "no chromium on PATH"
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    page, faults, asked = browser.new_page(), [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: asked.append(request.url))
    yield page
    assert not faults
    assert all(url.startswith("http://127.0.0.1:") for url in asked)
    page.close()


def fits(page, name):
    for width, height in ((375, 667), (1280, 800)):
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if folder := os.environ.get("JOINTNLG_SCREENSHOTS"):
            page.wait_for_timeout(800)
            page.screenshot(path=Path(folder, f"{name}-{width}.png"))


def test_a_whole_game_by_keyboard_with_a_reload(page, make_games, tmp_path):
    games, step = make_games("a"), 0
    with serving(games) as url:
        page.goto(url)
        expect(page.get_by_role("button", name="Start")).to_be_focused()
        fits(page, "welcome")
        page.keyboard.press("Enter")
        expect(page.locator("#words")).not_to_be_empty()
        fits(page, "game")
        while page.locator("#playing").is_visible():
            words = page.locator("#words").inner_text()
            page.reload()
            expect(page.locator("#words")).to_have_text(words)
            for action in turn_of(games):
                page.keyboard.press(KEYS[action])
                expect(page.locator("body")).not_to_have_attribute("data-step", str(step))
                step += 1
        expect(page.locator("#ending")).to_have_text("You have arrived!")
        for key in ["Tab", "ArrowRight"] * 3 + ["Tab"]:
            page.keyboard.press(key)
        page.keyboard.type(MARKUP)
        fits(page, "questions")
        for key in ("Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.get_by_role("button", name="Play again")).to_be_visible()
    (game,) = read_records(tmp_path, scripted=True).games
    assert (game["ending"], game["clear"], game["comment"]) == ("won", 2, MARKUP)


# Notes the box behind each label of the last picture, which begins by filling the whole canvas.
LABEL_BOXES = """
const pen = CanvasRenderingContext2D.prototype, { fillRect, roundRect } = pen;
pen.fillRect = function (...box) { window.boxes = []; fillRect.apply(this, box); };
pen.roundRect = function (...box) { window.boxes.push(box); roundRect.apply(this, box); };
"""


def test_a_game_over_three_floors(page, make_games, run_v1):
    games, step, views = make_games("a", run=run_v1, env={"map": TOWER}), 0, []
    page.emulate_media(reduced_motion="reduce")
    page.add_init_script(LABEL_BOXES)
    with serving(games) as url:
        page.goto(url)
        expect(page.get_by_text("You have no compass")).to_be_visible()
        fits(page, "welcome-v1")
        page.set_viewport_size({"width": 390, "height": 700})
        page.keyboard.press("Enter")
        expect(page.locator("#words")).not_to_be_empty()
        page.keyboard.press("u")  # which is not sent, away from the lift
        while page.locator("#playing").is_visible():
            for action in turn_of(games):
                view = page.locator("#scene").get_attribute("aria-label")
                views.append((view, page.locator(".climb:visible").all_inner_texts()))
                for (x, y, wide, high, _), other in combinations(page.evaluate("boxes"), 2):
                    assert not (-other[2] < other[0] - x < wide and abs(other[1] - y) < high)
                if action == "up" and view.startswith("first floor"):
                    page.get_by_role("button", name="Go up: second floor").click()
                else:
                    page.keyboard.press(KEYS[action])
                step += 1
                expect(page.locator("body")).not_to_have_attribute("data-step", str(step - 1))
        expect(page.locator("#ending")).to_have_text("You have arrived!")
    offered = {(view.split(".")[0], *buttons) for view, buttons in views if buttons}
    assert offered == {
        ("ground floor", "Up"),
        ("first floor", "Up", "Down"),
        ("second floor", "Down"),
    }
    assert all(bool(buttons) == ("lift 0 ahead" in view) for view, buttons in views)
    assert any("doorway to X-ray room 5 ahead, 1 left" in view for view, _ in views)
    assert not any("You face" in view for view, _ in views)


def test_on_screen_buttons_work_and_a_name_is_text(page, make_games):
    games = make_games("a", env={"map": f"map:\n>....x\n......\nlegend:\nx = {MARKUP}"})
    with serving(games) as url:
        page.goto(url)
        page.get_by_role("button", name="Start").click()
        page.get_by_role("button", name="Step forward").click()
        expect(page.locator("#scene")).to_have_attribute(
            "aria-label", f"You face east. {MARKUP} 4 ahead, 0 right"
        )
        assert not page.locator("img").count()


def test_a_rating_round(page, make_ratings, tmp_path):
    sentence = f"the mill has room -s in the old town {MARKUP}"
    outputs = {
        "x": {f"f(a={n})": [sentence] for n in range(3)},
        "y": {f"f(a={n})": ["other"] for n in range(3)},
    }
    with serving(make_ratings(outputs, 3)) as url:
        page.goto(url)
        page.get_by_role("button", name="Start").click()
        for left in (3, 2, 1):
            expect(page.locator("#left")).to_have_text(f"{left} to go")
            assert (
                sentence.replace("room -s", "rooms") in page.locator(".sentence").all_inner_texts()
            )
            for group in page.locator(".scale:visible").all():
                group.get_by_role("radio").last.check()
            if left == 3:
                fits(page, "rating")
            page.get_by_role("button", name="Next").click()
        expect(page.locator("#thanks")).to_be_visible()
        assert not page.locator("img").count()
    assert [row["naturalness"] for row in read_records(tmp_path, True).ratings] == [[3, 3]] * 3
