"""Learns cues: words that belong to certain values, as "bargain" does to ``price=low``.

Other cues belong to a slot or to an act's name, as "stars" does to ``rating``. A model uses a cue
only for an act that has something that the cue belongs to.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from jointnlg.acts.syntax import REQUESTED, Act, Slot
from jointnlg.acts.templates import SLOT, Pairs, Tokeniser

_PRECISION = 0.9  # of the sentences with a cue, the share whose act has one of its values
_OWN_PRECISION = 0.5  # the same for a word that is part of the value itself
_ELSEWHERE = 0.15  # a cue's rate with other values, at most, as a share of its rate with its own
_BESIDE_COPY = 0.3  # a word of a value that is this often beside its copy is a common word
_VALUES, _OWN_VALUES = 3, 5  # that one cue may stand for
_STEM = 3  # letters that a value shares with its inflected forms
_RARE = 2  # sentences
_EVIDENCE, _WORDED_EVIDENCE = 2.5, 0.6  # the least surprise, in nats, that a cue's uses must give
_TOPIC_EVIDENCE = 1.5  # the same for a cue of a slot or an act
_SLIPS = 0.02  # of the sentences with such a cue, the share whose act may lack its topic
_DIGIT = re.compile(r"\d")


def learn_cues(tokeniser: Tokeniser, pairs: Pairs) -> dict[str, list[str]]:
    """Find the words of the templates that belong to certain values.

    Args:
        tokeniser: The corpus's tokeniser.
        pairs: Aligned acts with their templates.

    Returns:
        For each cue, the values that allow it, written as ``price=low``.
    """
    uses = _Uses(tokeniser, pairs)
    found = ((word, uses.as_part(word) or uses.as_wording(word)) for word in sorted(uses.rows_with))
    return {word: sorted(meanings) for word, meanings in found if meanings}


def learn_topic_cues(pairs: Pairs) -> dict[str, list[str]]:
    """Find the words of the templates that belong to a slot, a request or an act's name.

    A number that looks like a value, and that the sentences of just one act have, is a fact that
    its writer added. It belongs to one of that act's values.

    Args:
        pairs: Aligned acts with their templates.

    Returns:
        For each cue, the members of ``Act.topics`` that allow it.
    """
    acts_with: dict[str, list[Act]] = defaultdict(list)
    for act, template in pairs:
        for word in {*template}:
            if not word.startswith(SLOT) and any(map(str.isalnum, word)):
                acts_with[word].append(act)
    general = {act: _general_topics(act) for act, _ in pairs}
    sizes = Counter(topic for act, _ in pairs for topic in general[act])
    values = Counter(slot.meaning for act, _ in pairs for slot in _valued(act))
    shapes = {_DIGIT.sub("0", x) for each in values for x in each.partition("=")[2].split()}
    cues = {}
    for word, acts in sorted(acts_with.items()):
        own = [slot.meaning for slot in _valued(acts[0])]
        is_fact = _DIGIT.search(word) and _DIGIT.sub("0", word) in shapes and len({*acts}) == 1
        if is_fact and own:
            cues[word] = [min(own, key=values.__getitem__)]
            continue
        counts = Counter(topic for act in acts for topic in general[act])
        evidence = {
            topic: count * math.log(len(pairs) / sizes[topic])
            for topic, count in sorted(counts.items())
            if len(acts) - count <= _SLIPS * len(acts)
            if (len(acts) - count) * sizes[topic]
            <= _ELSEWHERE * count * (len(pairs) - sizes[topic])
        }
        best = max(evidence, key=evidence.__getitem__, default="")
        if best and evidence[best] >= _TOPIC_EVIDENCE:
            strays = Counter(f"{x}()" for act in acts if best not in act.topics for x in act.names)
            cues[word] = [best, *sorted(x for x in strays if 2 * strays[x] >= sizes[x])]
    return cues


def _general_topics(act: Act) -> frozenset[str]:
    """Return the act's topics without its values."""
    return act.topics - {slot.meaning for slot in act.slots if slot.closed != REQUESTED}


def _valued(act: Act) -> Iterator[Slot]:
    return (slot for slot in act.slots if slot.is_worded or slot.closed is None)


