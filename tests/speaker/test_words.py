"""What a person would say, and would not, in small worlds that are worked by hand."""

import re
from random import Random

import pytest
from random_speech import scene, speak

from jointnlg.envs.navigate import NavigateEnv
from jointnlg.follower.readings import readings
from jointnlg.follower.simulated import Response
from jointnlg.language.lenient import understand
from jointnlg.language.speaking import example, speak_turn
from jointnlg.tasks.task import Task
from jointnlg.world.grid import cell_at
from jointnlg.world.reading import read_map_file

LEGEND = "\nlegend:\nd = desk\np = plant\nK = room kitchen\nO = room office\n"
ROOM = "map:\n..p..#..\n.....#K.\n>....+.*\n.....#.." + LEGEND
BRANCH = "map:\n#####*#\n#####.#\n#####.#\n>..p...\n" + LEGEND
STAIRS = (
    "map ground floor:\n>..s\n\nmap first floor:\n...s\n\nmap loft:\n...s\n\nlegend:\ns = stairs\n"
)


def begin(env, drawing, goal=None, familiar=False):
    plan = read_map_file(drawing, "drawn")
    task = Task.from_map(plan, Random(0))
    task = task if goal is None else Task(plan.world, plan.start, cell_at(*goal))
    env.reset(seed=0, options={"task": task, "familiar": familiar})


def on_offer(env):
    """Return every true wording of every type, with the situation's own values."""
    composer, found = env.dialogue.composer, set()
    for name in composer.offer.levels:
        facts, meaning, *_ = composer.offer.content(name)
        for wording in composer.vocabulary.grammar.types[name].wordings(facts):
            if wording[0] in ("walk", "turn", "go", "take", "enter", "stop", "press"):
                text = " ".join(each for each in wording if each != "none")
                found.add(text.format_map(meaning))
    return found


def ends(env, words):
    (command,) = understand(words, env.dialogue.follower.parser)
    view = env.dialogue.game.view()
    return [view.world.walk(view.pose, way) for way in readings(command, view, False)]


def play_on(env, rng, react=None):
    """Say one turn at random, and return its exchanges."""
    told = len(env.dialogue.log)
    if react:
        env.dialogue.follower.react = lambda command, view: react
    while True:
        info = env.step(rng.choice(env.dialogue.composer.legal.actions))[4]
        if info.get("turn_over"):
            return env.dialogue.log[told:]


def test_what_one_passes_in_a_room_is_on_offer_with_its_true_side(env):
    begin(env, ROOM)
    offer = on_offer(env)
    assert {"walk past the plant on your left", "walk past the plant into the kitchen"} <= offer
    assert "walk to the right of the plant" in offer
    assert not [
        words for words in offer if re.search("plant on your right|left of the plant", words)
    ]
    assert ends(env, "walk past the plant") == [(cell_at(3, 2), 1)]
    assert ends(env, "walk past the plant and through the door") == [(cell_at(6, 2), 1)]


@pytest.mark.parametrize(
    "drawing",
    [ROOM.replace("..p..", "..p.p"), ROOM.replace("..p..", "p....").replace(">.", ".>")],
    ids=["it has a twin", "it is behind"],
)
def test_a_landmark_that_could_mislead_is_not_named(env, drawing):
    begin(env, drawing)
    assert not [words for words in on_offer(env) if "plant" in words]


def test_a_bare_turn_is_at_the_next_place_where_one_can(env):
    begin(env, BRANCH)
    assert {"turn left", "turn left after the plant"} <= on_offer(env)
    for words in ("turn left", "turn left after the plant", "turn left at the junction"):
        assert ends(env, words) == [(cell_at(5, 3), 0)]
    assert ends(env, "turn left here") == [(cell_at(0, 3), 0)]
    begin(env, ROOM)
    assert ends(env, "turn left") == [(cell_at(0, 2), 0)]


def test_a_bare_turn_is_not_said_if_a_door_on_that_side_comes_first(env):
    begin(
        env,
        BRANCH.replace("#####.#\n#####.#\n>", "#K.##.#\n#+###.#\n>").replace("#####*#", "#..##*#"),
    )
    assert "turn left at the junction" in on_offer(env)
    assert "turn left" not in on_offer(env)


def test_a_walk_in_an_open_room_says_where_it_ends(env):
    begin(env, ROOM)
    assert not on_offer(env) & {"walk straight", "walk forward", "go straight ahead"}


