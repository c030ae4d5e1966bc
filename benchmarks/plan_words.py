"""Reads what one sentence of directions claims, by patterns that owe nothing to the speaker's."""

import re
from dataclasses import dataclass

NUMBERS = ["one", "two", "three", "four", "five", "six", "seven"]
RANKS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh"]
METRES = {"step": 0.75, "metre": 1.0, "foot": 0.3048, "feet": 0.3048}
SIGNS = {"left": -1, "right": 1}
KINDS = {
    "door": "door ?way|door|opening|entrance|exit",
    "corridor": "corridor|hall ?way|hall|passage(?:way)?",
    "room": "room",
    "open area": "open area",
    "stairs": "stair ?(?:case|way|well)|stairs|steps",
    "landing": "landing",
    "lift": "lift|elevator",
    "escalator": "escalator",
    "ramp": "ramp",
    "junction": "junction",
    "corner": "corner",
    "far wall": "far wall",
}
_ORDER = "|".join([*RANKS, "next", "nearest", "closest", "last"])
_PLACE = (
    r"(?:ahead )?(?:on|to) (?:your|the) (?:left|right)|(?:directly |straight )?ahead(?: of you)?"
    rf"|(?:directly )?in front of you|behind you|at the end of the (?:{KINDS['corridor']})"
)
_PHRASE = re.compile(
    rf"(?<= )(?:(?:the|this) )?(?:(?P<part>end|top|bottom) of the )?(?:(?P<order>{_ORDER}) )?"
    rf"(?:(?:room|floor) (?=<))?(?P<noun><\d+>|(?:{'|'.join(KINDS.values())})\b)"
    rf"(?: (?P<place>{_PLACE}))?"
)
_LENGTH = re.compile(
    rf",? (?:after |for )?(?:about |another )?(\d+|{'|'.join(NUMBERS)}) (?:more )?"
    r"(step|metre|foot|feet)s?\b(?: away)?"
)
_PASSED = re.compile(
    r"(?: and| just)? (?:past|after(?! you| ent)|around(?! to)|to the (?P<side>left|right) of) "
)
_BESIDE = re.compile(r"(?<=door) (?:next to|by|to the (?P<side>left|right) of) ")
_GO = r"(?:go|move|proceed|travel|head|walk|step|(?:continue|keep)(?: moving| walking| going| on)?)"
_COURSE = r"straight ahead|straight forward|straight on|straight|forwards?|ahead|back(?:wards?)?"
# In these patterns, @ stands for a noun phrase.
_SENTENCES = {
    "stop": r"(?:you have arrived|stop|wait|stand|you are)"
    r"(?: right there| there| here| just| right)?"
    r"(?: (?P<link>at|by|near|next to|beside|in front of|close to|in|inside|inside of|once inside"
    r"|on|(?:when|once|after) you (?:reach|get to|enter|are in)|after entering) @)?"
    r"(?: (?:by|near|next to|in front of|in|to|of) @)?",
    "turn": r"(?:(?P<slight>bear|veer)|turn|go|move|head|walk|(?:take|make) (?:a|another)"
    rf"|take (?:the|your) (?P<rank>{_ORDER}))(?P<sharp> sharp| hard)?(?P<barely> slight(?:ly)?)?"
    r"(?: to the| to your| towards the)? (?P<side>left|right)(?: again| turn)?"
    r"(?: here| (?P<link>at|by|in|into|to enter|through|towards?|down"
    r"|when you (?:reach|get to)) @)?",
    "about": r"turn around(?: (?P<link>to face) @)?",
    "face": r"(?:face|turn to face|turn and face|turn towards?) @",
    "go": rf"(?P<verb>{_GO}|follow|pass|enter|exit|leave|take|climb|cross|approach)"
    rf"(?: (?P<course>{_COURSE}|over|all the way|up(?= to)))?"
    r"(?: (?P<link>to|towards?|through|into|inside|out of|out into|out|down|along|up|across"
    r"|upstairs|downstairs"
    r"|(?:until|till) you (?:reach|get to)))?(?: @)?"
    r"(?P<end> to the end| as far as (?:you can|possible))?(?: round to the (?P<side>left|right))?"
    r"(?: (?P<way>up|down))?(?: (?:and )?(?P<then>into|to|towards?|through|using|out) @)?",
}


