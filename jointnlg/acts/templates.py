"""Tokenising and delexicalising. In a template, slot tokens stand for the act's values."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise, permutations

from jointnlg.acts.syntax import Act

Tokens = tuple[str, ...]
Pairs = Sequence[tuple[Act, Tokens]]  # acts with their templates

SLOT = "SLOT_"
AGAIN = "+"  # after a slot token, for a further mention of its value
GLUE = "\u2040"  # on the side of a token where no space parts it from a value
FINAL_MARKS = (".", "?", "!")
_RUN = 4
_PERMUTED = 4  # a list of more alternatives than this is matched only in the act's own order
_APOSTROPHES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
# A mark between two digits belongs to the number.
_MARK = re.compile(r"""(?<!\d)[.,:]|[.,:](?!\d)|[?!;"()\[\]\u00bf\u00a1]""")
_WHOLE_OR_MARK = re.compile(
    rf"(?<!\S)(?:(?:[^\W\d]\.){{2,}}|\S*[^\W\d][.:/]+[a-z]\S*\w)|{_MARK.pattern}"
)
# Thai, Lao, Japanese and Chinese have no space between words, and Korean none before a particle.
UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_POSSESSIVE = re.compile(r"(?<=\w)'s$", re.IGNORECASE)
_DIGIT_BEFORE, _DIGIT_AFTER = re.compile(r"\d[.,:]?\Z"), re.compile(r"[.,:]?\d")
_SPACED_FINAL_MARK = re.compile(r" [.?!]$")
# What RNNLG does to a sentence before it rewrites words, in its order.
_RNNLG_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\(?(\d{3})\)?[-.\s]?(\d{3})[-.\s]?(\d{4})", r"\1\2\3"),  # a telephone number
        (";", ","),
        ("/", " and "),
        ('[":<>@]', ""),
        (" - ", ""),
        (r"(?<!\d)[?.,!]|[?.,!](?!\d)", r" \g<0> "),
        (r"(?<!\S)'|'(?!\S)", ""),
    )
]


def slot_token(key: str) -> str:
    return SLOT + key.upper()


def split_marks(text: str, thorough: bool = False) -> list[str]:
    """Split a text into words and punctuation marks, keeping their case."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_APOSTROPHES)
    marks, words = _WHOLE_OR_MARK if thorough else _MARK, []
    for word in text.split():
        words += [word] if word.isalnum() else marks.sub(_spaced, word).split()
    return words


def _spaced(found: re.Match[str]) -> str:
    return f" {found[0]} "


class Tokeniser:
    """Tokenises a text: lower case, marks split off, and words rewritten by a table.

    A ``thorough`` one keeps "e.g." and addresses whole, finds a value inside a token ("$84") and
    at every mention.
    """

    def __init__(self, rewrites: Mapping[str, str], thorough: bool = False) -> None:
        self.rewrites, self.thorough = dict(rewrites), thorough
        self._forms = lru_cache(maxsize=4096)(lambda value: [*_forms(self.phrase(value))])

    def phrase(self, text: str, keep_slots: bool = False) -> Tokens:
        tokens: list[str] = []
        for typed in split_marks(text, self.thorough):
            word = typed if keep_slots and typed.startswith(SLOT) else typed.lower()
            if self.rewrites and tokens and (pair := f"{tokens[-1]} {word}") in self.rewrites:
                tokens[-1:] = self.rewrites[pair].split()
            elif word in self.rewrites:
                tokens += self.rewrites[word].split()
            elif word.endswith("'s") and _POSSESSIVE.search(word):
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
            tokens = self.replace(tokens, value, slot_token(key))
        for value, key in pairs if self.thorough else ():
            while (
                len(act.values[key]) == 1
                and (fewer := self.replace(tokens, value, slot_token(key) + AGAIN)) is not tokens
            ):
                tokens = fewer
        return tokens

    def replace(self, tokens: Tokens, value: str, by: str) -> Tokens:
        """Put a token in place of a value's first mention, or return the very same tokens."""
        words, *_ = forms = self._forms(value)
        replaced = _replace_first(tokens, forms, by)
        return (
            _replace_within(tokens, words, by) if self.thorough and replaced is tokens else replaced
        )

    def fill(self, template: Tokens, act: Act) -> Tokens:
        """Lexicalise a template. A slot token for which no value is left stays as it is."""
        pairs = with_values(template, act)
        text = " ".join(
            [" ".join(self._forms(word)[0]) if quoted else word for word, quoted in pairs]
        )
        return tuple(text.replace(f"{GLUE} ", "").replace(f" {GLUE}", "").replace(GLUE, "").split())


