"""Makes more training sentences from a few, by joining the start of one to the end of another.

A network that has seen fifty sentences knows each slot in just one or two companies. Splices show
it the same wording in others.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from random import Random
from typing import NamedTuple

from jointnlg.acts.syntax import REQUESTED, Act, Slot
from jointnlg.acts.templates import AGAIN, Pairs, Tokens, slot_token

_FEW = 200  # sentences, at most, of a corpus that is spliced
_SPLICES = 600  # at most
_STOP, _QUESTION = ".", "?"


class _Piece(NamedTuple):
    words: Tokens
    slots: tuple[Slot, ...]  # each names its act


def splices(pairs: Pairs, is_about_value: Callable[[str], bool], seed: int) -> Pairs:
    """Splice templates at a slot that they share, or at a full stop.

    Two kinds of act are joined only if some training act has both.

    Args:
        pairs: The training acts with their templates.
        is_about_value: Says whether a word belongs to a value. Such a sentence stays whole.
        seed: The seed by which splices are chosen.

    Returns:
        Acts that training lacks, each with a template. There are none for a large corpus.
    """
    if len(pairs) > _FEW:
        return []
    starts, ends = defaultdict(list), defaultdict(list)
    for act, template in pairs:
        if _can_be_cut(act, template) and not any(map(is_about_value, template)):
            for joint, start, end in _cuts(act, template):
                starts[joint].append(start)
                ends[joint].append(end)
    every = [pair for joint in starts for pair in product(starts[joint], ends[joint])]
    Random(seed).shuffle(every)
    known, found = {act.group for act, _ in pairs}, dict[Tokens, Act]()
    together = {names for act, _ in pairs for names in product(act.names, act.names)}
    for start, end in every:
        said = {slot.key for slot in start.slots}
        if said and len(found) < _SPLICES and said.isdisjoint(slot.key for slot in end.slots):
            act = _act_of(start.slots + end.slots)
            if act.group not in known and {*product(act.names, act.names)} <= together:
                found[start.words + end.words] = act
    return [(act, template) for template, act in found.items()]


def _can_be_cut(act: Act, template: Tokens) -> bool:
    """Say whether each slot has a known place: its token, or for a request the closing question."""
    asks = _QUESTION in template
    return (
        {slot.act or act.name for slot in act.slots} == {*act.names}
        and all(not x.closed or (asks and x.closed in (REQUESTED, "none")) for x in act.slots)
        and all(len(x) == template.count(slot_token(key)) == 1 for key, x in act.values.items())
        and not any(slot_token(key) + AGAIN in template for key in act.values)
    )


def _cuts(act: Act, template: Tokens) -> Iterator[tuple[str, _Piece, _Piece]]:
    """Yield each joint before the first question, with the pieces up to it and after it."""
    slots = [replace(slot, act=slot.act or act.name) for slot in act.slots]
    owners = {slot_token(slot.key): slot.act for slot in slots if not slot.closed}
    last = len(template)
    if _QUESTION in template:
        asked = template[: template.index(_QUESTION)]
        last = max((at for at, word in enumerate(asked, 1) if word == _STOP), default=0)
    for at in range(last + 1):
        word, start = template[at - 1] if at else _STOP, template[:at]
        if word == _STOP or word in owners:
            before = tuple(x for x in slots if not x.closed and slot_token(x.key) in start)
            after = tuple(x for x in slots if x not in before)
            joint = f"{owners.get(word, '')} {word}"
            yield joint, _Piece(start, before), _Piece(template[at:], after)


def _act_of(slots: tuple[Slot, ...]) -> Act:
    names = list(dict.fromkeys(slot.act for slot in slots))
    if len(names) == 1:
        slots = tuple(replace(slot, act="") for slot in slots)
    return Act("@".join(names), slots)