def test_stairs_go_up_or_down_and_nobody_stops_at_those_just_climbed(env):
    said = set()
    for seed in range(40):
        begin(env, STAIRS, goal=(3, 0, 1))
        rng = Random(seed)
        env.dialogue.follower.react = lambda command, view: Response(
            "perform", readings(command, view, False)[0], False
        )
        while not env.dialogue.ended:
            said.add(speak_turn([e.said.instruction for e in play_on(env, rng)]).lower())
    assert any(re.search(r"\bup\b.*\b(stop|wait|stand)", words) for words in said)
    assert not [words for words in said if re.search(r"take the stairs(?!.* up)", words)]
    assert not [w for w in said if re.search(r"\b(up|upstairs)\b.*(stop|wait|stand).* stairs", w)]


def test_whatever_a_stranger_is_told_ends_with_a_stop_and_does_not_run_on(env):
    stops = 0
    for seed in (seed for seed in range(50) if seed % 10 != 9):
        said = [each for _, each in speak(env, seed, scene(seed)[1], familiar=False)]
        text = speak_turn([each.instruction._replace(preface="") for each in said[:1]])
        for each in said[1:]:
            joined = each.instruction.join in ("and", "then")
            text += f" {each.instruction.join} {each.words}" if joined else f". {each.words}"
        assert not re.search(r"\band\b[^.]*\band\b|\bthen\b[^.]*\bthen\b", text)
        assert not re.search(r"enter (through )?the door|take the door|go (left|right)\.", text)
        if env.dialogue.game.wins_at(said[-1].end) and env.dialogue.ended:
            assert said[-1].instruction.type == "stop"
            stops += 1
    assert stops > 10


def test_help_adds_a_detail(env):
    for seed in range(40):
        begin(env, ROOM)
        rng = Random(seed)
        first, *_ = play_on(env, rng, Response("help", "", True))
        again, *_ = play_on(env, rng)
        assert (
            again.said.given - first.said.given - {"none"} or again.said.level != first.said.level
        )
        assert again.said.words != first.said.words


@pytest.mark.parametrize(
    ("reaction", "moves", "remark"),
    [
        ("undesired", "FFFFF", "You went too far."),
        ("undesired", "B", "That is the wrong way."),
        ("undesired", "RR", "That is not quite right."),
        ("undesired", "F", ""),
        ("perform", "B", ""),  # which stands for another fair reading
    ],
)
def test_only_a_move_that_no_reading_allows_is_called_wrong(env, reaction, moves, remark):
    begin(env, "map:\n.>......\n####*###\n")
    env.dialogue.follower.react = lambda command, view: Response(reaction, moves, False)
    words = ("walk", "{distance}", "forward", "none")
    decisions = ["move:navigate", "count:1", "level:low", "type:straight", "detail:extent"]
    for name in (*decisions, *(f"say:{each}" for each in words)):
        env.step(env.vocabulary.action_number[name])
    assert env.dialogue.log[0].said.words == example(words)
    env.dialogue.follower.react = lambda command, view: Response("hesitate", "", False)
    while not env.step(env.dialogue.composer.legal.actions[0])[4].get("turn_over"):
        pass
    assert next(e for e in env.dialogue.log if e.turn == 2).said.instruction.preface == remark


HUNT = "\nlegend:\n1 = red button\n2 = red button\nA = alarm\n$ = safe opened by 1\n"


def test_only_an_alarm_near_the_way_is_warned_of():
    env = NavigateEnv("hmm", "treasure-hunt")
    for row, is_warned in ((1, True), (6, False)):
        rows = [">....1", *["......"] * 6, "$....."]
        rows[row] = "..A..."
        begin(env, "map:\n" + "\n".join(rows) + HUNT)
        assert ("warn" in env.dialogue.composer.offer.levels) == is_warned


def test_a_buttons_place_fits_no_other_button_when_the_turn_is_read():
    env = NavigateEnv("hmm", "treasure-hunt")
    begin(env, "map:\n....2..\n.......\n.......\n...^...\n.......\n......1\n$......" + HUNT)
    composer = env.dialogue.composer
    composer.draft.pose = composer.draft.pose._replace(heading=1)
    composer.look()  # as after "turn right", in the turn that began with button 2 on the right
    assert composer.offer.content("press").meaning["place"] is None
    composer.draft.opened = composer.draft.pose
    composer.look()
    assert composer.offer.content("press").meaning["place"] == "right"
