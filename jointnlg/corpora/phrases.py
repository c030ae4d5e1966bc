"""The parser that reads corpora, in which any short noun phrase may name a landmark or a room.

People name things that no list holds. Everything round such a phrase is still the grammar's own.
"""

from collections.abc import Iterable, Mapping

from jointnlg.language.grammar import Grammar
from jointnlg.language.numbers import NUMBER, ORDINALS
from jointnlg.language.parsing import Parser, any_of, slot_patterns
from jointnlg.language.speaking import Instruction

LONGEST = 4  # words in a noun phrase, without its determiner

# The words that no noun phrase may hold.
_PREPOSITIONS = """about above across after against ahead along alongside around as at away
    backward backwards before behind below beneath beside besides between beyond by down downstairs
    for forward forwards from in inside into like near next of off on onto opposite out outside
    over past passed straight through thru till til to toward towards under underneath until up
    upon upstairs upward upwards downward downwards via with within without"""
_VERBS = """go goes going walk walks walking turn turns turning move moving proceed continue
    continuing head heading follow following enter entering exiting leave leaving pass passing take
    taking make making stop stopping wait face facing keep keeping veer cross crossing climb
    climbing stand travel approach rotate pivot drive bear reach get see look looking find stay do
    does is are was were be been has have will would should can't don't lead leads leading using
    use located containing marked come put pick bring give tell say call buy eat push press hit
    opens descend ascend found"""
_SIDES = """left right north south east west northeast northwest southeast southwest leftmost
    rightmost leftside rightside lefthand righthand side sides end top bottom middle center centre
    edge way direction halfway clockwise counterclockwise degrees feet meters metres paces"""
_OTHERS = """the a an this that these those my your his her its our their some any each every all
    both another other same last nearest closest farthest furthest far i you he she it we they me
    him us them you're you'll it's that's there's and or but then so if when once where which while
    who what not no now here there again just only very also too slightly directly immediately
    immediate slowly quickly completely fully please more twice one diagonally"""
_CLOSED = " ".join([_PREPOSITIONS, _VERBS, _SIDES, _OTHERS, *ORDINALS]).split()
# These may describe a noun, as in "the front door", but are none themselves.
_NO_NOUNS = (
    "front",
    "back",
    "open",
    "close",
    "closed",
    "standing",
    "visible",
    "nearby",
    "attached",
)
_DETERMINERS = ("the", "that", "this", "next", "nearest", "closest", "last", *ORDINALS)
_BEFORE_NOUNS = ("past", "pass", "at", "by", "near", "beside", "of", "next to", "towards", "into")
_GROUP = "(?:(?:set|flight|pair) of )?"  # as in "the flight of stairs"


def _phrases(grammar: Grammar, sorted_by_noun: bool) -> Mapping[str, str]:
    """Return a regular expression for each slot that takes a noun phrase.

    The last noun says whether it is a door, stairs, a corridor or a room. With ``sorted_by_noun``,
    a room is never a landmark, and an unknown noun is never a room.
    """
    closed, nouns = slot_patterns(grammar, (), ()), grammar.nouns
    word = rf"(?!(?:{any_of(_CLOSED)}|{NUMBER}) )[^\W\d_]+(?:'s)?"
    before = rf"(?:(?<=the )(?:two|three|four) )?(?:{word} ){{0,{LONGEST - 1}}}"
    determined = "|".join(f"(?<=\\b{each} )" for each in (*_DETERMINERS, *_BEFORE_NOUNS))

    def ending_in(known: Iterable[str]) -> str:
        return before + any_of(known)

    door, corridor = _GROUP + ending_in(nouns["doorway"]), ending_in(nouns["corridor"])
    stairs = f"(?:{word} )?{_GROUP}" + ending_in([*nouns["stairs"], *nouns["lift"]])
    room = rf"(?:{ending_in(nouns['room'])}|(?:{word} ){{1,{LONGEST - 1}}}(?:room|area))"
    # An unknown word is a noun only where nothing else can stand: not in "go to sleep".
    noun = rf"{before}(?!{any_of(_NO_NOUNS)} ){word}"
    anything = rf"(?:{determined}){noun}"
    whole = rf"(?= (?!{word} ))"
    known = f"{door}|{stairs}|{corridor}|{closed['area']}"
    thing = f"(?:{anything}|{known}|{room}|{ending_in(nouns['thing'])})"
    if sorted_by_noun:
        thing = f"(?!{room}{whole}){thing}"
    else:
        thing += f"(?: and (?:the )?{noun})?"  # as in "the table and chairs"
        room = f"(?!(?:{known}){whole})(?:{room}|{anything})"
    found = {"doorway": door, "stairs": stairs, "corridor": corridor, "passage": corridor}
    found |= {"area": f"{closed['area']}|{corridor}", "here": f"{closed['area']}|{corridor}"}
    found |= dict.fromkeys(("thing", "via", "faced", "beside"), thing)
    found |= dict.fromkeys(("room", "origin", "beyond"), room)
    return {slot: f"(?:{phrase}){whole}" for slot, phrase in found.items()}


class CorpusParser(Parser):
    """Reads a text in the strictest way that it allows."""

    def __init__(self, grammar: Grammar) -> None:
        super().__init__(grammar)
        self._known: dict[str, tuple[Instruction, ...] | None] = {}
        opened = [Parser(grammar, phrases=_phrases(grammar, each)) for each in (True, False)]
        self._stages = [Parser(grammar), *opened]

    def parse(self, text: str) -> tuple[Instruction, ...] | None:
        if text not in self._known:
            readings = (stage.parse(text) for stage in self._stages)
            self._known[text] = next(filter(None, readings), None)
        return self._known[text]
