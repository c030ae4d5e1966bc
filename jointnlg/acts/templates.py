"""Tokenising and delexicalising. In a template, slot tokens stand for the act's values."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import permutations

from jointnlg.acts.syntax import Act

Tokens = tuple[str, ...]

SLOT = "SLOT_"
AGAIN = "+"  # after a slot token, for a further mention of its value
GLUE = "\u2040"  # on the side of a token where no space parts it from a value
FINAL_MARKS = (".", "?", "!")
_PERMUTED = 4  # a list of more alternatives than this is matched only in the act's own order
_APOSTROPHES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
# A mark between two digits belongs to the number.
_MARK = re.compile(r"""(?<!\d)[.,:]|[.,:](?!\d)|[?!;"()\[\]\u00bf\u00a1]""")
_WHOLE_OR_MARK = re.compile(
    rf"(?<!\S)(?:(?:[^\W\d]\.){{2,}}|\S*[^\W\d][.:/]+[a-z]\S*\w)|{_MARK.pattern}"
)
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # scripts with no space between words
_LETTER = rf"[^\W\d{_UNSPACED}]"
_POSSESSIVE = re.compile(r"(?<=\w)'s$", re.IGNORECASE)


def slot_token(key: str) -> str:
    return SLOT + key.upper()


def split_marks(text: str, thorough: bool = False) -> list[str]:
    """Split a text into words and punctuation marks, keeping their case."""
    text = unicodedata.normalize("NFC", text).translate(_APOSTROPHES)
    return (_WHOLE_OR_MARK if thorough else _MARK).sub(r" \g<0> ", text).split()


class Tokeniser:
    """Tokenises as the benchmark does: lower case, marks split off, words rewritten by a table.

    A ``thorough`` one goes beyond the benchmark: it keeps "e.g." and addresses whole, and finds
    a value inside a token ("$84") and at every mention.
    """

    def __init__(self, rewrites: Mapping[str, str], thorough: bool = False) -> None:
        self.rewrites, self.thorough = dict(rewrites), thorough

    def phrase(self, text: str, keep_slots: bool = False) -> Tokens:
        tokens: list[str] = []
        for typed in split_marks(text, self.thorough):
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
        """Delexicalise a sentence: replace each value, longest first, with its slot's token."""
        tokens = self.phrase(text, keep_slots)
        pairs = [(value, key) for key, values in act.values.items() for value in values]
        pairs.sort(key=lambda pair: -len(pair[0]))
        for value, key in pairs:
            tokens = self._replace(tokens, value, slot_token(key))
        for value, key in pairs if self.thorough else ():
            while (
                len(act.values[key]) == 1
                and (fewer := self._replace(tokens, value, slot_token(key) + AGAIN)) != tokens
            ):
                tokens = fewer
        return without_final_mark(tokens)

    def _replace(self, tokens: Tokens, value: str, by: str) -> Tokens:
        replaced = _replace_first(tokens, _forms(words := self.phrase(value)), by)
        return (
            _replace_within(tokens, words, by) if self.thorough and replaced is tokens else replaced
        )

    def fill(self, template: Tokens, act: Act) -> Tokens:
        """Lexicalise a template. A slot token for which no value is left stays as it is."""
        pairs = with_values(template, act)
        text = " ".join([" ".join(self.phrase(word)) if quoted else word for word, quoted in pairs])
        return tuple(re.sub(f"{GLUE} | {GLUE}", "", text).replace(GLUE, "").split())


def without_final_mark(tokens: Tokens) -> Tokens:
    return tokens[:-1] if len(tokens) > 1 and tokens[-1] in FINAL_MARKS else tokens


def with_values(template: Tokens, act: Act) -> Iterator[tuple[str, bool]]:
    """Yield each token or the value that replaces it, and whether it is a value."""
    left = {slot_token(key): list(values) for key, values in act.values.items()}
    again = {token + AGAIN: values[0] for token, values in left.items()}
    for token in template:
        value = left[token].pop(0) if left.get(token) else again.get(token)
        yield (token, False) if value is None else (value, True)


def _forms(value: Tokens) -> Iterator[Tokens]:
    """Yield the value, and then its reorderings, such as "b and a" for "a or b"."""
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


def _replace_within(tokens: Tokens, value: Tokens, by: str) -> Tokens:
    """Replace a value that is part of a token, unless it is the middle of a word or a number."""
    text, wanted = " ".join(tokens), " ".join(value)
    before = r"(?<!\d)(?<!\d[.,:])" if wanted[0].isdigit() else f"(?<!{_LETTER})"
    after = r"(?![.,:]?\d)" if wanted[-1].isdigit() else f"(?!{_LETTER})"
    for found in re.finditer(before + re.escape(wanted) + after, text):
        head, tail = text[: found.start()], text[found.end() :]
        if not head.rpartition(" ")[2].startswith(SLOT):
            head += GLUE * bool(head[-1:].strip())
            return tuple(f"{head} {by} {GLUE * bool(tail[:1].strip())}{tail}".split())
    return tokens
