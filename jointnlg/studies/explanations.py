"""Puts a dialogue act into plain words for a rater: what the sentence is to do, and with what."""

import re
from collections.abc import Iterable

from jointnlg.acts.syntax import NO, REQUESTED, YES, Slot, parse_act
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
_VALUES = {YES: "yes", NO: "no", "dont_care": "any will do", "none": "none"}


def _words(name: str) -> str:
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_?]", " ", name).lower().split())


def _detail(slot: Slot, asks: bool) -> list[str]:
    unknown = "to be asked for" if asks else "no value is given"
    value = unknown if slot.closed == REQUESTED else _VALUES.get(slot.closed or "", slot.value)
    return [_SLOTS.get(slot.key) or _words(slot.name), value or ""]


def _part(name: str, slots: Iterable[Slot]) -> Json:
    known = _PURPOSES.get(_words(name).replace(" ", ""))
    aim = "Ask a question" if name.startswith("?") else "Say something"
    purpose = known or f"{aim} whose aim is \u201c{_words(name)}\u201d"
    asks = purpose.startswith(("Ask", "Check"))
    return {"purpose": purpose, "details": [_detail(slot, asks) for slot in slots]}


def explain(written: str) -> list[Json]:
    """Explain an act.

    Args:
        written: The act in shorthand, such as ``?request(area)``, or a row of several acts.

    Returns:
        For each act, its ``purpose`` as a sentence and its ``details`` as pairs of a label and a
        value. The list is empty if the text is not an act, and the page then shows it as it is.
    """
    try:
        act = parse_act(written)
    except ActError:
        return []
    return [
        _part(name, (slot for slot in act.slots if getattr(slot, "act", "") in ("", name)))
        for name in dict.fromkeys(act.name.split("@"))
    ]
