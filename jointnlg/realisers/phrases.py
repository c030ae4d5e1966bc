"""Instructions as the phrases that a model of text scores.

A realiser is not asked which landmark or which side is meant, since the world decides that. A
model of text must leave those open too, so a value counts as any member of its class.
"""

from collections.abc import Mapping
from typing import NamedTuple

from jointnlg.language.grammar import SLOT, Grammar
from jointnlg.language.meanings import COLOURS
from jointnlg.language.numbers import ORDINALS, say_number
from jointnlg.language.speaking import example

_AMOUNTS = (*range(1, 21), *range(30, 101, 10), 45, 180)
CLOSED_CLASSES = {
    "side": ("left", "right"),
    "compass": ("north", "east", "south", "west"),
    "ordinal": ORDINALS,
    "colour": COLOURS,
    "number": (*map(say_number, _AMOUNTS), *map(str, _AMOUNTS)),
}
_NOUN_CLASSES = ("doorway", "corridor", "area", "room", "stairs", "thing")  # narrow ones first


class Phrase(NamedTuple):
    """Words that are scored as they stand, or as any member of a class."""

    words: str
    members: tuple[str, ...] = ()


END = Phrase(".", (".", ",", "and"))  # of a clause


def value_classes(grammar: Grammar) -> Mapping[str, tuple[str, ...]]:
    """Return the members of its class for each word that can fill a slot."""
    nouns = [tuple(grammar.nouns.get(name, ())) for name in _NOUN_CLASSES]
    return {word: each for each in reversed([*CLOSED_CLASSES.values(), *nouns]) for word in each}


def phrases_of(variant: str, classes: Mapping[str, tuple[str, ...]]) -> list[Phrase]:
    """Return a variant's words, with a typical value of its class in each slot."""
    found: list[Phrase] = []
    for word in variant.split():
        first, *rest = example((word,)).split()
        found += [Phrase(first, classes.get(first, ()) if SLOT.search(word) else ())]
        found += map(Phrase, rest)
    return found
