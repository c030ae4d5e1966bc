"""`follow` beside people's walks. The walks here are invented."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import jointnlg
from jointnlg.corpora.walks import read_walks

MAP = """<map name="Bend"><node x="0" y="0"/><node x="1" y="0"/><node x="1" y="1" item="lamp"/>
<edge node1="0,0" node2="1,0" floor="grass"/><edge node1="1,0" node2="1,1" floor="wood"/></map>"""
TEXTS = {"clear": "take the green hall, then go to the lamp", "odd": "hello", "new": "find a lamp"}
ROUTE = """<example id="{0}" map="Bend" end="(1, 1)"><instruction filename="Cleaned-A_{0}.txt">{1}
</instruction><path>[(0, 0, -1), (1, 0, 90), (1, 1, 180)]</path></example>"""


def record(name, arrived):
    steps = ["0,0,90;ReDirct", "0,0,90;Forward", "1,0,90;Right", "1,0,180;Forward"]
    lines = [*steps, "1,1,180;CorrTgt"] if arrived else ["0,0,0;IncrTgt"]
    header = f"map=bend\tdirectionRating=4\ttargetFound={arrived}\tefficiency=1.0"
    return "\n".join([f"A_{name}", header, *(f"{line};1.5;[(Wall, Empty)]" for line in lines)])


GOOD = [record("clear", True)] * 3 + [record("odd", True), record("odd", False)]
DAMAGED = [
    "A_clear",
    record("clear", True).rpartition("\n")[0],
    record("clear", True).replace("[(Wall, Empty)]", "[]"),
    record("clear", True).replace("1,0,90", "1,x,90"),
    record("clear", True).replace("targetFound", "found"),
]


@pytest.fixture
def files(tmp_path):
    (tmp_path / "map.xml").write_text(MAP)
    routes = "".join(ROUTE.format(*each) for each in TEXTS.items())
    (tmp_path / "routes.xml").write_text(f"<examples>{routes}</examples>")
    (tmp_path / "walks").mkdir()
    (tmp_path / "walks/P.traces").write_text("\n\n".join([*GOOD, *DAMAGED, record("other", True)]))
    return "--world", tmp_path / "map.xml", "--routes", tmp_path / "routes.xml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_walk_is_read_however_it_was_saved(tmp_path, encoding):
    text = "\n" + "\n \n\n".join(GOOD[2:]) + "\n\n"
    (tmp_path / "P.traces").write_text(text, encoding, newline="\r\n")
    walks, damaged = read_walks(tmp_path)
    found = [(each.person, each.text, each.arrived, each.rating, each.stop) for each in walks]
    assert found[::2] == [("P", "A_clear", True, 4, (1, 1)), ("P", "A_odd", False, 4, (0, 0))]
    assert (walks[0].actions[2], damaged) == ((1, 0, 1, "Right"), 0)


def test_the_figures_the_outputs_and_the_plot(cli, files, tmp_path):
    out, plot = tmp_path / "out.jsonl", tmp_path / "plot.png"
    flags = "--traces", tmp_path / "walks", "--outputs", out, "--plot", plot, "--samples", 20
    figures = json.loads(cli("follow", *files, *flags, "--json")[1])
    rows = [json.loads(line) for line in out.read_text().splitlines()]
    assert [row["id"] for row in rows] == [*TEXTS]
    clear, odd, _ = (row["success"] for row in rows)
    assert clear > 0.8 > odd == 0
    assert figures == pytest.approx(
        {
            "examples": 3,
            "accuracy": 2 / 3,
            "standing_still": 0,
            "samples": 20,
            "simulated": 3 * clear / 5,
            "people": 4 / 5,
            "correlation": 1,
            "walks": 5,
            "damaged_walks": len(DAMAGED),
        }
    )
    assert np.asarray(Image.open(plot)).std() > 0
    before = out.read_text()
    out.write_text("my notes")
    status, _, message = cli("follow", *files, *flags)
    assert (status, "--replace" in message) == (2, True)
    assert "correlation" in cli("follow", *files, *flags, "--replace")[1]
    assert out.read_text() == before  # the same seed


def test_simulated_people_arrive_at_the_goal_and_not_where_misleading_words_lead(files):
    short = ROUTE.format("short", "take the green hall one step").replace(", (1, 1, 180)", "")
    turning = ROUTE.format("turning", "take the green hall one step, then hang a right")
    files[3].write_text(f"<examples>{short}{turning}</examples>")
    found = jointnlg.follow(files[1], files[3], samples=20)
    assert found.accuracy == 1  # Each recorded path is walked, the second after its last turn too.
    assert found.success[0] < 0.2 < 0.8 < found.success[1]


@pytest.mark.parametrize(
    ("walks", "message"),
    [
        (DAMAGED, "no usable walk, and 5 damaged"),
        ([], "no usable walk, and 0 damaged"),
        ([record("other", True)], "no usable walk on a route"),
    ],
)
def test_a_folder_without_a_usable_walk_is_refused(cli, files, tmp_path, walks, message):
    (tmp_path / "walks/P.traces").write_text("\n\n".join(walks))
    status, out, error = cli("follow", *files, "--traces", tmp_path / "walks")
    assert (status, out) == (2, "")
    assert message in error


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--samples", 0), "samples must be at least 1"),
        (("--plot", "plot.png"), "needs traces"),
        (("--traces", "no-such-folder"), "is no folder"),
        (("--outputs", "no-such-folder/out"), "Make the folder"),
    ],
)
def test_bad_flags_are_refused(cli, files, flags, message):
    status, _, error = cli("follow", *files, *flags)
    assert (status, message in error) == (2, True)


def test_a_floor_plan_is_refused(cli, files):
    plan = Path(__file__).parents[2] / "envs/library.geojson"
    status, _, error = cli("follow", "--world", plan, *files[2:])
    assert (status, "library.geojson is a floor plan" in error) == (2, True)


def test_on_grid_it_arrives_about_as_often_as_people_and_on_the_same_routes(sail, sail_followers):
    files = sail / "maps/map-grid.xml", sail / "data/Paragraph.xml"
    found = jointnlg.follow(*files, samples=4, traces=sail_followers)
    assert found.people == pytest.approx(0.694, abs=0.0005)
    assert found.simulated == pytest.approx(found.people, abs=0.05)
    assert found.correlation > 0.55