@dataclass(frozen=True)
class Phrase:
    """A noun phrase. It has a kind, such as "door", or else one of the plan's names."""

    kind: str = ""
    name: str = ""
    order: str = ""
    place: str = ""
    part: str = ""  # "end", "top" or "bottom"

    @property
    def sign(self):
        return SIGNS.get(self.place.rpartition(" ")[2], 0)


@dataclass(frozen=True)
class Claim:
    """What a sentence says. Its fields of text are groups of ``_SENTENCES``."""

    act: str
    phrases: tuple[Phrase, ...]
    metres: float | None
    verb: str = ""
    course: str = ""
    link: str = ""
    side: str = ""
    rank: str = ""
    slight: str = ""
    sharp: str = ""
    end: str = ""
    way: str = ""
    then: str = ""
    barely: str = ""
    passed: Phrase | None = None  # the landmark on the way, which is not among the phrases
    berth: str = ""  # the side on which it is passed
    beside: Phrase | None = None  # the landmark next to a door

    @property
    def enters_corridor(self):
        is_into = self.link.endswith("into") or self.then or self.verb in ("enter", "take")
        return is_into and self.phrases and self.phrases[-1].kind == "corridor"


def plain(name):
    return " ".join(name.casefold().split()).rstrip(".").removeprefix("the ")


def names_of(thing):
    """Return all that a space or a landmark may be called."""
    return {plain(n) for n in (*thing.names, getattr(thing, "ref", ""), thing.category) if n}


def floor_name(space):
    return plain(space.level_name or f"level {space.level:g}")


class Reader:
    def __init__(self, plan):
        names = {floor_name(space) for space in plan.spaces}
        names = names.union(*map(names_of, (*plan.spaces, *plan.landmarks)))
        common = re.compile("|".join(KINDS.values()))
        self._names = sorted((n for n in names if n and not common.fullmatch(n)), key=len)[::-1]
        forms = "|".join(map(re.escape, self._names))
        self._name = re.compile(rf"(?<![^ ])(?:{forms})(?=[.,]?(?: |$))")

    def read(self, sentence):
        """Return the claim of a sentence, or None if it fits no pattern."""
        text, metres = plain(sentence), None
        if length := _LENGTH.search(text):
            number = NUMBERS.index(length[1]) + 1 if length[1] in NUMBERS else int(length[1])
            if length[2] == "step" and number > len(NUMBERS):
                return None
            text, metres = text.replace(length[0], "", 1), number * METRES[length[2]]
        text = self._name.sub(lambda found: f"<{self._names.index(found[0])}>", text)
        text, landmarks = self._without_landmarks(re.sub("to the (top|bottom)$", "", text).strip())
        phrases = tuple(map(self._phrase, _PHRASE.finditer(text)))
        text = _PHRASE.sub("@", text)
        for act, pattern in _SENTENCES.items():
            if found := re.fullmatch(pattern, text):
                return Claim(act, phrases, metres, **found.groupdict(""), **landmarks)
        return None

    def _without_landmarks(self, text):
        """Take out what is passed or stands beside a door, so that the rest says where to go."""
        text, found = re.sub(r"^pass (by )?(?!through)", "go past ", text), {}
        if link := _BESIDE.search(text) or _PASSED.search(text):
            phrase = _PHRASE.match(text, link.end())
            found = {"passed": phrase and self._phrase(phrase), "berth": link["side"] or ""}
            found = {"beside": found["passed"]} if link.re is _BESIDE else found
            rest = re.sub("^ and ", " ", text[phrase.end() :]) if phrase else "?"
            text = text[: link.start()] + rest
        return text, found

    def _phrase(self, found):
        noun, *rest = (found[group] or "" for group in ("noun", "order", "place", "part"))
        if noun.startswith("<"):
            return Phrase("", self._names[int(noun[1:-1])], *rest)
        return Phrase(next(k for k, words in KINDS.items() if re.fullmatch(words, noun)), "", *rest)
