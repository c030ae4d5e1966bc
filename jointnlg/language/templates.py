"""Sentences as tokens, and as templates, in which slot tokens stand for the act's values."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import permutations

from jointnlg.language.acts import Act

Tokens = tuple[str, ...]

SLOT = "SLOT_"
FINAL_MARKS = (".", "?", "!")
_PERMUTED = 4  # a list of more alternatives than this is matched only in the act's own order
_APOSTROPHES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
# A mark between two digits belongs to the number.
_MARK = re.compile(r"""(?<!\d)[.,:]|[.,:](?!\d)|[?!;"()\[\]\u00bf\u00a1]""")
_POSSESSIVE = re.compile(r"(?<=\w)'s$", re.IGNORECASE)


def slot_token(key: str) -> str:
    return SLOT + key.upper()


def split_marks(text: str) -> list[str]:
    """The words and the punctuation marks, as they were typed."""
    text = unicodedata.normalize("NFC", text).translate(_APOSTROPHES)
    return _MARK.sub(r" \g<0> ", text).split()


class Tokeniser:
    """The benchmark's tokens: lower case, marks split off, and words rewritten by a table."""

    def __init__(self, rewrites: Mapping[str, str]) -> None:
        self.rewrites = dict(rewrites)

    def phrase(self, text: str, keep_slots: bool = False) -> Tokens:
        tokens: list[str] = []
        for typed in split_marks(text):
            word = typed if keep_slots and typed.startswith(SLOT) else typed.lower()
            if tokens and (pair := f"{tokens[-1]} {word}") in self.rewrites:
                tokens[-1:] = self.rewrites[pair].split()
            elif word in self.rewrites:
                tokens += self.rewrites[word].split()
            elif _POSSESSIVE.search(word):
                tokens += [word[:-2], self.rewrites.get("'s", "'s")]
            else:
                tokens.append(word)
        return tuple(tokens)

    def template(self, text: str, act: Act, keep_slots: bool = False) -> Tokens:
        """The sentence delexicalised: each value, longest first, gives way to its slot's token."""
        tokens = self.phrase(text, keep_slots)
        pairs = [(value, key) for key, values in act.values.items() for value in values]
        for value, key in sorted(pairs, key=lambda pair: -len(pair[0])):
            tokens = _replace_first(tokens, _forms(self.phrase(value)), slot_token(key))
        return without_final_mark(tokens)

    def fill(self, template: Tokens, act: Act) -> Tokens:
        """The template lexicalised. A slot token for which no value is left stays as it is."""
        return tuple(
            token
            for word, is_value in with_values(template, act)
            for token in (self.phrase(word) if is_value else (word,))
        )


def without_final_mark(tokens: Tokens) -> Tokens:
    return tokens[:-1] if len(tokens) > 1 and tokens[-1] in FINAL_MARKS else tokens


def with_values(template: Tokens, act: Act) -> Iterator[tuple[str, bool]]:
    """Each token, or the value that takes its place, and which of the two it is."""
    left = {slot_token(key): list(values) for key, values in act.values.items()}
    for token in template:
        yield (left[token].pop(0), True) if left.get(token) else (token, False)


def _forms(value: Tokens) -> Iterator[Tokens]:
    """The value, and then "a or b" as "b and a" and the like."""
    yield value
    parts = re.split(" (?:and|or) ", " ".join(value))
    for word in ("and", "or") if 1 < len(parts) <= _PERMUTED else ():
        for order in permutations(parts):
            yield tuple(f" {word} ".join(order).split())


def _replace_first(tokens: Tokens, forms: Iterable[Sequence[str]], by: str) -> Tokens:
    for form in filter(None, forms):
        for start, token in enumerate(tokens):
            if token == form[0] and tokens[start : start + len(form)] == form:
                return (*tokens[:start], by, *tokens[start + len(form) :])
    return tokens