class RNNLGTokeniser(Tokeniser):
    """Tokenises as RNNLG does, whose scores depend on it.

    Brackets stay on their words, ``" : < > @`` are dropped, ``;`` is a comma and ``/`` is "and".
    A sentence loses its final mark only where a space stands before it.
    """

    def template(self, text: str, act: Act, keep_slots: bool = False) -> Tokens:
        return super().template(_SPACED_FINAL_MARK.sub("", text), act, keep_slots)

    def phrase(self, text: str, keep_slots: bool = False) -> Tokens:
        typed = text.split()
        text = " ".join(w if keep_slots and w.startswith(SLOT) else w.lower() for w in typed)
        for pattern, replacement in _RNNLG_RULES:
            text = pattern.sub(replacement, text)
        tokens: list[str] = []
        for word in text.split():
            if tokens and (pair := f"{tokens[-1]} {word}") in self.rewrites:
                tokens[-1:] = self.rewrites[pair].split()
            elif tokens and word.isdigit() and tokens[-1].isdigit():
                tokens[-1] += word
            else:
                tokens += self.rewrites.get(word, word).split()
        return tuple(tokens)


def without_final_mark(tokens: Tokens) -> Tokens:
    return tokens[:-1] if len(tokens) > 1 and tokens[-1] in FINAL_MARKS else tokens


def sentences(tokens: Sequence[str]) -> list[Tokens]:
    """Cut a text after each final mark."""
    ends = [at for at, token in enumerate(tokens[:-1], 1) if token in FINAL_MARKS]
    return [tuple(tokens[start:end]) for start, end in pairwise([0, *ends, len(tokens)])]


def runs(template: Tokens) -> set[str]:
    """Return every run of four tokens. The template's start and its end count as tokens."""
    whole = ("", *template, "")
    return {" ".join(whole[at : at + _RUN]) for at in range(max(len(whole) - _RUN, 0) + 1)}


def shared_runs(templates: Iterable[Tokens]) -> set[str]:
    """Return the runs that several templates have, and which are thus no writer's slip."""
    counts = Counter(run for template in templates for run in runs(template))
    return {run for run, count in counts.items() if count > 1}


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
        for start, token in enumerate(tokens if form[0] in tokens else ()):
            if token == form[0] and tokens[start : start + len(form)] == form:
                return (*tokens[:start], by, *tokens[start + len(form) :])
    return tokens


def _replace_within(tokens: Tokens, value: Tokens, by: str) -> Tokens:
    """Replace a value that is part of a token, unless it is the middle of a word or a number."""
    text, wanted, at = " ".join(tokens), " ".join(value), -1
    while wanted and (at := text.find(wanted, at + 1)) >= 0:
        head, tail = text[:at], text[at + len(wanted) :]
        begun = _DIGIT_BEFORE.search(head[-2:]) if wanted[0].isdigit() else _is_letter(head[-1:])
        goes_on = _DIGIT_AFTER.match(tail) if wanted[-1].isdigit() else _is_letter(tail[:1])
        if not (begun or goes_on or head.rpartition(" ")[2].startswith(SLOT)):
            head += GLUE * bool(head[-1:].strip())
            return tuple(f"{head} {by} {GLUE * bool(tail[:1].strip())}{tail}".split())
    return tokens


def _is_letter(character: str) -> bool:
    """Say whether this letter or accent would make one word with a letter beside it."""
    if not character or UNSPACED.match(character):
        return False
    return unicodedata.category(character)[0] in "LM"
