"""Cuts free text into clauses: a verb, a way, a count, and cues to where it leads."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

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
_LOOK_AHEAD = 20  # words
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
        self._side: str | None = None  # said before their noun
        self._rank: int | None = None
        self._offset = 0
        self._embedded = False  # after "until" or "where", a "be" starts no clause
        self._describing = False  # it is the subject of a "be" that is still to come
        self._able = False  # after "can", nor does a "go"

    def read(self, words: Sequence[Word]) -> None:
        padded, skipping = [_NOTHING, *words, _NOTHING, _NOTHING], False
        for at in range(1, len(words) + 1):
            before, word, after = padded[at - 1 : at + 2]
            if word.kind == "link" and word.meaning in ("if", "stop", "pause"):
                skipping = word.meaning == "if"
            if skipping or (before[:2] == ("link", "no") and word.kind in _FEATURES):
                continue
            self.clause.length += 1
            if not self.clause.verb and word.kind == "side":
                self._describing = _next_verb(words[at : at + _LOOK_AHEAD]) in _STATING
            if word[:2] == ("verb", "lie"):
                self._verb("be")
                self.clause.names_goal, self._pending = True, "at"
            elif word.kind == "verb":
                self._verb(word.meaning)
            elif word[:2] == ("unit", "stride") and before.kind not in ("number", "rank"):
                self._verb("go")
            elif word.kind == "role":
                self._preposition(word.meaning, before)
            elif word.kind == "side":
                self._direction(word.meaning, before, after)
            elif word.kind in ("number", "count"):
                self._number(word, before, after, padded[at + 2])
            elif word.kind == "rank":
                self._rank = int(word.meaning)
            elif word.kind in _FEATURES and not _is_counted(before, word):
                self._feature(word, before)
            elif word.kind == "link":
                self._link(word.meaning, after)
            elif word.kind == UNKNOWN:
                self.clause.puzzling = True
                self.clause.lost |= self._pending in ("to", "until", "into", "through", "towards")

    def _verb(self, verb: str) -> None:
        clause, stating = self.clause, verb in _STATING
        if self._pending in ("at", "until") and verb != "turn":  # "until you reach"
            self._pending = "past" if verb == "pass" else self._pending
            self._embedded = True
        elif stating and (self._embedded or clause.verb in _STATING):
            self._role = "see" if verb == "see" and clause.verb == "be" else self._role
        elif self._able and not stating:
            pass
        elif verb == "face" and clause.verb:
            self._pending, self._open = "towards", False
        else:
            if clause.verb in ("go", *_STATING) and not clause.says_more:
                clause.verb = ""  # "keep going", "you will turn"
            if not (clause.verb or stating) and any(cue.role == "back" for cue in clause.cues):
                clause.verb = "face"  # "with your back to the wall, turn left"
            if clause.verb or clause.way or (not stating and _has_subject(clause)):
                self._begin()
            self.clause.verb, self._role, self._pending = verb, _OBJECTS.get(verb, "to"), ""
            self._embedded = self._able = self._describing = False
            if not stating:
                self._open, self._side, self._rank = False, None, None

    def _preposition(self, role: str, before: Word) -> None:
        if role == "to" and self._pending in ("at", "until", "towards", "back", "away"):
            return
        if role == "at" and self._pending in ("towards", "until"):  # "look at", "until you are at"
            return
        if role == "on" and self._pending == "until":  # "until you are in"
            return
        if role == "at" and self.clause.verb and before[:2] in (("link", "and"), ("link", "pause")):
            self._begin()
        if role in ("until", "so") or (role == "at" and not self.clause.verb):
            self._embedded = True
        self._pending = role

    def _link(self, link: str, after: Word) -> None:
        clause = self.clause
        if link == "stop":
            self._begin()
        elif link == "pause":
            self._able, self._pending = False, ""
            self._embedded &= not clause.verb
        elif link in ("which", "with"):
            self._embedded |= bool(clause.verb or (clause.cues and link == "which"))
        elif link == "and":
            self._embedded &= after.kind != "filler" or self._role == "so"
        elif link == "can":
            self._able = self._embedded or bool(clause.cues)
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

    def _direction(self, side: str, before: Word, after: Word) -> None:
        """A side tells which way to go, or where the last noun is, or where the next one is."""
        clause = self.clause
        owned = before[:2] == ("link", "your") or before.kind == "role"
        stating = self._describing or clause.verb in _STATING or (self._embedded and clause.verb)
        if side == "around":
            clause.way, clause.angle = "behind", 180
        elif owned and after.kind in _FEATURES and not self._open:  # "the left door"
            self._side = side
            return
        elif before.kind == "rank":  # "the second left"
            clause.cues.append(Cue("at", (Word("shape", "hall"),), side, self._rank))
            clause.way, self._rank = side, None
        elif self._able and owned:  # "until you can look to the left and see"
            self._side = side
            return
        elif (owned or stating or side in ("ahead", "behind")) and self._takes_side():
            cue = replace(clause.cues[-1], side=side)
            clause.cues[-1:] = [clause.cues[-1], cue] if clause.cues[-1].side else [cue]
        elif stating:
            self._side = side
            self._embedded &= bool(clause.verb or clause.cues)  # "at your left you see"
        elif side == "ahead":
            clause.way = clause.way or side
        elif side != "middle" and not self._able:
            linked = before.kind == "link" and before.meaning != "your"
            if clause.way not in (None, "ahead") or (clause.count is not None and linked):
                self._begin()
            self.clause.way = side
        self._open = False
        if self._pending in ("to", "on", "at", "towards"):
            self._pending = ""

    def _takes_side(self) -> bool:
        clause = self.clause
        if not clause.cues or (clause.cues[-1].side and self._role not in ("so", "see")):
            return False
        role = clause.cues[-1].role
        if not clause.verb:
            return self._describing or (role == "at" and self._pending in ("to", "on"))
        if role == "along":
            return Word("shape", "doorway") in clause.cues[-1].features
        return role != "at" or self._open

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
        elif after[:2] == ("shape", "doorway"):
            self._rank = round(number)
        elif counted or _is_bare_count(clause, before, after):
            if before[:2] == ("link", "pause") and not clause.verb and (clause.way or clause.count):
                self._begin()
                clause = self.clause
            if clause.verb == "turn" and after.kind != "unit" and word.kind == "count":
                clause.angle = 90 * number
            elif clause.count is None and clause.verb not in (*_STATING, "face"):
                unit = after.meaning if after.kind == "unit" and after.meaning in METRES else "step"
                clause.count, clause.lost = Length(number, unit).steps, False
        elif before.kind in ("role", "verb") or after[:2] == ("verb", "be"):
            # A bare number is the name of a place.
            clause.names_goal |= clause.verb == "be" or after.kind == "verb"
            self._pending = ""

    def _feature(self, word: Word, before: Word) -> None:
        clause, pending = self.clause, self._pending
        if word.kind == "thing" and before.kind == "look" and self._open:  # "the black easel"
            kept = tuple(takewhile(lambda each: each != before, clause.cues[-1].features))
            clause.cues[-1] = replace(clause.cues[-1], features=kept)
        goes_on = self._open and (
            not pending
            or (pending in ("on", "beside") and self._role not in ("", "back", "away"))
            or (pending == "at" and self._role in ("to", "until", "towards", "away", "back", "see"))
            or (pending == "until" and self._role == "to")
        )
        if goes_on and (pending != "on" or self._role != "towards" or word.kind != "look"):
            clause.cues[-1] = replace(clause.cues[-1], features=(*clause.cues[-1].features, word))
        else:
            self._role = pending or self._role
            clause.cues.append(Cue(self._role, (word,), self._side, self._rank, self._offset))
            self._side, self._rank, self._offset = None, None, 0
        self._last, self._open, self._pending = clause.cues[-1].features, True, ""
        clause.lost = False


def _is_counted(number: Word, noun: Word) -> bool:
    """Tell whether the number counts the noun, as in "two steps" or "one alley"."""
    unit = noun.kind == "unit" or noun[:2] in (("shape", "hall"), ("shape", "junction"))
    return number.kind == "number" and unit


def _is_bare_count(clause: Clause, before: Word, after: Word) -> bool:
    """Tell whether a number without a unit counts steps, as in "go forward three"."""
    if before.kind in ("side", "verb") and clause.verb == "go":
        return True
    return after.kind == "side" and not clause.verb and before.kind != "role"


def _next_verb(words: Sequence[Word]) -> str | None:
    for word in words:
        if word.kind == "verb" or word[:2] in (("link", "stop"), ("role", "at")):
            return word.meaning
    return None


def _has_subject(clause: Clause) -> bool:
    return clause.count is not None or any(cue.role in ("", "to") for cue in clause.cues)


def clauses(words: Sequence[Word]) -> list[Clause]:
    reader = _Reader()
    reader.read(words)
    return reader.clauses
