"""Look-up and kNN for a model with a lexicon, which reuse a sentence only where it is true."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from jointnlg.acts.alignment import unworded, worded
from jointnlg.acts.lexicon import Lexicon
from jointnlg.acts.models.baselines import Features, Memory, in_order
from jointnlg.acts.models.decoding import Candidate
from jointnlg.acts.settings import Decoding
from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import slot_token

_NUMBER = re.compile(r"#(at)?\d+\Z")  # after a feature that is repeated
_Match = tuple[tuple[int, ...], Features]  # how badly a stored act fits, and that act


def _is_hint(feature: str) -> bool:
    return "~" in feature.partition("=")[0]


class MatchingRetriever:
    """Repeats the sentences of the stored acts that say most of an act, and nothing else.

    The values that a stored sentence does not quote are among its features, so the act must have
    them. The sentences come by frequency, or at random.
    """

    def __init__(self, memory: Memory, lexicon: Lexicon, at_random: bool) -> None:
        self._memory, self._lexicon, self._at_random = memory, lexicon, at_random
        self._said = {features: self._meaning(features) for features in memory}
        self._needs = {
            features: frozenset(_NUMBER.sub("", x) for x in features if not _is_hint(x))
            for features in memory
        }
        counts = self._all_needs = Counter(need for needs in self._needs.values() for need in needs)
        self._by_rarest: dict[str, list[Features]] = defaultdict(list)
        for features, needs in self._needs.items():
            self._by_rarest[min(needs, key=lambda need: (counts[need], need))].append(features)

    def _meaning(self, features: Features) -> frozenset[str]:
        """Leave out hints and the lengths of lists, and say which act each slot belongs to."""
        names = [each.removesuffix("()") for each in features if each.endswith("()")]
        kept = {
            each
            for each in features
            if not _is_hint(each)
            and not ("#" in each and each.split("#")[0] in self._lexicon.lists)
        }
        slots = (x for x in kept if len(names) == 1 and "()" not in x and "=none" not in x)
        return frozenset(kept | {f"{names[0]}({re.split('[=#]', each)[0]})" for each in slots})

    def _matches(self, planned: Act, offered: frozenset[str]) -> Iterator[_Match]:
        plain, filled = unworded(planned), dict[frozenset[str], tuple[Act, frozenset[str]]]()
        usual = {slot.meaning for slot in planned.slots if slot.is_worded}
        for stored in (each for need in sorted(offered) for each in self._by_rarest.get(need, ())):
            if not self._needs[stored] <= offered:
                continue
            if (own := self._needs[stored] & plain.meanings) not in filled:
                filled[own] = (act := worded(plain, own)), self._meaning(act.features)
            act, wanted = filled[own]
            if self._said[stored] <= wanted:
                unusual = usual ^ {slot.meaning for slot in act.slots if slot.is_worded}
                misfit = len({*stored} ^ {*act.features})
                yield (len(wanted - self._said[stored]), len(unusual), misfit), stored

    def propose(
        self, acts: Sequence[Act], decoding: Decoding, rng: np.random.Generator
    ) -> list[list[Candidate]]:
        """Return up to ``decoding.candidates`` templates for each act. There may be none."""
        found: list[list[Candidate]] = []
        searched: dict[object, list[_Match]] = {}
        for planned in acts:
            offered = frozenset(
                [*(_NUMBER.sub("", x) for x in unworded(planned).features), *planned.meanings]
            )
            kind = planned.features, frozenset(filter(self._all_needs.__contains__, offered))
            if kind not in searched:
                matches = sorted(self._matches(planned, offered))
                searched[kind] = [each for each in matches if each[0][0] == matches[0][0][0]]
            best = self._candidates(planned, searched[kind], rng if self._at_random else None)
            ranked = enumerate(islice(best, decoding.candidates))
            found.append([each._replace(cost=n / decoding.candidates) for n, each in ranked])
        return found

    def _candidates(
        self,
        planned: Act,
        matches: Sequence[_Match],
        rng: np.random.Generator | None,
    ) -> Iterator[Candidate]:
        plain = unworded(planned)
        for (omits, *_), stored in matches:
            act = worded(plain, self._needs[stored])
            lists = [(slot_token(key), len(act.values.get(key, ()))) for key in self._lexicon.lists]
            for template in in_order(self._memory[stored], rng):
                template = self._lexicon.resized(template, act)
                if all(template.count(token) <= items for token, items in lists) and not any(
                    self._lexicon.is_foreign(word, act) for word in template
                ):
                    yield Candidate(template, 0, act, omits)