class _Uses:
    """Says which rows use each word and each value."""

    def __init__(self, tokeniser: Tokeniser, pairs: Pairs) -> None:
        self.rows_with: dict[str, set[int]] = defaultdict(set)  # by a template's word
        self._rows_of: dict[str, set[int]] = defaultdict(set)  # by value
        self._worded: dict[str, set[int]] = defaultdict(set)  # by value
        self._slot_rows: dict[str, set[int]] = defaultdict(set)  # by key
        self._inflected = Counter[str]()  # by key, positive if most wordings begin like their value
        self._part_of: dict[str, set[str]] = defaultdict(set)  # by word, the values that hold it
        self._meanings, self._forms = list[set[str]](), list[tuple[str, ...]]()
        self._in_form: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        for row, (act, template) in enumerate(pairs):
            for word in template:
                if not word.startswith(SLOT):
                    self.rows_with[word].add(row)
            for slot in _valued(act):
                if slot.meaning not in self._rows_of:
                    for word in tokeniser.phrase(str(slot.value)):
                        self._part_of[word].add(slot.meaning)
                self._rows_of[slot.meaning].add(row)
                self._slot_rows[slot.key].add(row)
                if slot.is_worded:
                    self._worded[slot.meaning].add(row)
                    stem = str(slot.value).lower()[:_STEM]
                    self._inflected[slot.key] += 2 * any(x.startswith(stem) for x in template) - 1
            keys = {slot.key for slot in _valued(act)}
            closed = {slot.meaning for slot in act.slots if slot.key not in keys}
            self._meanings.append({slot.meaning for slot in _valued(act)})
            self._forms.append((act.name, *sorted(keys | closed)))
            self._in_form[self._forms[-1]].update(["", *self._meanings[-1]])  # "" counts the rows
        self._choices = Counter(meaning.partition("=")[0] for meaning in self._rows_of)

    def as_part(self, word: str) -> Collection[str]:
        """Return the values that hold the word, if sentences hardly use it for anything else."""
        meanings = self._part_of.get(word, ())
        if not 0 < len(meanings) <= _OWN_VALUES:
            return ()
        rows, own = self.rows_with[word], self._rows(meanings)
        copied = own.difference(*(self._worded[meaning] for meaning in meanings))
        said, strays = len(copied | (rows & own)), len(rows - own)
        is_cue = (
            said >= _OWN_PRECISION * (said + strays)
            and len(rows & copied) <= _BESIDE_COPY * len(copied)
            and strays * len(own) <= _ELSEWHERE * said * (len(self._forms) - len(own))
        )
        return meanings if is_cue else ()

    def as_wording(self, word: str) -> Collection[str]:
        """Return the values of one slot that go with the word more than chance allows."""
        rows, by_key = self.rows_with[word], defaultdict(list)
        counts = Counter(meaning for row in rows for meaning in self._meanings[row])
        for meaning in sorted(counts, key=lambda meaning: (-counts[meaning], meaning)):
            by_key[meaning.partition("=")[0]].append(meaning)
        best: tuple[tuple[bool, float], Collection[str]] = ((False, -math.inf), ())
        for key, meanings in sorted(by_key.items()):
            if sum(counts[meaning] for meaning in meanings[:_VALUES]) < _PRECISION * len(rows):
                continue
            chosen, left = self._cover(rows, meanings)
            if len(left) > (1 - _PRECISION) * len(rows) or self._is_shared(key, chosen, rows):
                continue
            evidence = sum(self._surprise(row, chosen) for row in sorted(rows - left))
            copied = rows - left - set().union(*(rows & self._worded[each] for each in chosen))
            is_worded = len(copied | left) <= (1 - _PRECISION) * len(rows)
            if is_worded:
                enough = len(rows) <= _RARE or evidence >= _WORDED_EVIDENCE
            elif self._inflected[key] > 0 and len(copied) >= _PRECISION * len(rows):
                enough = False  # a frame, such as "the town of", that spares a value its ending
            else:
                chance = len(chosen) * math.log(self._choices[key])
                enough = len(rows) > _RARE and evidence >= _EVIDENCE + chance
            if enough and (is_worded, evidence) > best[0]:
                best = (is_worded, evidence), chosen
        return best[1]

    def _rows(self, meanings: Collection[str]) -> set[int]:
        return set().union(*(self._rows_of[meaning] for meaning in meanings))

    def _cover(self, rows: set[int], meanings: list[str]) -> tuple[list[str], set[int]]:
        """Choose greedily a few values that these rows have, and return the rows left over too."""
        chosen, left = list[str](), rows
        while len(chosen) < _VALUES and len(left) > (1 - _PRECISION) * len(rows):
            chosen.append(max(meanings, key=lambda meaning: len(left & self._rows_of[meaning])))
            left = left - self._rows_of[chosen[-1]]
        return chosen, left

    def _is_shared(self, key: str, chosen: Collection[str], rows: set[int]) -> bool:
        """Say whether the slot's other values use the word too, or it has no others."""
        size = sum(len(self._rows_of[meaning]) for meaning in chosen)
        own = sum(any(each in self._meanings[row] for each in chosen) for row in rows)
        strays, others = len(rows & self._slot_rows[key]) - own, len(self._slot_rows[key]) - size
        return others <= 0 or strays * size > _ELSEWHERE * own * others

    def _surprise(self, row: int, chosen: Collection[str]) -> float:
        """Return how unlikely these values are among acts that differ from the row's in values."""
        counts = self._in_form[self._forms[row]]
        return -math.log(min(1, sum(counts[meaning] for meaning in chosen) / counts[""]))
