"""Puts choices of wording and their meanings into words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jointnlg.language.grammar import ABSENT, SLOT, Wording
from jointnlg.language.meanings import SLOTS

FIRST = "first"  # in place of a join, for the instruction that opens a turn
JOINS = {"and": " and ", "then": ", then ", "sentence": ". ", "sentence then": ". Then "}
JOIN_WORDS = {name: tuple(words.lower().strip(",. ").split()) for name, words in JOINS.items()}


class Instruction(NamedTuple):
    """A type, a variant for each of its constituents, and the words in their slots."""

    type: str
    wording: Wording
    values: Mapping[str, str]
    join: str = FIRST  # how it hangs on the instruction before it
    text: str = ""  # the words with a world's names as they are said
    preface: str = ""  # a sentence that comes before it


def say(meaning: Mapping[str, object]) -> dict[str, str]:
    """Return the words for each slot's value."""
    return {slot: SLOTS[slot].say(value) for slot, value in meaning.items()}


_TYPICAL = say({name: slot.typical for name, slot in SLOTS.items()})


def template(wording: Wording) -> str:
    return " ".join([name for name in wording if name != ABSENT])


def pattern(wording: Wording) -> str:
    """Return the words with a placeholder for each value, which is what naturalness compares."""
    return SLOT.sub(lambda slot: f"<{SLOTS[slot[1]].abstract or slot[1]}>", template(wording))


def speak(instruction: Instruction) -> str:
    """Return the instruction's own words, without its join."""
    return instruction.text or template(instruction.wording).format_map(instruction.values)


def example(wording: Wording) -> str:
    """Return the words with a typical value in each slot."""
    return template(wording).format_map(_TYPICAL)


def speak_turn(instructions: Sequence[Instruction]) -> str:
    """Return a turn's instructions as sentences, each behind its join."""
    text = ""
    for each in instructions:
        words = speak(each)
        if each.join in (FIRST, "sentence"):
            words = words[0].upper() + words[1:]
        if each.join == "and" and text.endswith(" away"):  # which closes ", about 30 metres away"
            text += ","
        text += (f"{each.preface} " if each.preface else JOINS.get(each.join, "")) + words
    return text + "."
