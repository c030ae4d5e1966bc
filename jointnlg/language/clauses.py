"""Cuts free text into clauses: a verb, a way, a count, and cues to where it leads."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from jointnlg.language.commands import Cue
from jointnlg.language.lengths import METRES, Length
from jointnlg.language.words import UNKNOWN, Word

_FEATURES = ("shape", "look", "picture", "thing", "room")
_STATING = ("be", "see")
# The role of a noun that follows the verb with no preposition.
_OBJECTS = {
    "go": "along",
    "seek": "to",
    "turn": "towards",
    "face": "towards",
    "enter": "into",
    "leave": "out",
    "pass": "past",
    "be": "so",
    "see": "see",
}
# The prepositions that add nothing after another, as in "look at" and "until you get to".
_ABSORBS = {
    "at": ("to",),
    "away": ("to",),
    "towards": ("to", "at"),
    "until": ("to", "at", "on"),
}
_LOOK_AHEAD = 20  # words
_BREAKS = {("role", "at"), ("role", "until"), ("role", "so")} | {
    ("link", link) for link in ("stop", "pause", "which")
}
_NOTHING = Word("", "")
IT = (Word("shape", "object"),)  # the features of an "it" that its sentence does not explain


@dataclass
class Clause:
    verb: str = ""
    way: str | None = None
    count: float | None = None  # steps
    angle: float | None = None  # degrees
    cues: list[Cue] = field(default_factory=list)
    far: bool = False  # "all the way"
    names_goal: bool = False  # "this is position three"
    negated: bool = False
    puzzling: bool = False  # it has an unknown word
    lost: bool = False  # that word is what it leads to
    length: int = 0

    @property
    def says_more(self) -> bool:
        """Whether the clause has anything besides its verb."""
        return bool(self.cues or self.way or self.count or self.far)

    @property
    def has_topic(self) -> bool:
        """Whether it began with a noun, as "a bench on your left" does."""
        return bool(self.cues) and self.cues[0].role == "" and not self.puzzling


class _Reader:
    def __init__(self) -> None:
        self.clauses: list[Clause] = []
        self._last: tuple[Word, ...] = IT  # what "it" would be
        self._begin()

    def _begin(self) -> None:
        self.clause = Clause()
        self.clauses.append(self.clause)
        self._role = self._pending = ""  # of the cue in hand, and of the next if it is new
        self._open = False  # more features may join the cue in hand
        self._tail = 0  # how many of its features came before a "with"
        self._side: str | None = None  # said before their noun
        self._rank: int | None = None
        self._offset = 0
        self._embedded = False  # after "until" or "where", a "be" starts no clause
        self._able = False  # nor does a "go", from "until you" or "can" to the next noun

    def read(self, words: Sequence[Word]) -> None:
        padded, skipping = [_NOTHING, *words, _NOTHING, _NOTHING], False
        for at in range(1, len(words) + 1):
            before, word, after = padded[at - 1 : at + 2]
            if word.kind == "link" and word.meaning in ("if", "stop", "pause"):
                skipping = word.meaning == "if"
            if skipping or (before[:2] == ("link", "no") and word.kind in _FEATURES):
                continue
            self.clause.length += 1
            coming = _next_verb(words[at : at + _LOOK_AHEAD])
            if _is_counted(before, word):
                continue
            if word.kind == "verb" or word[:2] == ("unit", "stride"):
                self._verb("go" if word.kind == "unit" else word.meaning)
            elif word.kind == "role":
                self._preposition(word.meaning, before)
            elif word.kind == "side":
                self._direction(word.meaning, before, after, coming)
            elif word.kind in ("number", "count") or _is_counted(word, after):
                self._number(word, before, after, padded[at + 2])
            elif word.kind == "rank":
                self._rank = int(word.meaning)
            elif word.kind in _FEATURES:
                self._feature(word, before)
            elif word.kind == "link":
                self._link(word.meaning, after, coming)
            elif word.kind == UNKNOWN:
                self.clause.puzzling, self._able = True, False
                self.clause.lost |= self._pending in ("to", "until", "into", "through", "towards")

    def _verb(self, verb: str) -> None:
        clause, of_goal = self.clause, verb == "lie"
        verb = "be" if of_goal else verb
        stating = verb in _STATING
        if self._pending == "back":  # "so that your back is facing"
            return
        if self._pending in ("at", "until") and (verb != "turn" or self._able):  # "until you reach"
            self._pending = "past" if verb == "pass" else self._pending
            self._embedded = True
        elif self._pending == "past" and verb == "pass":  # "after you pass"
            pass
        elif stating and (self._embedded or clause.verb in _STATING):
            if verb == "see" and clause.verb == "be":  # "you should be able to see"
                self._role, self._pending = "see", ""
        elif verb == "face" and clause.verb:
            self._pending, self._open = "towards", False
        elif stating or not self._able:
            if clause.verb in ("go", *_STATING) and not clause.says_more:
                clause.verb = ""  # "keep going", "you will turn"
            if (
                clause.verb
                or (clause.way and not (stating and clause.count))
                or (not stating and _has_subject(clause))
            ):
                self._begin()
            self.clause.verb, self._role, self._pending = verb, _OBJECTS.get(verb, "to"), ""
            self.clause.names_goal |= of_goal
            self._embedded = self._able = False
            if not stating:
                self._open, self._side, self._rank = False, None, None

    def _preposition(self, role: str, before: Word) -> None:
        if self._pending == "back":
            role = "towards" if role == "away" else "back"
        if role in _ABSORBS.get(self._pending, ()):
            return
        if role == "at" and self.clause.verb and before[:2] in (("link", "and"), ("link", "pause")):
            self._begin()
        if self._able and role in ("along", "into", "towards"):  # "where you can turn onto"
            self._side = "ahead" if role == "towards" else self._side
            return
        if role in ("until", "so") or (role == "at" and not self.clause.verb):
            self._embedded = True
        self._pending, self._rank = role, None

    def _link(self, link: str, after: Word, coming: str | None) -> None:
        clause = self.clause
        goes_on = self._able or (self._role == "so" and clause.verb not in _STATING)
        restarts = link in ("and", "pause") and coming in _STATING and (clause.verb or clause.count)
        if link == "stop" or (restarts and not goes_on):
            self._begin()
        elif link == "pause":
            self._able, self._pending, self._rank = False, "", None
            self._embedded &= not clause.verb
        elif link == "with":
            self._pending = "so" if clause.length == 1 else self._pending
            self._embedded |= bool(clause.verb)
            self._tail = len(clause.cues[-1].features) if self._open else 0
        elif link == "which" and after.kind not in _FEATURES:
            self._embedded |= bool(clause.verb or clause.cues)
        elif link == "can":
            self._able = self._embedded or bool(clause.cues)
        elif link == "you":
            self._able = self._pending == "until"
        elif link == "not":
            if clause.verb not in ("", "be") or clause.cues:
                self._begin()
            self.clause.negated = True
        elif link == "far":
            clause.far = True
        elif link == "label":
            clause.names_goal = True
        elif link == "both":
            self._pending, self._open = "", False
        elif link == "it" and self._pending in ("to", "towards") and not clause.cues:
            clause.cues.append(Cue(self._pending, self._last))
            self._pending = ""
        elif link == "it":  # "at the end there is", "until you get there"
            self._open, self._able = self._open and bool(clause.verb), False

    def _direction(self, side: str, before: Word, after: Word, coming: str | None) -> None:
        """A side tells which way to go, or where the last noun is, or where the next one is."""
        clause = self.clause
        owned = before[:2] == ("link", "your") or before.kind == "role"
        placed = owned or side in ("ahead", "behind")
        describing = not clause.verb and (coming in _STATING or (placed and clause.has_topic))
        stating = describing or clause.verb in _STATING or (self._embedded and clause.verb)
        if (
            side == "around"
            and clause.verb == "go"
            and (before.kind != "verb" or after.meaning == "your")
        ):
            pass  # "follow it around", "walk around the table"
        elif side == "around":
            clause.way, clause.angle = "behind", 180
        elif owned and (self._able or (after.kind in _FEATURES and not self._open)):
            self._side = side  # "until you can look to the left and see", "the left door"
            return
        elif self._able:  # "until you can go left"
            way = Word("shape", "end" if side == "either" else "hall")
            role = self._pending if self._pending in ("at", "until") else self._role
            clause.cues.append(Cue(role, (way,), None if side == "either" else side))
            self._role, self._pending = role, ""
        elif before.kind == "rank":  # "the second left"
            clause.cues.append(Cue("at", (Word("shape", "hall"),), side, self._rank))
            clause.way, self._rank = side, None
        elif (placed or stating) and self._takes_side(describing):
            self._place(side)
        elif stating:
            self._side = side
            self._embedded &= bool(clause.verb or clause.cues)  # "at your left you see"
        elif side == "ahead":
            clause.way = clause.way or side
        elif side not in ("middle", "either"):
            linked = before.kind == "link" and before.meaning != "your"
            if clause.way not in (None, "ahead") or (clause.count is not None and linked):
                self._begin()
            self.clause.way = side
        self._open = False
        if self._pending in ("to", "on", "at", "towards"):
            self._pending = ""

    def _takes_side(self, describing: bool) -> bool:
        clause = self.clause
        if not clause.cues or (clause.cues[-1].side and self._role not in ("so", "see")):
            return False
        role = clause.cues[-1].role
        if not clause.verb:
            return describing or (role == "at" and self._pending in ("to", "on"))
        if role == "along" and not self._tail:
            return Word("shape", "doorway") in clause.cues[-1].features
        return role != "at" or self._open

    def _place(self, side: str) -> None:
        """Give the last cue a side. In "the hall with a lamp on the left" only the lamp gets it."""
        cues, cue, tail = self.clause.cues, self.clause.cues[-1], self._tail
        if cue.side:
            cues.append(replace(cue, side=side))
        elif 0 < tail < len(cue.features):
            role = "so" if cue.role in ("along", "towards") else cue.role
            cues[-1:] = (
                replace(cue, features=cue.features[:tail]),
                Cue(role, cue.features[tail:], side),
            )
        else:
            cues[-1] = replace(cue, side=side)
        self._tail = 0

    def _number(self, word: Word, before: Word, after: Word, then: Word) -> None:
        clause, number = self.clause, float(word.meaning)
        counted = _is_counted(word, after)
        following = (then if counted else after)[:2]
        counted |= word.kind == "count"
        if before[:2] == ("link", "label"):
            return
        if after[:2] == ("unit", "degree") or (clause.verb == "turn" and number >= 45):
            clause.angle = number
        elif counted and following in (("role", "past"), ("role", "before")):
            self._offset = round(number)
        elif counted and following == ("role", "from"):
            return
        elif after.kind == "thing" or after[:2] == ("shape", "doorway"):
            self._rank = round(number)
        elif counted or _is_bare_count(clause, before, after):
            if before[:2] == ("link", "pause") and not clause.verb and (clause.way or clause.count):
                self._begin()
                clause = self.clause
            if clause.verb == "turn" and after.kind != "unit" and word.kind == "count":
                clause.angle = 90 * number
            elif clause.count is None and clause.verb != "face":
                unit = after.meaning if after.kind == "unit" and after.meaning in METRES else "step"
                clause.count, clause.lost = Length(number, unit).steps, False
        elif before.kind in ("role", "verb") or after[:2] == ("verb", "be"):
            # A bare number is the name of a place.
            clause.names_goal |= clause.verb == "be" or after.kind == "verb"
            self._pending = ""

    def _feature(self, word: Word, before: Word) -> None:
        clause, pending = self.clause, self._pending
        goes_on = self._open and (
            not pending
            or (pending in ("on", "beside") and self._role not in ("back", "away"))
            or (pending == "at" and self._role in ("to", "until", "towards", "away", "back", "see"))
            or (pending == "until" and self._role == "to")
        )
        if goes_on and (pending != "on" or self._role != "towards" or word.kind != "look"):
            features = clause.cues[-1].features
            if before.kind == "look" and word.kind in ("look", "thing"):
                # In "black easel" the last word counts, and in "grey stone" the first narrows it.
                both = tuple(name for name in word.names if name in features[-1].names)
                features, word = features[:-1], word._replace(names=both or word.names)
            clause.cues[-1] = replace(clause.cues[-1], features=(*features, word))
        else:
            self._role = pending or self._role
            if pending in ("back", "so"):  # "with the wall on your left", "put your back to it"
                clause.verb = clause.verb or "face"
            clause.cues.append(Cue(self._role, (word,), self._side, self._rank, self._offset))
            self._side, self._rank, self._offset, self._tail = None, None, 0, 0
        self._last, self._open, self._pending = clause.cues[-1].features, True, ""
        clause.lost = self._able = False


def _is_counted(number: Word, noun: Word) -> bool:
    """Tell whether the number counts the noun, as in "two steps", "one alley" or "next block"."""
    if number.kind == "rank":
        return noun.kind == "unit" and int(number.meaning) > 0
    unit = noun.kind == "unit" or noun[:2] in (("shape", "hall"), ("shape", "junction"))
    return number.kind == "number" and unit


def _is_bare_count(clause: Clause, before: Word, after: Word) -> bool:
    """Tell whether a number without a unit counts steps, as in "go forward three"."""
    if before.kind in ("side", "verb") and clause.verb == "go":
        return True
    return after.kind == "side" and not clause.verb and before.kind != "role"


def _next_verb(words: Sequence[Word]) -> str | None:
    for word in words:
        if word.kind == "verb" or word[:2] in _BREAKS:
            return "be" if word.meaning == "lie" else word.meaning
    return None


def _has_subject(clause: Clause) -> bool:
    return clause.count is not None or any(cue.role in ("", "to") for cue in clause.cues)


def clauses(words: Sequence[Word]) -> list[Clause]:
    reader = _Reader()
    reader.read(words)
    return reader.clauses
