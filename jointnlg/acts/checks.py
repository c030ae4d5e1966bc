"""Which slots count, and by which keywords, as learnt from a training split."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from jointnlg.acts.readers import ActCorpus
from jointnlg.acts.slot_errors import SlotCheck
from jointnlg.acts.syntax import NO, YES, Act
from jointnlg.acts.templates import SLOT, Tokens, slot_token

Pairs = Sequence[tuple[Act, Tokens]]

_PRECISION = 0.9  # of the sentences with a keyword, the share whose act has the slot
_OVERLAP = 0.2  # of those, the share that may hold another keyword of the slot
_COVERAGE = 0.8  # of the slot's sentences, the share that its keywords must find


def slot_check(corpus: ActCorpus) -> SlotCheck:
    """The corpus's own check, or else one learnt from its training split."""
    pairs = corpus.pairs("train")
    return corpus.check or SlotCheck(usually_quoted(pairs, 0.5), keywords(pairs), corpus.skipped)


def usually_quoted(pairs: Pairs, share: float) -> list[str]:
    """Slots whose value is in at least this share of their sentences."""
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
            words = _cover(rows_with, set().union(*rows.values()), answers)
            if words:
                found[key] = words
    return found


def _cover(rows_with: dict[str, set[int]], rows: set[int], answers: list[set[int]]) -> list[str]:
    """Greedily, words that go with the slot whether it is yes or no, and not with each other."""

    def merit(word: str) -> tuple[float, int]:
        shares = (len(rows_with[word] & answer) / len(answer) for answer in answers)
        return min(shares), len(rows_with[word])

    precise = (
        word
        for word, found in sorted(rows_with.items())
        if len(found & rows) >= max(_PRECISION * len(found), 2) and not word.startswith(SLOT)
    )
    words: list[str] = []
    covered: set[int] = set()
    for word in sorted(precise, key=merit, reverse=True):
        if len(rows_with[word] & covered) <= _OVERLAP * len(rows_with[word]):
            words.append(word)
            covered |= rows_with[word]
    answered = set().union(*answers)
    return words if len(covered & answered) >= _COVERAGE * len(answered) else []
