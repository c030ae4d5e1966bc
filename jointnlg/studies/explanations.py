"""Puts a dialogue act into plain words for a rater: what the sentence is to do, and with what."""

import re
import unicodedata
from collections.abc import Hashable, Iterable
from functools import lru_cache

from jointnlg.acts.syntax import REQUESTED, Act, Slot, parse_act
from jointnlg.core.errors import ActError
from jointnlg.core.storage import Json

_TELL, _ASK = "Tell the listener this", "Ask the listener about this"
_CHOOSE = "Ask the listener to choose between these"
_MORE = "Ask whether the listener needs anything else"
_NONE = "Say that nothing was found that fits this"
# By the act's name without underscores, for the acts of RNNLG, E2E, ViGGO and FewShotWOZ.
_PURPOSES = {
    "": _TELL,
    "inform": _TELL,
    "informall": "Say that this is true of all of them",
    "informcount": "Say how many were found that fit this",
    "informnoinfo": "Say that nothing is known about this",
    "informnomatch": _NONE,
    "informonlymatch": "Say that only this one fits",
    "nooffer": _NONE,
    "confirm": "Check that this is what the listener means",
    "compare": "Compare these",
    "request": _ASK,
    "requestattribute": _ASK,
    "requestexplanation": "Ask the listener to explain their opinion of this",
    "verifyattribute": "Recall this, and ask whether the listener feels that way in general",
    "reqmore": _MORE,
    "select": _CHOOSE,
    "suggest": "Suggest this",
    "recommend": "Recommend this",
    "giveopinion": "Give an opinion with this in it",
    "book": "Say that this is booked",
    "offerbook": "Offer to book this",
    "offerbooked": "Say that this is booked",
    "nobook": "Say that this could not be booked",
    "sorry": "Apologise that this is not possible",
    **dict.fromkeys(("greet", "hello"), "Greet the listener"),
    **dict.fromkeys(("bye", "goodbye"), "Say goodbye"),
}
# Slots whose names run words together, or do not say what they mean, by ``Slot.key``.
_SLOTS = {
    "acceptscreditcards": "accepts credit cards",
    "addr": "address",
    "batteryrating": "battery rating",
    "count": "how many",
    "dogsallowed": "dogs allowed",
    "driverange": "drive size",
    "eattype": "kind of place",
    "ecorating": "eco rating",
    "esrb": "age rating",
    "expreleasedate": "expected release date",
    "goodformeal": "good for which meal",
    "hasinternet": "has internet",
    "hasusbport": "has a USB port",
    "hdmiport": "HDMI ports",
    "isforbusinesscomputing": "is for business use",
    "kidsallowed": "children allowed",
    "powerconsumption": "power consumption",
    "pricerange": "price range",
    "screensize": "screen size",
    "screensizerange": "screen size range",
    "weightrange": "weight range",
}
_ANY = ("dont_care", "dontcare")
_NAME = re.compile(r"\s*(\??[\w.-]+)(\s*)\(")
_FIRST_OF_E2E = re.compile(r"\s*[a-z]\w*( \w+)?\[[^\]]*[^\W\d][^\]]*\]\s*(,|\Z)")  # name[The Mill],


def _words(name: str) -> str:
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_?]", " ", name).lower().split())


def _purpose(name: str) -> str | None:
    return _PURPOSES.get(_words(name).replace(" ", ""))


@lru_cache(maxsize=2**14)
def act_in(written: str) -> Act | None:
    """Parse a text that is plainly an act. The parser alone would also take "Paris (France)"."""
    try:
        act = parse_act(unicodedata.normalize("NFC", written))
    except ActError:
        return None
    if _FIRST_OF_E2E.match(written):
        return act
    if not (found := _NAME.match(written)):
        return None
    name, gap = found.groups()
    has_values = any(slot.value for slot in act.slots)
    if gap and not name.islower():  # as in a sentence
        return act if has_values and _purpose(name) else None
    return act if has_values or not act.slots or _purpose(name) or name[0] == "?" else None


def meaning_of(written: str) -> Hashable:
    """Return what all spellings of one act share, whatever their quotes, spaces or order."""
    plain = " ".join(unicodedata.normalize("NFC", written).split())
    if (act := act_in(plain)) is None:
        return plain
    slots = sorted(act.slots, key=lambda slot: (slot.act, slot.key))
    return act.name, *((slot.act, slot.key, slot.value or REQUESTED) for slot in slots)


def _detail(slot: Slot, asks: bool) -> list[str]:
    """Return a slot's label, and its value as it was typed, unless that is no word."""
    value = slot.value or REQUESTED
    if value == REQUESTED:
        value = "to be asked for" if asks else "no value is given"
    elif value in _ANY:
        value = "any will do"
    return [_SLOTS.get(slot.key) or _words(slot.name), value]


def _part(name: str, slots: Iterable[Slot]) -> Json:
    aim = "Ask a question" if name.startswith("?") else "Say something"
    purpose = _purpose(name) or f"{aim} whose aim is \u201c{_words(name)}\u201d"
    asks = purpose.startswith(("Ask", "Check"))
    return {"purpose": purpose, "details": [_detail(slot, asks) for slot in slots]}


def explain(written: str) -> list[Json]:
    """Explain an act.

    Args:
        written: The act in shorthand, such as ``?request(area)``, or a row of several acts.

    Returns:
        For each act, its ``purpose`` as a sentence and its ``details`` as pairs of a label and a
        value. The list is empty if the text is not an act.
    """
    if (act := act_in(written)) is None:
        return []
    return [
        _part(name, (slot for slot in act.slots if slot.act in ("", name)))
        for name in dict.fromkeys(act.name.split("@"))
    ]
