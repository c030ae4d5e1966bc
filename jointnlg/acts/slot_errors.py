"""Slot errors: equation 15 of the 2015 paper, with keywords for the yes/no slots."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from jointnlg.acts.syntax import NO, REQUESTED, YES, Act
from jointnlg.acts.templates import SLOT, Pairs, Tokens, slot_token

_PRECISION = 0.9  # of the sentences with a keyword, the share whose act has the slot
_CHANCE = 0.3  # at most, that a word's sentences all have the slot by accident
_OVERLAP = 0.2  # of those, the share that may hold another keyword of the slot
_COVERAGE = 0.8  # of the slot's sentences, the share that its keywords must find


@dataclass(frozen=True)
class SlotCheck:
    quoted: Sequence[str]  # the slots whose tokens are counted
    keywords: Mapping[str, Sequence[str]]  # by yes/no slot, the words that mention it
    skipped: Sequence[str] = ()  # acts that are left out
    # The benchmark wants a keyword for every value of a slot, and none for a requested slot.
    strict: bool = False

    def count(self, template: Tokens, act: Act) -> tuple[int, int]:
        """Return the number of missing and redundant slots (p + q), and of slots that count (N)."""
        if act.name in self.skipped:
            return 0, 0
        errors = slots = 0
        for key in self.quoted:
            wanted = len(act.values.get(key, ()))
            errors += abs(template.count(slot_token(key)) - wanted)
            slots += wanted
        for key, words in self.keywords.items():
            closed = [slot.closed for slot in act.slots if slot.key == key and slot.closed]
            wanted = len(closed) - closed.count(REQUESTED)
            least, most = (wanted, wanted) if self.strict else (min(wanted, 1), len(closed))
            mentions = sum(map(template.count, words))
            errors += max(least - mentions, mentions - most, 0)
            slots += wanted
        return errors, slots


def usually_quoted(pairs: Pairs, share: float) -> list[str]:
    """Return the slots whose value is quoted in at least this share of their sentences."""
    has = Counter(key for act, _ in pairs for key in act.values)
    says = Counter(key for act, words in pairs for key in act.values if slot_token(key) in words)
    return sorted(key for key in has if says[key] >= share * has[key])


def keywords(pairs: Pairs) -> dict[str, list[str]]:
    rows_with: dict[str, set[int]] = defaultdict(set)
    by_value: dict[str, dict[str | None, set[int]]] = defaultdict(lambda: defaultdict(set))
    for number, (act, template) in enumerate(pairs):
        for word in template:
            rows_with[word].add(number)
        for slot in act.slots:
            by_value[slot.key][slot.closed].add(number)
    found = {}
    for key, rows in sorted(by_value.items()):
        if answers := [rows[value] for value in (YES, NO) if value in rows]:
            words = _cover(rows_with, set().union(*rows.values()), answers, len(pairs))
            if words:
                found[key] = words
    return found


def _cover(
    rows_with: dict[str, set[int]], rows: set[int], answers: list[set[int]], total: int
) -> list[str]:
    """Greedily choose words that mark the slot for both yes and no, and seldom occur together."""

    def merit(word: str) -> tuple[float, int]:
        shares = (len(rows_with[word] & answer) / len(answer) for answer in answers)
        return min(shares), len(rows_with[word])

    def marks_the_slot(word: str) -> bool:
        """Where most acts have the slot, any word is precise, so it must be rarer without it."""
        within, others = len(rows_with[word] & rows), total - len(rows)
        strays = len(rows_with[word]) - within
        return (
            within >= max(_PRECISION * len(rows_with[word]), 2)
            and 2 * strays * len(rows) <= within * others
            and (not others or (len(rows) / total) ** within <= _CHANCE)
        )

    words_only = (
        x for x in sorted(rows_with) if any(map(str.isalpha, x)) and not x.startswith(SLOT)
    )
    precise = filter(marks_the_slot, words_only)
    words: list[str] = []
    covered: set[int] = set()
    for word in sorted(precise, key=merit, reverse=True):
        if len(rows_with[word] & covered) <= _OVERLAP * len(rows_with[word]):
            words.append(word)
            covered |= rows_with[word]
    answered = set().union(*answers)
    return words if len(covered & answered) >= _COVERAGE * len(answered) else []
