"""The strict parser. It accepts what the generation space can say, and nothing else."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import cast

from jointnlg.language.grammar import (
    ABSENT,
    NO_TAGS,
    SLOT,
    Grammar,
    InstructionType,
    Tags,
    Variant,
    Wording,
)
from jointnlg.language.meanings import COLOURS, PLACES, SLOTS, Meaning
from jointnlg.language.names import Names
from jointnlg.language.numbers import NUMBER, ORDINALS
from jointnlg.language.speaking import FIRST, Instruction, template

_UNIT = "(?:steps?|paces?|feet|foot|meters?|metres?|inch|inches|yards?)"
_OWN_WORDS = ("doorway", "corridor", "room", "junction", "corner")  # that the speaker needs
_ALIKE = {
    "origin": "room",
    "beyond": "room",
    "via_side": "side",
    "berth": "side",
    "beside_side": "side",
    "lean": "side",
    "bend": "side",
    "passage": "corridor",
    "turning": "ordinal",
    "faced": "thing",
    "range": "distance",
}
_JOIN = re.compile(r"(\. )?(and )?(then )?")
_Step = tuple[Variant, re.Pattern[str] | None]


def normalise(text: str) -> str:
    """Return the text in lower case, with no punctuation but the breaks between sentences."""
    text = re.sub(r"(?<=\w)-(?=\w)|[,\"\u201c\u201d]", " ", text.lower().replace("\u2019", "'"))
    text = re.sub(r"[.!?;\u2026](?![0-9])[\s.!?;\u2026]*", " . ", text)
    return " ".join(text.split()).removesuffix(".").rstrip()


def as_spoken(name: str) -> str:
    """Return a name as it stands in a normalised sentence."""
    return " ".join(word for word in normalise(name).split() if word != ".")


def name_fault(name: str) -> str | None:
    """Return the reason why no room or landmark can have this name, or None if one can."""
    if name != as_spoken(name) or not re.search(r"\w", name):
        return f"the name {name!r} must be words in lower case."
    if name in _OWN_WORDS:
        return (
            f"the name {name!r} already stands for any {name}. "
            f"Give it a word more, as in 'main {name}'."
        )
    return None


def any_of(words: Iterable[str]) -> str:
    ordered = sorted({normalise(word) for word in words}, key=lambda word: (-len(word), word))
    return f"(?:{'|'.join(map(re.escape, ordered))})"


def slot_patterns(
    grammar: Grammar, things: Iterable[str], rooms: Iterable[str], floors: Iterable[str] = ()
) -> Mapping[str, str]:
    """Return a regular expression for the values of each slot. Every one is a closed set."""
    things, rooms = set(things), set(rooms)
    things |= rooms & {"lift"}  # which is a thing that one walks into
    nouns = {  # a world's own name for something loses its usual meaning
        kind: [word for word in words if word not in (things if kind == "room" else rooms | things)]
        for kind, words in grammar.nouns.items()
    }
    quality = f"(?:{any_of(grammar.nouns['adjective'])} ){{0,2}}"
    areas = [*nouns["area"], *nouns["corridor"]]
    thing = quality + any_of([*nouns["thing"], *nouns["doorway"], *areas, *things])
    if taken := [room for room in rooms - things if re.fullmatch(thing, room)]:  # as "green room"
        thing = f"(?!{any_of(taken)} ){thing}"
    climbed = [*grammar.nouns["stairs"], *grammar.nouns["lift"], "escalator", "ramp"]
    climbed += [name for name in things if {*name.split()} & {*climbed}]
    patterns = {
        "side": "left|right",
        "compass": "(?:north|south)(?: ?(?:east|west))?|east|west",
        "angle": f"{NUMBER} degrees?",
        "distance": f"(?:{NUMBER}|a few|half a|a) {_UNIT}",
        "more": f"{NUMBER} more {_UNIT}",
        "ordinal": any_of(ORDINALS),
        "doorway": quality + any_of(nouns["doorway"]),
        "corridor": any_of(nouns["corridor"]),
        "area": quality + any_of(areas),
        "here": any_of(areas),
        "room": any_of([*nouns["room"], *rooms]),
        "thing": thing,
        "via": f"{thing}|{any_of(rooms)}" if rooms else thing,
        "beside": thing,
        "hue": any_of(COLOURS),
        "place": any_of(PLACES.values()),
        "hue_place": any_of(PLACES.values()),
        "stairs": quality + any_of(climbed),
        "floor": any_of([*grammar.nouns["floor"], *floors]),
    }
    return patterns | {slot: patterns[like] for slot, like in _ALIKE.items()}


class Parser:
    """Parses with a grammar, and with any further names that a world has for things and rooms."""

    def __init__(
        self,
        grammar: Grammar,
        things: Iterable[str] = (),
        rooms: Iterable[str] = (),
        floors: Iterable[str] = (),
        spellings: Mapping[str, str] | None = None,
        phrases: Mapping[str, str] | None = None,
    ) -> None:
        """``phrases`` has regular expressions that replace the closed sets of some slots."""
        self.grammar, self.things, self.rooms = grammar, frozenset(things), frozenset(rooms)
        closed = slot_patterns(grammar, self.things, self.rooms, floors := tuple(floors))
        self._slots = {**closed, **(phrases or {})}
        named = {"": self.things, "floor": floors, "room": self.rooms}
        self.names = Names(named, spellings or {})
        self._remarks = re.compile(rf"^{any_of(grammar.remarks.values())} \. ")
        self._steps: dict[tuple[str, int, Tags], dict[str, list[_Step]]] = {}

    def meaning(self, values: Mapping[str, str]) -> Meaning:
        """Read the words in each slot. A synonym becomes the noun that the world uses."""
        found = {slot: SLOTS[slot].read(words) for slot, words in values.items()}
        for slot, words in values.items():
            if SLOTS[slot].is_noun and words not in self.things | self.rooms:
                found[slot] = self.grammar.synonyms.get(words, words)
        return cast(Meaning, found)

    def voiced(self, instruction: Instruction) -> Instruction:
        """Add the words, with this world's names as they are said."""
        words = template(instruction.wording).replace(" about {range} away", ", about {range} away")
        text = self.names.voice(words, instruction.values)
        return instruction._replace(text=text)

    def parse(self, text: str) -> tuple[Instruction, ...] | None:
        """Return the instructions of a turn, or None if some word belongs to no instruction."""
        text = self.names.with_articles(self._remarks.sub("", normalise(text) + " "))
        # Each place where an instruction can end, with that instruction and where it began.
        reached: dict[int, tuple[int, Instruction]] = {}
        starts = [0]
        for start in starts:
            link = _JOIN.match(text, start)
            assert link is not None
            if start and not link[0]:
                continue
            for kind in self.grammar.types.values():
                for end, instruction in self._read(kind, text, link.end(), (), NO_TAGS, {}):
                    if end not in reached:
                        reached[end] = (start, instruction._replace(join=_join_name(link)))
                        starts.append(end)
        if len(text) not in reached:
            return None
        instructions, end = [], len(text)
        while end:
            end, instruction = reached[end]
            instructions.append(self.voiced(instruction))
        return tuple(reversed(instructions))

    def _read(
        self,
        kind: InstructionType,
        text: str,
        at: int,
        wording: Wording,
        tags: Tags,
        values: dict[str, str],
    ) -> Iterator[tuple[int, Instruction]]:
        if len(wording) == len(kind.constituents):
            yield at, Instruction(kind.name, wording, values)
            return
        steps = self._next(kind, len(wording), tags)
        for variant, regex in steps.get(text[at : text.find(" ", at)], steps[""]):
            end, filled = at, values
            if regex is not None:
                match = regex.match(text, at)
                if match is None:
                    continue
                end, filled = match.end(), values | match.groupdict()
            longer = (*wording, variant.name)
            yield from self._read(kind, text, end, longer, tags | variant.gives, filled)

    def _next(self, kind: InstructionType, position: int, tags: Tags) -> dict[str, list[_Step]]:
        """Index the allowed variants by first word, or by "" if that is a slot or is absent."""
        key = (kind.name, position, tags)
        if key not in self._steps:
            steps: dict[str, list[_Step]] = {"": []}
            for variant in kind.allowed(position, tags, None):
                if variant.name == ABSENT:
                    steps[""].append((variant, None))
                    continue
                source = SLOT.sub(lambda m: f"(?P<{m[1]}>{self._slots[m[1]]})", variant.name)
                first = "" if variant.name[0] == "{" else variant.name.split()[0]
                steps.setdefault(first, []).append((variant, re.compile(source + " ")))
            self._steps[key] = {w: s + steps[""] if w else s for w, s in steps.items()}
        return self._steps[key]


def _join_name(link: re.Match[str]) -> str:
    stop, conjunction, then = link.groups()
    if then:
        return "sentence then" if stop else "then"
    return "and" if conjunction else "sentence" if stop else FIRST
