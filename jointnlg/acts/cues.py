"""Learns cues: words that belong to one topic, as "bargain" does to ``price=low``.

A topic is a value, a slot or an act's name. A cue is said only for an act that has its topic.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import pairwise

from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import SLOT, Pairs, Tokeniser, slot_token

_PRECISION = 0.95  # of the sentences with a cue, the least share whose act has its topic
_CHANCE = 0.02  # at most, that so many of them have the topic by accident
_HOLDERS = 5  # the most values that a word may be part of, and still be their cue
_DIGIT = re.compile(r"\d")


def learn_cues(tokeniser: Tokeniser, pairs: Pairs) -> dict[str, list[str]]:
    """Find the words of the templates that belong to certain topics.

    Args:
        tokeniser: The corpus's tokeniser.
        pairs: Aligned acts with their templates.

    Returns:
        For each cue, the members of ``Act.topics`` that allow it.
    """
    acts_with: dict[str, list[Act]] = defaultdict(list)
    holders: dict[str, set[str]] = defaultdict(set)  # by word, the values that it is part of
    for act, template in pairs:
        for word in {*template}:
            if not word.startswith(SLOT) and any(map(str.isalnum, word)):
                acts_with[word].append(act)
    for meaning, value in {x.meaning: x.value for a, _ in pairs for x in a.valued}.items():
        for word in tokeniser.phrase(str(value)):
            holders[word].add(meaning)
    sizes = Counter(topic for act, _ in pairs for topic in act.topics)
    shapes = {_DIGIT.sub("0", word) for word in holders if _DIGIT.search(word)}
    neighbours, cues = {pair for _, template in pairs for pair in pairwise(template)}, {}
    for word, acts in sorted(acts_with.items()):
        own = [slot.meaning for slot in acts[0].valued]
        if _is_part(holders[word], acts, sizes, len(pairs)):
            cues[word] = sorted(holders[word])
        elif own and _DIGIT.sub("0", word) in shapes and len({*acts}) == 1:
            cues[word] = [min(own, key=sizes.__getitem__)]  # a fact that its writer added
        elif topic := _topic(acts, sizes, len(pairs)):
            key, _, value = topic.partition("=")
            if not (value and (word, slot_token(key)) in neighbours):  # else it leads up to any
                cues[word] = [topic]
    return cues


def _is_part(values: Collection[str], acts: list[Act], sizes: Counter[str], rows: int) -> bool:
    """Say whether a word of these values is seldom used for anything else."""
    if not 0 < len(values) <= _HOLDERS:
        return False
    strays = sum(act.meanings.isdisjoint(values) for act in acts)
    own = sum(sizes[value] for value in values)
    return 2 * strays <= own and 10 * strays <= max(rows - own, 0)


def _topic(acts: list[Act], sizes: Counter[str], rows: int) -> str:
    """Return the rarest topic that these acts share by more than chance, or else "" for none.

    A value must stand out among its slot's values, and any other topic among all rows.
    """
    counts = Counter(topic for act in acts for topic in act.topics)
    for topic in sorted(
        (each for each, count in counts.items() if count >= _PRECISION * len(acts)),
        key=lambda each: (sizes[each], each),
    ):
        key, _, value = topic.partition("=")
        rivals = sizes[key] if value and sizes[key] else rows
        chance = (sizes[topic] / rivals) ** counts[topic]
        if value:  # One of many values is more likely to stand out by accident.
            chance *= rivals / sizes[topic]
        is_general = sizes[topic] >= _PRECISION**2 * rivals
        if chance <= _CHANCE and not is_general:
            return topic
    return ""
