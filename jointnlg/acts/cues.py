"""Learns cues: words that belong to one value, as "bargain" does to ``price=low``.

A cue is said only for an act that has its value.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import pairwise

from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import SLOT, Pairs, Tokeniser, slot_token

_PRECISION = 0.95  # of the sentences with a cue, the least share whose act has its value
_CHANCE = 0.02  # at most, that so many of them have the value by accident
_HOLDERS = 5  # the most values that a word may be part of, and still be their cue
_DIGIT = re.compile(r"\d")


def learn_cues(tokeniser: Tokeniser, pairs: Pairs) -> dict[str, list[str]]:
    """Find the words of the templates that belong to certain values.

    Args:
        tokeniser: The corpus's tokeniser.
        pairs: Aligned acts with their templates.

    Returns:
        For each cue, the values that allow it, written as ``price=low``.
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
            values = sorted(holders[word])
        elif own and _DIGIT.sub("0", word) in shapes and len({*acts}) == 1:
            values = [min(own, key=sizes.__getitem__)]  # a fact that its writer added
        else:
            values = _shared(acts, sizes)
        # A word that leads up to a copy, as in "a rating of", may lead up to any other.
        if values and (word, slot_token(values[0].partition("=")[0])) not in neighbours:
            cues[word] = values
    return cues


def _is_part(values: Collection[str], acts: list[Act], sizes: Counter[str], rows: int) -> bool:
    """Say whether a word of these values is seldom used for anything else."""
    if not 0 < len(values) <= _HOLDERS:
        return False
    strays = sum(act.meanings.isdisjoint(values) for act in acts)
    own = sum(sizes[value] for value in values)
    return 2 * strays <= own and 10 * strays <= max(rows - own, 0)


def _shared(acts: list[Act], sizes: Counter[str]) -> list[str]:
    """Return the rarest value that these acts share by more than chance, if there is one."""
    counts = Counter(meaning for act in acts for meaning in act.meanings)
    shared = (each for each, count in counts.items() if count >= _PRECISION * len(acts))
    for value in sorted(shared, key=lambda each: (sizes[each], each)):
        share = sizes[value] / max(sizes[value.partition("=")[0]], sizes[value])  # of its slot's
        if share < _PRECISION**2 and share ** (counts[value] - 1) <= _CHANCE:
            return [value]
    return []
