"""Fits the words beside a value to it: "an Italian", "1 room", "l'étang", never "food food".

English articles and plurals come from inflect. Other languages' articles are learnt.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import GLUE, SLOT, Pairs, Tokens, slot_token, split_marks, with_values

if TYPE_CHECKING:
    import inflect

_SHORT = 4  # letters, at most, of a word that may take another form
_ARTICLES = {"a", "an"}
_ENGLISH = {"the", "is", "are", "has", "have", "and", "with", "you", "it", "of", "for"}
# After these words a number counts things. After a noun, as in "bus 1 leaves", it names one.
_COUNTING = _ENGLISH - {"the", "it"} | {"takes", "costs", "offers", "found", "only", "just", "in"}
_ONE = ("1", "one")


@dataclass(frozen=True)
class Alternation:
    """Forms of one word, between which the value that follows chooses.

    Args:
        forms: The forms, such as "le" and "l'".
        place: Where it holds, as the word before the form and the slot's token. None is anywhere.
        rules: The form by the value's first word, else by its first letter, else by its sound.
    """

    forms: Sequence[str]
    place: str | None
    rules: Mapping[str, str]


def _clues(value: str) -> tuple[str, str, str]:
    """Return what a rule may know of a value, from its first word down to its kind of sound."""
    word = split_marks(value.lower())[0]
    letter = unicodedata.normalize("NFD", word)[0]
    return f"={word}", letter, "vowel" if letter in "aeiou" else "other"


def _sites(template: Tokens, act: Act) -> Iterator[tuple[int, str, str]]:
    """Yield the position of each word before a value, its place, and the value."""
    for at, (value, is_value) in enumerate(with_values(template, act)):
        if is_value and at and not template[at - 1].startswith(SLOT):
            yield at - 1, f"{template[at - 2] if at > 1 else ''} {template[at]}", value


def learn_alternations(pairs: Pairs) -> list[Alternation]:
    """Find the short words that replace each other in one place, according to the value after."""
    cases: dict[str, list[tuple[str, str]]] = defaultdict(list)
    groups: dict[str, dict[str, set[object]]] = defaultdict(lambda: defaultdict(set))
    for act, template in pairs:
        for at, place, value in _sites(template, act):
            cases[place].append((template[at], value))
            groups[place][template[at]].add(act.group)
    found = []
    for place, some in sorted(cases.items()):
        forms = sorted(groups[place])
        mean_the_same = bool(set.intersection(*groups[place].values()))
        are_short = all(len(form.rstrip(GLUE)) <= _SHORT for form in forms)
        if len(forms) < 2 or {*forms} == _ARTICLES or not (mean_the_same and are_short):
            continue
        by_word, by_sound = _tally(some, 0), _tally(some, 2)
        if all(len(each) == 1 for each in by_word.values()):
            rules = {clue: x.most_common(1)[0][0] for clue, x in (by_word | by_sound).items()}
            are_alike = len({form[0] for form in forms}) == 1
            if are_alike and len({rules[clue] for clue in by_sound}) == 2 < len(by_word):
                found.append(Alternation(forms, place, rules))
            elif 2 * len(by_word) <= len(some):  # by gender, which no sound foretells
                found.append(Alternation(forms, place, {clue: rules[clue] for clue in by_word}))
    return found


def _tally(cases: Sequence[tuple[str, str]], clue: int) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for form, value in cases:
        counts[_clues(value)[clue]][form] += 1
    return counts


def agreed(
    template: Tokens, act: Act, alternations: Sequence[Alternation], known: Mapping[str, int]
) -> Tokens:
    """Give the words beside each value their right forms, and drop those that the value repeats.

    Args:
        template: The sentence.
        act: Its act.
        alternations: What training showed of other languages.
        known: The words of the training sentences.
    """
    words = list(template := _without_repeats(template, act))
    is_english = any(word in known for word in _ENGLISH)
    for at, place, value in _sites(template, act):
        learnt = [x for x in alternations if words[at] in x.forms and x.place in (None, place)]
        if learnt and {*learnt[0].forms} != _ARTICLES:
            rules = learnt[0].rules
            words[at] = next((rules[x] for x in _clues(value) if x in rules), words[at])
        elif words[at] in _ARTICLES and (is_english or learnt):
            words[at] = _article(value)
    for at, (value, is_value) in enumerate(with_values(template, act)):
        if is_english and is_value and (value.lower() in _ONE or value.isdigit()):
            _count(words, at, value.lower() in _ONE, known)
    return tuple(filter(None, words))


@cache
def _english() -> "inflect.engine":
    import inflect  # which takes a second, and so waits until it is needed

    return inflect.engine()


def _article(value: str) -> str:
    """Return "a" or "an". Inflect needs numbers in words, and letters without their accents."""
    word = unicodedata.normalize("NFD", value).encode("ascii", "ignore").decode()
    word = re.sub(r"^\W+", "", word).replace(",", "")
    if digits := re.match(r"\d{1,30}", word):
        is_year = re.fullmatch(r"1[1-9]\d\d", digits[0])
        word = str(_english().number_to_words(digits[0][:2] if is_year else digits[0]))
    elif re.match("[xX][bcdfgjkmnpqrstvwz]|[FHLMNRSX][0-9]", word):  # as in Xbox and F1
        word = word[0]
    return _english().a(word).split()[0] if word.strip() else "a"


def _count(words: list[str], at: int, is_one: bool, known: Mapping[str, int]) -> None:
    """Make the noun after the number at this position singular or plural, and "is" beside them."""
    before, (noun, after, *_) = words[at - 1] if at else "", [*words[at + 1 :], "", ""]
    if not noun.isalpha() or len(noun) < 3 or noun in _ENGLISH:
        return
    if after == "-s":  # which is how RNNLG's data writes a plural
        words[at + 2] = "" if is_one else after
    elif is_one:
        singular = _english().singular_noun(noun)
        is_counted = before in _COUNTING or words[at] == slot_token(noun)
        if not (singular and is_counted) or noun.endswith(("ss", "us", "is")):
            return
        words[at + 1] = singular
    else:
        # Before another noun it stays singular, as in "a 5 star hotel".
        ends_phrase = before not in _ARTICLES and (not after.isalpha() or after in _ENGLISH)
        if noun.endswith("s") or not ends_phrase:
            return
        plural = _english().plural_noun(noun)
        if not (words[at] == slot_token(plural) or (before in _COUNTING and plural in known)):
            return
        words[at + 1] = plural
    if before in ("is", "are") and words[at - 2] == "there":
        words[at - 1] = "is" if is_one else "are"
    elif after in ("is", "are"):
        words[at + 2] = "is" if is_one else "are"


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
