"""Text maps and pictures."""

from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import ImageDraw

from jointnlg.render.pictures import HEIGHT, WIDTH, draw_game
from jointnlg.render.text import Turn, draw_map
from jointnlg.tasks.task import Task
from jointnlg.world.reading import read_map_file

EXAMPLES = Path(__file__).parents[2] / "envs"


def scene(text, start, goal):
    """Give what drawing reads of a game that has not begun."""
    plan = read_map_file(text, "test")
    task = Task(plan.world, plan.pose(start), plan.cell(goal), to_room=plan.is_room(goal))
    return SimpleNamespace(task=task, world=task.world, pose=task.start, tripped=None)


@pytest.fixture
def written(monkeypatch):
    """Collect every line of text that is drawn, with its bounds and the size of its image."""
    found, draw = [], ImageDraw.ImageDraw.text

    def record(pen, point, text, colour, font, anchor=None, **more):
        if text:
            found.append((text, pen.textbbox(point, text, font, anchor), pen.im.size))
        draw(pen, point, text, colour, font, anchor, **more)

    monkeypatch.setattr(ImageDraw.ImageDraw, "text", record)
    return found


def test_a_text_map_shows_each_floor_under_its_name():
    text = "map Cellar:\n..s\nmap Top:\n##s+X.\nlegend:\ns = stairs\nX = room X-ray"
    assert draw_map(scene(text, "0,0", "x-ray"), as_typed=True).splitlines() == [
        "Cellar:",
        "##########",
        "##^ . a%##",
        "##########",
        "Top:",
        "    ############",
        "    ##a%+ * 1 ##",
        "    ############",
        "^ follower, * goal (X-ray), % stairs, + doorway",
        "1 X-ray",
        "a stairs",
    ]


@pytest.mark.parametrize("name", ["clinic", "institute", "museum"])
def test_a_still_has_every_name_as_typed_and_all_words_with_none_clipped_or_covered(name, written):
    text = (EXAMPLES / f"{name}.world").read_text()
    world = read_map_file(text, name).world
    game = scene(text, *world.names()[1][:2])
    draw_game(game, Turn("Walk a long way. " * 60 + "Stop.", ()), still=True)
    words = " ".join(text for text, _, _ in written)
    for each in (*world.floor_names, *world.names()[0], *world.names()[1]):
        assert world.spelling(each) in words
    assert words.endswith("Walk a long way. " * 60 + "Stop.")
    for _, (left, top, right, bottom), (width, height) in written:
        assert 0 <= left < right <= width
        assert 0 <= top < bottom <= height
    for (_, a, _), (_, b, _) in combinations(written, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_a_frame_keeps_its_size_whatever_the_world_and_the_words():
    game = scene((EXAMPLES / "clinic.world").read_text(), "reception", "2.04")
    for turn in (None, Turn("Walk a long way. " * 60, ["perform"])):
        assert draw_game(game, turn).size == (WIDTH, HEIGHT)
