from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jointnlg.language.cleaning import clean, is_movement_command
from jointnlg.language.grammar import SLOT
from jointnlg.language.lenient import understand
from jointnlg.language.numbers import read_number, say_number
from jointnlg.language.speaking import FIRST, JOINS, Instruction, speak, speak_turn, template

VALUES = {
    "side": "left",
    "via_side": "right",
    "compass": "west",
    "angle": "ninety degrees",
    "distance": "three steps",
    "range": "30 metres",
    "bend": "left",
    "more": "two more steps",
    "ordinal": "second",
    "doorway": "doorway",
    "area": "room",
    "here": "room",
    "corridor": "corridor",
    "thing": "chair",
    "via": "lift",
    "room": "kitchen",
    "origin": "lab",
    "passage": "corridor",
    "turning": "second",
    "stairs": "stairs",
    "floor": "first floor",
    "lean": "left",
    "faced": "sofa",
    "beside": "plant",
    "beside_side": "right",
    "berth": "right",
    "beyond": "office",
}
REACHING = ("when you reach", "once you reach", "when you get to", "once you get to")
PAPER = {
    "Go to the end of the corridor": ["destination"],
    "Head to the end of the corridor past the lift on your left": ["destination"],
    "Follow this corridor and go past the lift on your left. Then turn right at the junction.": [
        "path",
        "path",
        "direction",
    ],
    "Pass the lift and turn right at the junction.": ["path", "direction"],
    "go back to the office": ["destination"],
    "turn left": ["direction"],
    "turn around": ["orientation"],
    "follow the corridor": ["path"],
    "go forward": ["straight"],
}


def filled(kind, wording, join=FIRST):
    values = {slot: VALUES[slot] for slot in SLOT.findall(template(wording))}
    instruction = Instruction(kind, wording, values, join)
    text = speak(instruction).replace(" about 30 metres away", ", about 30 metres away")
    return instruction._replace(text=text)


def drawn_wording(kind, choose):
    wording = ()
    for position in range(len(kind.constituents)):
        allowed = kind.allowed(position, kind.tags(wording), None)
        wording += (choose([variant.name for variant in allowed]),)
    return wording


@pytest.mark.parametrize(
    "name", ["destination", "direction", "orientation", "path", "straight", "stop"]
)
def test_wordings_with_every_variant_parse_back_to_themselves(grammar, parser, name):
    """A path alone has millions of wordings, so they are drawn."""
    kind, rng = grammar.types[name], Random(0)
    wordings = {drawn_wording(kind, rng.choice) for _ in range(2000)}
    prefixes = {frozenset(): ()}  # and one with each variant, however rare it is
    for n, part in enumerate(kind.constituents):
        longer = [(*p, v.name) for tags, p in prefixes.items() for v in kind.allowed(n, tags, None)]
        prefixes = {kind.tags(prefix): prefix for prefix in longer}
        last = {prefix[-1]: prefix for prefix in longer}
        wordings |= {next(kind.wordings(None, last[variant])) for variant in part.variants}
    for wording in sorted(wordings):
        instruction = filled(name, wording)
        (parsed,) = parser.parse(speak(instruction))
        if name == "stop" and wording[2] in REACHING and wording[4] in ("{here}", "{doorway}"):
            # "Stop when you reach the doorway" has two wordings, and the parser takes {thing}.
            assert parsed.wording == (*wording[:4], "{thing}", *wording[5:])
        else:
            assert parsed == instruction


@given(data=st.data())
def test_a_whole_turn_parses_back_with_its_joins(grammar, parser, data):
    turn = []
    for join in [FIRST, *data.draw(st.lists(st.sampled_from(list(JOINS)), max_size=2))]:
        kind = data.draw(st.sampled_from(list(grammar.types.values())))
        wording = drawn_wording(kind, lambda names: data.draw(st.sampled_from(names)))
        turn.append(filled(kind.name, wording, join))
    assert parser.parse(speak_turn(turn)) == tuple(turn)


@pytest.mark.parametrize(("text", "types"), PAPER.items())
def test_the_papers_examples_parse_and_are_spoken_again(parser, text, types):
    turn = parser.parse(text)
    assert [instruction.type for instruction in turn] == types
    assert speak_turn(turn).lower() == text.lower().rstrip(".") + "."


@pytest.mark.parametrize(
    "text",
    ["go and do my taxes", "go to the taxes", "turn left banana", "go", "", "go to the", "left"],
)
def test_nothing_else_parses(parser, text):
    assert parser.parse(text) is None


@given(
    st.text(max_size=60) | st.lists(st.sampled_from([*" ".join(PAPER).split(), "."])).map(" ".join)
)
def test_whatever_parses_can_be_spoken(parser, text):
    turn = parser.parse(text)
    assert turn is None or [each.wording for each in parser.parse(speak_turn(turn))] == [
        each.wording for each in turn
    ]


@given(st.integers(0, 5000))
def test_numbers_are_read_as_they_are_said(number):
    assert read_number(say_number(number)) == number


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        ("Okay, can you uh pivot left, please?", True),
        ("and then walk on", True),
        ("turn left and take a picture", False),
        ("what do you see", False),
        ("good", False),
    ],
)
def test_a_movement_command_begins_with_a_verb_of_movement(line, counts):
    assert is_movement_command(clean(line)) == counts


def test_the_lenient_parser_gives_commands(parser):
    turn, walk = understand("Please turn right 180 degrees, then walk two steps", parser)
    assert (turn.action, turn.way, turn.amount) == ("turn", "right", 2)
    assert (walk.action, walk.amount, walk.until) == ("walk", 2, None)


def test_no_tag_can_be_taken_for_a_slot_of_its_type(grammar):
    for kind in grammar.types.values():
        variants = [variant for part in kind.constituents for variant in part.variants.values()]
        tags = {tag for variant in variants for tag in variant.gives}
        slots = {slot for variant in variants for slot in SLOT.findall(variant.name)}
        assert tags
        assert slots
        assert not tags & slots


def test_free_text_is_not_cut_at_a_title(parser):
    (command,) = understand("Now walk over to Dr. Vale's desk.", parser)
    assert (command.action, "desk" in command.words) == ("walk", True)


@pytest.mark.parametrize("errand", ["Turn off the lamp.", "turn on the light on your left"])
def test_an_errand_in_free_text_is_no_turn(parser, errand):
    assert understand(errand, parser) == ()
    assert understand(f"Turn right. {errand}", parser) == understand("Turn right.", parser)
