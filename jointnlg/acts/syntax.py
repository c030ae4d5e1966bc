"""Dialogue acts and their syntax, as in ``inform(name='the mill';parking=no;area)``.

The forms of other data sets are read too: ``name[the mill], parking[no]`` without an act's name,
and several acts in a row, as in ``inform ( choice = 2 ) @ request ( area = ? )``.
"""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

from jointnlg.core import limits
from jointnlg.core.errors import ActError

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
_NAME = r"[^=;,()\[\]'\"@&]*+"  # the rest of a name, after its first character
_ACT_NAME = re.compile(rf"[\w?]{_NAME}")
_SLOT_NAME = re.compile(r"\w[^=;,()\[\]]*")
_NAMELESS = re.compile(rf"\w{_NAME}[\[=]")
_END = rf"\)\s*+(?:[,;]?\Z|[@&,;+|]*+\s*+(?=[\w?]{_NAME}\())"  # of an act, up to the next one
_ACT_END = re.compile(_END)
_UP_TO_VALUE = re.compile(rf"(?:(?!{_END})[^=;,\[])*")
_IN_BARE = re.compile(r"[();]|,(?=[\w. -]+=)")
_CLOSING_BRACKET = re.compile(rf"\]\s*+(?=[;,]|{_END}|\w{_NAME}\[)")


@dataclass(frozen=True)
class Slot:
    """A slot of an act. A table's rows are split by their acts' ``repr``, so that must not change.

    Args:
        name: The slot's name, as written.
        value: Its value, or None where the act asks for one.
        act: The act that it belongs to, where several stand in a row.
        is_item: Whether the value is one item of a list. The parser never sets this.
        is_worded: Whether the sentence has words of its own for the value, and no copy of it.
            The parser never sets this.
    """

    name: str
    value: str | None
    act: str = field(default="", repr=False)
    is_item: bool = field(default=False, repr=False)
    is_worded: bool = field(default=False, repr=False)

    @cached_property
    def key(self) -> str:
        """Return the name without case, spaces or underscores, which corpora use inconsistently."""
        return re.sub(r"[\s_]", "", self.name).lower()

    @cached_property
    def own_key(self) -> str:
        """Return the key without the act's name, which it gains where two acts quote one slot."""
        return Slot(self.name.removeprefix(f"{self.act}."), None).key if self.act else self.key

    @cached_property
    def closed(self) -> str | None:
        """Return what a sentence says without quoting it, or None for a value that is quoted.

        That is yes, no, dont_care, none, REQUESTED, or a worded value in lower case.
        """
        if self.value in (None, REQUESTED):
            return REQUESTED
        return _CLOSED.get(self.value.lower(), self.value.lower() if self.is_worded else None)

    @cached_property
    def meaning(self) -> str:
        """Return the slot with its value as one word, such as ``price=low``."""
        return feature(self.key, self.closed or str(self.value).lower())


@dataclass(frozen=True)
class Act:
    """One dialogue act, or several in a row. Their names are then joined by ``@``."""

    name: str
    slots: tuple[Slot, ...]
    hints: tuple[str, ...] = field(default=(), repr=False)  # a lexicon's, such as price~low

    @cached_property
    def names(self) -> list[str]:
        """Return the names of the acts in the row, sorted."""
        return sorted(self.name.split("@"))

    @cached_property
    def meanings(self) -> frozenset[str]:
        """Return each slot with its value."""
        return frozenset(slot.meaning for slot in self.slots)

    @cached_property
    def topics(self) -> frozenset[str]:
        """Return what a sentence may speak of: the act's names, slots and slots with values."""
        keys = (key for x in self.slots if x.closed != "none" for key in (x.key, x.own_key))
        return self.meanings.union(keys, (f"{name}()" for name in self.names))

    @cached_property
    def valued(self) -> list[Slot]:
        """Return the slots whose value is copied or worded, unlike yes, no or a request."""
        return [slot for slot in self.slots if slot.is_worded or not slot.closed]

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
        """Return the features that are 1 in the act's vector.

        They are its ``group`` and its hints; where it compares several things, which of them has
        which answer; and in a row of acts, which of them has which slot.
        """
        answers: dict[str, list[str | None]] = {}
        for slot in self.slots:
            if not slot.is_item:
                answers.setdefault(slot.key, []).append(slot.closed)
        repeated = {key: each for key, each in sorted(answers.items()) if len(each) > 1}
        places = (
            f"{feature(key, closed)}#at{place}"
            for key, each in repeated.items()
            for place, closed in enumerate(each, 1)
            if closed and len(repeated) > 1 and len({*each}) > 1
        )
        owners = {f"{s.act}({s.key})" for s in self.slots if s.act and s.closed != "none"}
        return (*self.group, *places, *sorted(owners), *self.hints)

    @cached_property
    def group(self) -> tuple[str, ...]:
        """Return the abstracted act: its name and slots, without their order or quoted values."""
        repeats = Counter((slot.key, slot.closed) for slot in self.slots)
        named = (
            feature(key, closed, number)
            for (key, closed), count in repeats.items()
            for number in range(1, count + 1)
        )
        return (*(f"{name}()" for name in self.names), *sorted(named))


