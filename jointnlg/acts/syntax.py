"""Dialogue acts and their syntax, as in ``inform(name='the mill';parking=no;area)``."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

from jointnlg import limits
from jointnlg.errors import ActError

YES, NO = "yes", "no"
REQUESTED = "?"
# Values that a sentence expresses without quoting them, by their spellings.
_CLOSED = {
    **dict.fromkeys(("yes", "true"), YES),
    **dict.fromkeys(("no", "false"), NO),
    **dict.fromkeys(("dont_care", "dontcare"), "dont_care"),
    "none": "none",
}
_QUOTES = {"'": "'", '"': '"', "\u2018": "\u2019", "\u201c": "\u201d"}
_ACT_NAME = re.compile(r"[\w?][\w?. -]*")
_SLOT_NAME = re.compile(r"\w[\w. -]*")
_UP_TO_VALUE = re.compile(r"[^=;,]*")
_BARE_END = re.compile(r";|,(?=[\w. -]+=)|\Z")


@dataclass(frozen=True)
class Slot:
    name: str
    value: str | None  # None asks for the value

    @cached_property
    def key(self) -> str:
        """Return the name without case, spaces or underscores, which corpora use inconsistently."""
        return re.sub(r"[\s_]", "", self.name).lower()

    @cached_property
    def closed(self) -> str | None:
        """Return yes, no, dont_care, none or REQUESTED, or None for a value that is quoted."""
        return REQUESTED if self.value in (None, REQUESTED) else _CLOSED.get(self.value.lower())


@dataclass(frozen=True)
class Act:
    name: str
    slots: tuple[Slot, ...]

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """Return the values to be quoted, by the slot's key and in the act's order."""
        values: dict[str, list[str]] = {}
        for slot in self.slots:
            if slot.value is not None and slot.closed is None:
                values.setdefault(slot.key, []).append(slot.value)
        return values

    @cached_property
    def features(self) -> tuple[str, ...]:
        """Return the features that are 1 in the act's vector: its ``group``, and where it compares
        several things, which of them has which answer.
        """
        answers: dict[str, list[str | None]] = {}
        for slot in self.slots:
            answers.setdefault(slot.key, []).append(slot.closed)
        repeated = {key: each for key, each in sorted(answers.items()) if len(each) > 1}
        return self.group + tuple(
            f"{feature(key, closed)}#at{place}"
            for key, each in repeated.items()
            for place, closed in enumerate(each, 1)
            if closed and len(repeated) > 1 and len({*each}) > 1
        )

    @cached_property
    def group(self) -> tuple[str, ...]:
        """Return the abstracted act: its name and slots, without their order or quoted values."""
        repeats = Counter((slot.key, slot.closed) for slot in self.slots)
        named = (
            feature(key, closed, number)
            for (key, closed), count in repeats.items()
            for number in range(1, count + 1)
        )
        return (f"{self.name}()", *sorted(named))


def feature(key: str, closed: str | None = None, number: int = 1) -> str:
    """Name a feature: ``area`` has a value, ``area#2`` has a second, and ``area=?`` asks."""
    return key + (f"={closed}" if closed else "") + (f"#{number}" if number > 1 else "")


def parse_act(text: str) -> Act:
    """Parse an act. Semicolons or commas separate slots, and a quoted value may hold anything."""

    def refuse(problem: str) -> NoReturn:
        shown = text if len(text) <= 200 else f"{text[:200]}..."
        raise ActError(
            f"the act {shown!r} is malformed: {problem}. Write it as act(slot=value;slot='value')."
        )

    if len(text) > limits.LINE_CHARACTERS:
        refuse(f"it has more than {limits.LINE_CHARACTERS} characters")
    name, bracket, rest = text.strip().partition("(")
    if not bracket:
        refuse("it has no opening bracket")
    if not rest.endswith(")"):
        refuse("it does not end with a closing bracket")
    if not _ACT_NAME.fullmatch(name.strip()):
        refuse(f"{name!r} is no name for an act" if name.strip() else "it has no name")
    body, at, slots = rest[:-1].strip(), 0, []
    while at < len(body):
        found = _UP_TO_VALUE.match(body, at)
        assert found  # the pattern matches the empty string too
        slot, at = found[0].strip().strip("'\""), found.end()
        if not _SLOT_NAME.fullmatch(slot) or not slot.strip("_ "):
            refuse(f"{found[0]!r} is no name for a slot" if slot else "a slot has no name")
        value = None
        if body[at : at + 1] == "=":
            value, at = _value(body, at + 1)
            if value is None:
                refuse(f"the value of {slot!r} is not closed where it should end")
            if not value.strip():
                refuse(f"the value of {slot!r} is empty")
        slots.append(Slot(slot, value))
        if len(slots) > limits.SLOTS:
            refuse(f"it has more than {limits.SLOTS} slots")
        at += 1
    return Act(name.strip().lower(), tuple(slots))


def _value(body: str, start: int) -> tuple[str | None, int]:
    """Return the value that begins here, and the position of the separator after it."""
    while body[start : start + 1].isspace():
        start += 1
    closing = _QUOTES.get(body[start : start + 1])
    if closing is None:
        end = _BARE_END.search(body, start)
        assert end  # at the latest, the end of the text
        bare = body[start : end.start()].strip()
        return None if re.match(r"[^(]*\).*\(", bare) else bare, end.start()
    # A quote closes the value only before a separator, so that an apostrophe needs no escape.
    escape = rf"\\([\\{closing}])"
    for mark in re.compile(rf"{escape}|{closing}\s*(?=[;,]|\Z)").finditer(body, start + 1):
        if not mark[1]:
            inner = body[start + 1 : mark.start()]
            if re.search(rf"\w\s*=\s*{body[start]}", inner):  # it has run on into the next slot
                break
            return re.sub(escape, r"\1", inner), mark.end()
    return None, start
