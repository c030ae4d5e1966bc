"""How people choose content and plan: the priors of the decisions that come before the words."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from jointnlg.corpora.tables import START, Tables
from jointnlg.language.grammar import Grammar, contents_of
from jointnlg.speaker.decisions import DECISIONS
from jointnlg.speaker.draft import Draft

_UNSEEN = 0.01  # of a choice that the corpus lacks, as a share of its decision
_BREAKS = ("sentence", "sentence then")


class Habits:
    """Counts of a corpus, which anchor content and plan as a realiser anchors the words.

    A corpus without whole directions has no sequences. Its types then count by their shares
    alone, and its joins as equally likely.
    """

    def __init__(self, tables: Tables, grammar: Grammar) -> None:
        self._types: dict[str, Counter[str]] = {"": Counter()}  # by the type before
        self._details: dict[str, Counter[str]] = {name: Counter() for name in grammar.types}
        for (kind, *wording), count in tables.fitting_counts().wordings.items():
            self._types[""][kind] += count
            if kind in grammar.types:
                for detail in contents_of(grammar.types[kind].tags(tuple(wording))):
                    self._details[kind][detail] += count
        for (before, after), count in tables.plans.follows.items():
            self._types.setdefault(before, Counter())[after] += count
        self._joins = Counter[str]()
        for (_, _, join), count in tables.plans.joins.items():
            self._joins[join] += count
        self._lengths = {int(length): n for (length,), n in tables.plans.sentences.items()}
        self._priors: dict[object, tuple[float, ...]] = {}

    def prior(
        self, draft: Draft, choices: tuple[str, ...], levels: Mapping[str, str]
    ) -> tuple[float, ...] | None:
        """Return how likely people are to take each choice, or None if the corpus cannot tell."""
        weigh: Callable[..., list[float]]
        given: tuple[object, ...]
        if draft.decision in ("level", "type"):
            weigh, given = self._type_weights, (draft.last_type or START, *levels.items())
        elif draft.decision == "detail":
            weigh, given = self._detail_weights, (draft.type,)
        elif draft.decision == "join" and self._lengths:
            weigh, given = self._join_weights, (draft.clauses,)
        else:
            return None
        if (key := (choices, given)) not in self._priors:
            weights = weigh(choices, *given)
            self._priors[key] = tuple([weight / sum(weights) for weight in weights])
        return self._priors[key]

    def _type_weights(
        self, choices: Sequence[str], before: str, *levels: tuple[str, str]
    ) -> list[float]:
        """Weigh types by how often they follow the last, and a level by its types."""
        shares = _shares(self._types.get(before, self._types[""]), [kind for kind, _ in levels])
        return [
            sum([share for pair, share in zip(levels, shares, strict=True) if choice in pair])
            for choice in choices
        ]

    def _detail_weights(self, choices: Sequence[str], kind: str) -> list[float]:
        return _shares(self._details.get(kind, Counter()), choices)

    def _join_weights(self, choices: Sequence[str], clauses: int) -> list[float]:
        """Go on with the sentence about as often as people go on with one of so many clauses.

        A turn's end closes a sentence too, and then no join is chosen. So people's rate is divided
        by the chance that a turn has another instruction, with all lengths of turn equally likely.
        """
        longer = sum([n for length, n in self._lengths.items() if length > clauses])
        rate = (longer + 1) / (self._lengths.get(clauses, 0) + longer + 2)
        spare = max(len(DECISIONS["count"].choices) - clauses, 1)  # A stop can still follow.
        ends = max(1 - rate * (spare + 1) / spare, _UNSEEN)
        shares = dict(zip(choices, _shares(self._joins, choices), strict=True))
        breaks = sum([shares[join] for join in _BREAKS])
        goes_on = sum(shares.values()) - breaks
        return [
            share * (ends / breaks if join in _BREAKS else (1 - ends) / goes_on)
            for join, share in shares.items()
        ]


def _shares(counts: Counter[str], choices: Sequence[str]) -> list[float]:
    total = counts.total() or 1
    return [max(counts[choice] / total, _UNSEEN) for choice in choices]