def feature(key: str, closed: str | None = None, number: int = 1) -> str:
    """Name a feature: ``area`` has a value, ``area#2`` has a second, and ``area=?`` asks."""
    return key + (f"={closed}" if closed else "") + (f"#{number}" if number > 1 else "")


class _MalformedError(Exception):
    """Carries the cause to ``parse_act``, which names the act."""


def parse_act(text: str) -> Act:
    """Parse an act, or a row of acts.

    Args:
        text: The act. Semicolons or commas separate slots, and a quoted value may hold anything.
            Slots without an act's name belong to ``inform``.

    Returns:
        The act, with its name in lower case.
    """
    try:
        if len(text) > limits.LINE_CHARACTERS:
            raise _MalformedError(f"it has more than {limits.LINE_CHARACTERS} characters")
        whole = text.strip()
        return _joined(_acts(f"inform({whole})" if _NAMELESS.match(whole) else whole))
    except _MalformedError as problem:
        shown = text if len(text) <= 200 else f"{text[:200]}..."
        form = "act(slot[value], slot[value])" if "[" in text else "act(slot=value;slot='value')"
        raise ActError(f"the act {shown!r} is malformed: {problem}. Write it as {form}.") from None


def _acts(text: str) -> list[Act]:
    if "(" not in text:
        raise _MalformedError("it has no opening bracket")
    if not text.rstrip(",; ").endswith(")"):
        raise _MalformedError("it does not end with a closing bracket")
    acts, at, count = [], 0, 0
    while at < len(text):
        name, slots = text[at : (at := text.index("(", at) + 1) - 1].strip(), []
        if not _ACT_NAME.fullmatch(name):
            raise _MalformedError(f"{name!r} is no name for an act" if name else "it has no name")
        while not (end := _ACT_END.match(text, at)):
            slot, at = _slot(text, at)
            slots += [slot] if slot else []
            if (count := count + 1) > limits.SLOTS:
                raise _MalformedError(f"it has more than {limits.SLOTS} slots")
        acts.append(Act(name.lower(), tuple(slots)))
        at = end.end()
    return acts


def _slot(text: str, start: int) -> tuple[Slot | None, int]:
    """Return the slot that begins here, and the position after it and its separator."""
    found = _UP_TO_VALUE.match(text, start)
    assert found  # the pattern matches the empty string too
    name, at = found[0].strip().strip("'\""), found.end()
    value, sign = None, text[at : at + 1]
    if not sign:
        raise _MalformedError("it does not end with a closing bracket")
    if name and not (_SLOT_NAME.fullmatch(name) and name.strip("_ ")):
        raise _MalformedError(f"{found[0]!r} is no name for a slot")
    if sign in "=[":
        value, at = _value(text, at + 1) if sign == "=" else _bracketed(text, at + 1)
        if value is None:
            raise _MalformedError(f"the value of {name!r} is not closed where it should end")
        if not value.strip() and sign == "=":
            raise _MalformedError(f"the value of {name!r} is empty")
    if not name and sign != ")" and value != REQUESTED:  # FewShotWOZ has "goodbye ( = ? )"
        raise _MalformedError("a slot has no name")
    return Slot(name, value or None) if name else None, at + (text[at] in ";,")


def _bracketed(text: str, start: int) -> tuple[str | None, int]:
    end = _CLOSING_BRACKET.search(text, start)
    if not end or (inner := text[start : end.start()]).count("[") != inner.count("]"):
        return None, start
    return inner.strip(), end.end()


def _value(text: str, start: int) -> tuple[str | None, int]:
    """Return the value that begins here, and the position of the separator or bracket after it."""
    while text[start].isspace():
        start += 1
    closing = _QUOTES.get(text[start])
    if closing is None:
        return _bare(text, start)
    # A quote closes the value only before a separator, so that an apostrophe needs no escape.
    escape = rf"\\([\\{closing}])"
    for mark in re.compile(rf"{escape}|{closing}\s*(?=[;,]|{_END})").finditer(text, start + 1):
        if not mark[1]:
            inner = text[start + 1 : mark.start()]
            if re.search(rf"\w\s*=\s*{text[start]}", inner):  # it has run on into the next slot
                break
            return re.sub(escape, r"\1", inner), mark.end()
    return None, start


def _bare(text: str, start: int) -> tuple[str | None, int]:
    """Read a value without quotes. Brackets that pair up inside it do not end the act."""
    depth = 0
    for mark in _IN_BARE.finditer(text, start):
        end = _ACT_END.match(text, mark.start())
        if mark[0] in ";," or (end and (depth <= 0 or end.end() == len(text))):
            return text[start : mark.start()].strip(), mark.start()
        depth += 1 if mark[0] == "(" else -1
    return None, start


def _joined(acts: list[Act]) -> Act:
    """Join a row of acts into one. Where two quote values of one slot, each gets its own slot."""
    names = list(dict.fromkeys(act.name for act in acts))
    if len(names) == 1:
        return Act(names[0], tuple(slot for act in acts for slot in act.slots))
    first = {
        key: act.name for act in sorted(acts, key=lambda a: a.name)[::-1] for key in act.values
    }
    slots = (
        replace(slot, act=act.name, name=f"{act.name}.{slot.name}" if clashes else slot.name)
        for act in acts
        for slot in act.slots
        for clashes in [slot.closed is None and first[slot.key] != act.name]
    )
    return Act("@".join(names), tuple(slots))
