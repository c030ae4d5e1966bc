"""Fits the words beside a value to it: "an Italian", "le lac" but "l'étang", never "food food"."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations

from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import GLUE, SLOT, Pairs, Tokens, split_marks, with_values

_SHORT = 4  # letters, at most, of a word that may take another form
_Cases = list[tuple[str, str]]  # a word, and the word after it


@dataclass(frozen=True)
class Alternation:
    """Forms of one word, between which the value that follows chooses.

    Args:
        forms: The forms, such as "a" and "an".
        place: Where it holds, as the word before the form and the slot's token. None is anywhere.
        rules: The form by the value's first word, else by its first letter, else by its sound.
    """

    forms: Sequence[str]
    place: str | None
    rules: Mapping[str, str]


def _clues(word: str) -> tuple[str, str, str]:
    """Return what a rule may know of a word, from the word itself down to its kind of sound."""
    letter = unicodedata.normalize("NFD", word)[0]
    return f"={word}", letter, "vowel" if letter in "aeiou" else "other"


def _first_word(value: str) -> str:
    return split_marks(value.lower())[0]


def _sites(template: Tokens, act: Act) -> Iterator[tuple[int, str, str]]:
    """Yield the position of each word before a value, its place, and the value's first word."""
    for at, (word, is_value) in enumerate(with_values(template, act)):
        if is_value and at and not template[at - 1].startswith(SLOT):
            yield at - 1, f"{template[at - 2] if at > 1 else ''} {template[at]}", _first_word(word)


def learn_alternations(pairs: Pairs) -> list[Alternation]:
    """Find the short words that replace each other before a value, according to that value.

    They must do so in one place of sentences for one act, so that they mean the same. Forms that
    differ by a last letter and follow the sound ("a", "an") then alternate anywhere. Others, such
    as articles that follow gender, do so in that place alone.

    Args:
        pairs: Acts with their templates.

    Returns:
        The alternations.
    """
    cases: dict[str, _Cases] = defaultdict(list)  # by place
    rivals: dict[str, dict[object, set[str]]] = defaultdict(lambda: defaultdict(set))
    for act, template in pairs:
        for at, place, following in _sites(template, act):
            cases[place].append((word := template[at], following))
            if len(_letters(word)) <= _SHORT and _letters(word).isalpha():
                rivals[place][act.group].add(word)
    by_value, alike = [], set[tuple[str, str]]()
    for place, by_act in sorted(rivals.items()):
        sets = [words for words in by_act.values() if len(words) > 1]
        alike |= {(x, y) for words in sets for x, y in permutations(words, 2) if _extends(x, y)}
        forms = set().union(*sets)
        if _follows_values(forms, cases[place]):
            rules = _rules([case for case in cases[place] if case[0] in forms], clues=2)
            by_value.append(Alternation(sorted({*rules.values()}), place, rules))
    by_sound: list[set[str]] = []
    for pair in sorted(alike):
        if _follows_sounds(_uses(pairs, {*pair})):
            known = [forms for forms in by_sound if forms & {*pair}]
            by_sound = [*(x for x in by_sound if x not in known), {*pair}.union(*known)]
    every = [Alternation(sorted(x), None, _rules(_uses(pairs, x), clues=3)) for x in by_sound]
    settled = [*by_sound, *({*each.forms[:1]} for each in by_value)]
    return [x for x in by_value if not any({*x.forms} <= forms for forms in settled)] + every


def _extends(word: str, longer: str) -> bool:
    """Say whether the second word is the first with one more letter."""
    return _letters(longer)[:-1] == _letters(word)


def _letters(word: str) -> str:
    return word.rstrip(f"'{GLUE}")


def _uses(pairs: Pairs, forms: set[str]) -> _Cases:
    return [
        (word, _first_word(following))
        for act, template in pairs
        if not forms.isdisjoint(template)
        for (word, is_value), (following, _) in pairwise(with_values(template, act))
        if word in forms and not is_value
    ]


def _tally(cases: _Cases, clue: int) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for form, following in cases:
        counts[_clues(following)[clue]][form] += 1
    return counts


def _rarer(cases: _Cases) -> int:
    """Count the cases that do not have the commonest form."""
    return len(cases) - max(Counter(form for form, _ in cases).values(), default=0)


def _follows_sounds(cases: _Cases) -> bool:
    """Say whether a vowel after the word foretells its form."""
    misses = sum(forms.total() - max(forms.values()) for forms in _tally(cases, 2).values())
    return max(2 * misses, 1) <= _rarer(cases)


def _follows_values(forms: set[str], cases: _Cases) -> bool:
    """Say whether a value's other cases, or else those of its first letter, foretell the form."""
    by_word, by_letter, misses = _tally(cases, 0), _tally(cases, 1), 0
    for (form, following), count in Counter(cases).items():
        word, letter, _ = _clues(following)
        others = by_word[word] if by_word[word].total() > 1 else by_letter[letter]
        misses += count * (form not in forms or 2 * others[form] - 1 <= others.total())
    return bool(forms) and 5 * misses < _rarer(cases)


def _rules(cases: _Cases, clues: int) -> dict[str, str]:
    """A word gets a rule where writers agree, and a letter where two words do."""
    rules = {
        word: form
        for word, forms in _tally(cases, 0).items()
        for form, count in forms.most_common(1)
        if 4 * count >= 3 * forms.total()
    }
    settled = [(form, word[1:]) for word, form in rules.items()]
    for clue, least in ((1, 2), (2, 1))[: clues - 1]:
        for key, forms in _tally(settled, clue).items():
            if (best := forms.most_common(1)[0])[1] >= least:
                rules[key] = best[0]
    return dict(sorted(rules.items()))


def agreed(template: Tokens, act: Act, alternations: Sequence[Alternation]) -> Tokens:
    """Give each word before a value its right form, and drop the words that a value repeats."""
    words = list(template := _without_repeats(template, act))
    for at, place, following in _sites(template, act):
        for each in alternations:
            if words[at] in each.forms and each.place in (None, place):
                rules = (each.rules[clue] for clue in _clues(following) if clue in each.rules)
                words[at] = next(rules, words[at])
    return tuple(words)


def _without_repeats(template: Tokens, act: Act) -> Tokens:
    """Drop "the" before "The Mill", and "food" after "Fast food"."""
    dropped: set[int] = set()
    for at, (value, is_value) in enumerate(with_values(template, act)):
        words = tuple(split_marks(value.lower())) if is_value else ()
        for size in range(1, len(words)):
            if size <= at and template[at - size : at] == words[:size]:
                dropped.update(range(at - size, at))
            if template[at + 1 : at + 1 + size] == words[-size:]:
                dropped.update(range(at + 1, at + 1 + size))
    kept = tuple(word for at, word in enumerate(template) if at not in dropped)
    return _without_repeats(kept, act) if dropped else kept
