"""Values that are lists, such as "jazz, folk". Sentences say them item by item."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from jointnlg.acts.syntax import Act, Slot
from jointnlg.acts.templates import GLUE, SLOT, Pairs, Tokens, slot_token
from jointnlg.core import limits

_SEPARATOR = re.compile(r",(?!\d)|(?<!\d),|[;|\u3001\uff0c]")  # a comma in a number is none
_TAKEN_APART = 0.2  # of a slot's sentences with several items, the least share that makes a list
_LONGEST_LINK = 2  # words between two items


def _items(value: str) -> list[str]:
    items = [item.strip() for item in _SEPARATOR.split(value) if item.strip()]
    return items if 1 < len(items) <= limits.SLOTS else [value]


def list_slots(rows: Iterable[tuple[Act, str]]) -> list[str]:
    """Find the slots whose values are lists.

    A date or an address has commas too, but sentences quote it whole. A list is taken apart: its
    items are in the sentence without it, or they recur in other values.

    Args:
        rows: Acts with their sentences.

    Returns:
        The keys of those slots.
    """
    cases: dict[str, list[tuple[str, list[str], str]]] = defaultdict(list)
    values_with: dict[tuple[str, str], set[str]] = defaultdict(set)
    for act, text in rows:
        for key, values in act.values.items():
            for value in map(str.lower, values):
                if len(items := _items(value)) > 1:
                    cases[key].append((value, items, text.lower()))
                for item in items:
                    values_with[key, item].add(value)

    def is_taken_apart(key: str, value: str, items: list[str], text: str) -> bool:
        known = sum(item in text or len(values_with[key, item]) > 1 for item in items)
        return value not in text and 2 * known > len(items)

    return sorted(
        key
        for key, some in cases.items()
        if sum(is_taken_apart(key, *case) for case in some) >= _TAKEN_APART * len(some)
    )


def itemised(act: Act, lists: Collection[str]) -> Act:
    """Return the act with a slot of its own for each item of a list."""
    if not any(key in lists for key in act.values):
        return act
    slots: list[Slot] = []
    for slot in act.slots:
        if slot.key in lists and slot.value and slot.closed is None:
            slots += [replace(slot, value=item, is_item=True) for item in _items(slot.value)]
        else:
            slots.append(slot)
    return replace(act, slots=tuple(slots))


@dataclass(frozen=True)
class ListStyle:
    """How the training sentences say one slot's lists.

    Args:
        links: The words that stand between two items, the commonest first.
    """

    links: Sequence[Sequence[str]]

    @classmethod
    def of(cls, key: str, pairs: Pairs) -> "ListStyle":
        """Learn the style of the slot with this key from acts and their templates."""
        token = slot_token(key)
        links = Counter(link for _, template in pairs for _, link in _links(template, token))
        return cls([link for link, _ in links.most_common(5)])

    def resized(self, template: Tokens, token: str, items: int) -> Tokens:
        """Give a template this many places for items, if it has a list that can grow or shrink."""
        known = {*map(tuple, self.links)}
        while 0 < (places := template.count(token)) != items:
            at, link = next(((n, x) for n, x in _links(template, token) if x in known), (-1, ()))
            if places < items:
                at, link = (at, (",",)) if at >= 0 else (template.index(token), self._last_link())
                template = (*template[:at], token, *link, *template[at:])
            elif at >= 0:
                template = (*template[:at], *template[at + len(link) + 1 :])
            else:
                break
        return template

    def _last_link(self) -> Tokens:
        words = (x for x in self.links if len(x) == 1 and x[0].strip(GLUE).isalpha())
        return tuple(next(words, ","))


def _links(template: Tokens, token: str) -> list[tuple[int, Tokens]]:
    """Return the position of each item that another follows closely, and the words between them."""
    places = [n for n, word in enumerate(template) if word.startswith(SLOT)]
    return [
        (one, template[one + 1 : other])
        for one, other in pairwise(places)
        if template[one] == template[other] == token and other - one <= _LONGEST_LINK + 1
    ]
