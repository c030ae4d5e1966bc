"""Finding the places of a grid or a floor plan by their name, their number or their kind."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz import process

from jointnlg.core.errors import SettingsError
from jointnlg.language.numbers import ORDINALS
from jointnlg.language.parsing import as_spoken
from jointnlg.world.grid import Cell

_MOST_LISTED = 6
_LONGEST = 200  # letters of a text that are searched for a floor, or compared for a suggestion
_FILLERS = ("the", "nearest", "room", "building", "in", "on")
_FLOOR_WORDS = {"basement": -1, "cellar": -1, "ground": 0} | {
    word: number for number, word in enumerate(ORDINALS, 1)
}
_SAME_WORDS = {
    **dict.fromkeys(("toilet", "restroom", "restrooms", "wc", "lavatory", "bathroom"), "toilets"),
    **dict.fromkeys(("women", "womens", "ladies"), "female"),
    **dict.fromkeys(("men", "mens", "gents"), "male"),
    **dict.fromkeys(("disabled", "wheelchair"), "accessible"),
    **dict.fromkeys(("steps", "stairwell", "staircase", "stairway"), "stairs"),
    "elevator": "lift",
    "entry": "entrance",
}


@dataclass(frozen=True)
class Place:
    """A room, a corridor, a landmark, an entrance or a bare cell."""

    cell: Cell  # for a room, any of its cells
    is_room: bool = False
    name: str = ""  # to say: its name, or else its number, or else its kind
    names: tuple[str, ...] = ()  # all that it has, its number included
    category: str = ""
    floor: str = ""
    level: float = 0
    within: str = ""  # its building, or the room in which a landmark stands
    is_private: bool = False
    point: tuple[float, float] | None = None  # where a thing in a plan stands, in metres

    @cached_property
    def spellings(self) -> list[list[str]]:
        return [words for name in self.names for words in _spellings(name)]

    @property
    def full_name(self) -> str:
        """A name that tells it from namesakes elsewhere, and that ``find_places`` understands."""
        return (
            self.name
            + f" on {self.floor}" * bool(self.floor)
            + f" in {self.within}" * bool(self.within)
        )


def plain_words(text: str) -> list[str]:
    """Split a category into words, with one word for each thing: "restroom" is "toilets"."""
    words = re.findall(r"[^\W_]+", text.casefold().replace("'", ""))
    return [_SAME_WORDS.get(word, word) for word in words]


def floor_number(name: str) -> float | None:
    """Read "level 2", "2nd floor" or "second floor". Any other name has no number."""
    rest = re.sub(r"\b(?:the|floor|level|storey)\b", "", as_spoken(name)).strip()
    digits = re.fullmatch(r"(-?\d{1,3}(?:\.\d+)?)(?:st|nd|rd|th)?", rest)
    return float(digits[1]) if digits else _FLOOR_WORDS.get(rest)


def listed(places: Sequence[Place]) -> str:
    return "; ".join(list(dict.fromkeys(place.full_name for place in places))[:_MOST_LISTED])


def find_places(places: Sequence[Place], text: str, source: str) -> list[Place]:
    """Return all the places that a text can mean, so that a route can take the nearest.

    A whole name or number goes first, then a kind such as "toilet", and then some words of a name.
    A floor, a room or a building may follow, as in "105, level 2" or "desk in the library".
    """
    if found := _matching(places, text):
        return found
    elsewhere: list[Place] = []
    for cut in re.finditer(r",|\s(?:in|on)\s|\s(?=level|floor)", text[:_LONGEST], re.IGNORECASE):
        named = _matching(places, text[: cut.start()])
        if found := [place for place in named if _is_at(place, text[cut.end() :])]:
            return found
        elsewhere = named or elsewhere
    if elsewhere:
        raise SettingsError(f"{source} has no {text!r}. It has: {listed(elsewhere)}.")
    names = sorted({name for place in places for name in place.names or [place.name]})
    close = process.extract(
        text[:_LONGEST], names, processor=str.casefold, limit=3, score_cutoff=60
    )
    if close:
        hint = f"Did you mean {' or '.join(repr(name) for name, _, _ in close)}?"
    else:
        hint = f"Its places include: {', '.join(names[:_MOST_LISTED]) or 'none with a name'}."
    raise SettingsError(f"{source} has no place {text!r}. {hint}")


def _words(text: str) -> list[str]:
    """Split a name into words and numbers, whatever its case, accents and punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"(?:(?<!\S)-)?\d+|[^\W\d_]+", plain)


def _spellings(name: str) -> Iterator[list[str]]:
    """Give the words of a name, and of each room that it stands for: H-2.56/57 is also H-2.57."""
    yield _words(name)
    first, *others = name.split("/")
    if others:
        stem = _words(first)
        yield stem
        for words in map(_words, others):
            is_number = bool(words) and words[-1].isdigit()
            yield stem[: -len(words)] + words if is_number else words


def _matching(places: Sequence[Place], text: str) -> list[Place]:
    typed, wanted = text.strip().casefold(), _words(text)
    bare = [word for word in wanted if word not in _FILLERS]
    kind = {word.removesuffix("s") for word in plain_words(text)} - {"a", *_FILLERS}
    of_kind = [
        place
        for place in places
        if kind and kind <= {word.removesuffix("s") for word in place.category.split()}
    ]
    for found in (
        [place for place in places if typed in map(str.casefold, place.names)],
        [place for place in places if wanted and wanted in place.spellings],
        [place for place in places if bare and bare in place.spellings],
    ):
        if found:  # A room that is called "Toilet" does not hide the other toilets.
            return found if set(found).isdisjoint(of_kind) else list(dict.fromkeys(found + of_kind))
    if of_kind or not bare:
        return of_kind
    if found := [place for place in places if any(_is_a(name, bare) for name in place.spellings)]:
        return found
    found = [place for place in places if any(_holds(name, bare) for name in place.spellings)]
    if len({place.name for place in found}) > 1:
        raise SettingsError(
            f"{text!r} is a part of several names. Choose one, such as: {listed(found)}."
        )
    return found


def _is_a(name: list[str], kind: list[str]) -> bool:
    """Tell whether a name ends in a kind of place, as "Office 2b" and "Post office" do."""
    return [word for word in name if word.isalpha() and len(word) > 1][-len(kind) :] == kind


def _holds(name: list[str], words: list[str]) -> bool:
    """Tell whether a name holds the words. Room 12 is not a part of room 12a, 12.1 or 3.12."""
    for at in range(len(name)):
        before, after = "".join(name[:at][-1:]), "".join(name[at + len(words) :][:1])
        is_cut = words[0].isdigit() and before.isdigit()
        goes_on = words[-1].isdigit() and (after.isdigit() or len(after) == 1)
        if name[at : at + len(words)] == words and not is_cut and not goes_on:
            return True
    return False


def _is_at(place: Place, text: str) -> bool:
    """Tell whether the text names the place's floor, its room or building, or both."""
    if place.floor and _is_on(place, text):
        return True
    for part in re.split(r",|\s(?:in|on)\s", text, flags=re.IGNORECASE):
        is_within = set(_words(part)) <= {*_words(place.within), *_FILLERS}
        if not (is_within or (place.floor and _is_on(place, part))):
            return False
    return True


def _is_on(place: Place, text: str) -> bool:
    """The number on a floor's signs goes before the file's own, where the two differ."""
    if (number := floor_number(text)) is not None:
        shown = floor_number(place.floor)
        if number == (place.level if shown is None else shown):
            return True
    typed, own = (set(_words(each)) - {"the", "floor", "level"} for each in (text, place.floor))
    return typed == own
