import random

import pytest

from jointnlg.corpora.phrases import CorpusParser
from jointnlg.language.grammar import builtin_grammar
from jointnlg.language.parsing import Parser
from jointnlg.language.speaking import example, speak, speak_turn

GRAMMAR = builtin_grammar()
PARSER = CorpusParser(GRAMMAR)


def random_wording(kind, rng):
    wording = ()
    while len(wording) < len(kind.constituents):
        wording += (rng.choice(kind.allowed(len(wording), kind.tags(wording), None)).name,)
    return wording


@pytest.mark.parametrize(
    ("text", "kind", "values"),
    [
        ("walk past the old brass tuba", "path", {"via": "old brass tuba"}),
        ("go to the tuba on your left", "destination", {"thing": "tuba", "side": "left"}),
        ("go to the music room", "destination", {"room": "music room"}),
        ("go to the upper kitchen", "destination", {"room": "upper kitchen"}),
        ("go to the kitchen scales", "destination", {"thing": "kitchen scales"}),
        ("enter the aviary", "path", {"room": "aviary"}),
        ("enter the aviary door", "path", {"doorway": "aviary door"}),
        ("go up the creaky flight of stairs", "path", {"stairs": "creaky flight of stairs"}),
        ("wait by the gong", "stop", {"thing": "gong"}),
    ],
)
def test_a_short_noun_phrase_fills_the_slot_of_its_noun(text, kind, values):
    (found,) = PARSER.parse(text)
    assert (found.type, found.values, speak(found)) == (kind, values, text)
    assert Parser(GRAMMAR).parse(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "go and do my taxes",
        "go to sleep",
        "take the blame",
        "follow the money",
        "go up the tuba",
        "go to the tuba under the gong",
        "go to the tuba turn left",
        "go to the tuba and gong and harp",
        "go to the tuba and sleep it off",
        "go to the left tuba",
        "stop at the tuba you like",
        "walk past the big old dented brass tuba",
    ],
)
def test_nothing_else_is_open(text):
    assert PARSER.parse(text) is None


def test_whatever_parses_is_spoken_back_word_for_word():
    rng, parsed = random.Random(0), 0
    for kind in list(GRAMMAR.types.values()) * 100:
        words = example(random_wording(kind, rng)).split()
        words.insert(rng.randrange(len(words) + 1), rng.choice(["tuba", "dented", "under", "left"]))
        if found := PARSER.parse(text := " ".join(words)):
            assert speak_turn(found).lower().replace(", about", " about") == f"{text}."
            parsed += 1
    assert 10 < parsed < 300
